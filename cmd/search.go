package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/ui"
)

func (a *app) searchCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "search <words...>",
		Short: "Find words in Clark's replies",
		Long: `Find Clark's replies that have any of the words, best match first, in all
conversations, however old. The node does not search your own messages, and
knows no phrases.`,
		Example: `  clarkcant search release notes
  clarkcant search -c last invoice
  clarkcant read "$(clarkcant search invoice --limit 1 | cut -f1)"`,
	}, a.search)
	command.Flags().Int("limit", 10, "print at most `N` matches, up to 50")
	a.addConversationFlag(command, "only one conversation")
	return command
}

func (a *app) search(cmd *cobra.Command, node rest.Node, args []string) (err error) {
	query := rest.Query{Words: tools.Trim(strings.Join(args, " "))}
	query.Limit, _ = cmd.Flags().GetInt("limit")
	switch {
	case query.Words == "":
		return usagef("search needs words to look for\nFor example: %s", suggest(cmd, "search", "release notes"))
	case query.Limit < 1 || query.Limit > rest.MaxMatches:
		return usagef("--limit %d is out of range\nGive a number from 1 to %d, the most that the node returns", query.Limit, rest.MaxMatches)
	}
	if err := query.Check(); err != nil {
		return usagef("%w", err)
	}
	query.Conversation, err = a.onlyConversation(cmd, node)
	if err != nil {
		return err
	}

	matches, err := node.Search(cmd.Context(), query)
	if err != nil {
		return err
	}
	err = a.showReply(matches.Body, func(out ui.Screen) {
		var titles map[string]string
		if out.Terminal {
			titles = node.Titles(cmd.Context(), conversationsOf(matches.Value.Results)...)
		}
		ui.PrintMatches(out, matches.Value.Results, titles, suggester(cmd))
	})
	if err != nil || a.json {
		return err
	}
	if period := matches.Value.Temporal; period.Matched != "" {
		a.notef("the node took %q for a time, and searched only what was stored from %s to %s\nTo search everything, leave that out", period.Matched, period.From, period.To)
	}
	switch {
	case len(matches.Value.Results) == 0:
		a.notef("nothing found; the node searches Clark's replies, not your own messages")
	case matches.Value.Truncated && !cmd.Flag("limit").Changed:
		a.notef("there are more matches; --limit %d shows more", rest.MaxMatches)
	case matches.Value.Truncated && query.Limit == rest.MaxMatches:
		a.notef("there are more matches than the node returns; use rarer words, or -c")
	}
	return nil
}

func conversationsOf(matches []rest.Match) (ids []string) {
	for _, match := range matches {
		if id := match.Provenance.ConversationID; id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
