package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/recent"
	"clarkcant/internal/shell/talk"
)

// lastConversation stands for the conversation that this terminal last wrote to on a node.
const lastConversation = "last"

// resolveConversation returns the id that name stands for: itself, unless it is "last".
func (a *app) resolveConversation(node rest.Node, name string) (string, error) {
	if name != lastConversation {
		return name, nil
	}
	id, err := a.recent(node).Get()
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read which conversation was the last: %w\nName it by its id; \"clarkcant conversations\" lists them", err)
	case id == "":
		return "", usagef("there is no last conversation with %s yet\nStart one with \"clarkcant ask\", or take an id from \"clarkcant conversations\"", node.Address)
	}
	return id, nil
}

func (a *app) recent(node rest.Node) recent.Store {
	return recent.Store{StateHome: a.env.StateHome, Node: node.Address, Terminal: recent.ThisTerminal()}
}

// addConversationFlag adds -c, and says in its help what the conversation is for.
func (a *app) addConversationFlag(command *cobra.Command, purpose string) {
	command.Flags().StringP("conversation", "c", "", purpose+": its `id`, or last")
	_ = command.RegisterFlagCompletionFunc("conversation", a.completeConversations) // the flag exists
}

// conversationFlag returns the id given with -c. An empty one counts
// as given: it is a script's unset variable, and must not mean "none".
func conversationFlag(cmd *cobra.Command) (id string, given bool) {
	flag := cmd.Flag("conversation")
	return flag.Value.String(), flag.Changed
}

// takeConversation returns the flag's id, or else takes the first argument for it.
func takeConversation(cmd *cobra.Command, args []string) (id string, others []string, given bool) {
	id, given = conversationFlag(cmd)
	if given || len(args) == 0 {
		return id, args, given
	}
	return args[0], args[1:], true
}

// onlyConversation returns the conversation that -c narrows a list to, or "". The node
// answers a wrong id with an empty list, so the id is checked first.
func (a *app) onlyConversation(cmd *cobra.Command, node rest.Node) (string, error) {
	name, given := conversationFlag(cmd)
	if !given {
		return "", nil
	}
	id, err := a.resolveConversation(node, name)
	if err == nil {
		_, err = node.FirstMessage(cmd.Context(), id)
	}
	return id, err
}

// addStartFlags adds the flags that say where ask or chat takes place.
func (a *app) addStartFlags(command *cobra.Command) {
	a.addConversationFlag(command, "continue this conversation")
	command.Flags().Bool("continue", false, `continue your last conversation, as -c last does`)
	command.Flags().Bool("sandbox", false, "talk to a practice node inside this process, not to a real one")
}

// conversationToContinue returns the id that a name or --continue stands for, or "" for a new conversation.
func (a *app) conversationToContinue(cmd *cobra.Command, shell *talk.Shell, name string, named bool) (string, error) {
	last, _ := cmd.Flags().GetBool("continue")
	switch {
	case last && named:
		return "", usagef("--continue and a named conversation exclude each other\nLeave out one of the two")
	case (last || named) && shell.Temporary:
		return "", usagef("--sandbox starts with no conversations\nUse \"clarkcant chat --sandbox\", or keep one running with \"clarkcant sandbox\"")
	case last:
		name = lastConversation
	case !named:
		return "", nil
	}
	if err := rest.CheckIDs(name); err != nil {
		return "", err
	}
	return a.resolveConversation(shell.Node, name)
}

// isWords reports whether a conversation's name is in fact a message, as -c means "continue" in other programs.
// noOtherMessage says that there would be nothing else to send.
func isWords(name string, noOtherMessage bool) bool {
	isID := name == lastConversation || strings.HasPrefix(name, "conv_")
	if isID || name == "" {
		return false
	}
	return noOtherMessage || strings.Contains(name, " ")
}
