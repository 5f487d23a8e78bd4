package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/recent"
	"clarkcant/internal/shell/talk"
	"clarkcant/internal/shell/ui"
)

// talkRun is the work of a command that takes part in a conversation.
type talkRun func(cmd *cobra.Command, session *talk.Session, args []string) error

// talkCommand is shellCommand with a session, on a practice node if the command was given --sandbox.
func (a *app) talkCommand(command *cobra.Command, run talkRun) *cobra.Command {
	a.shellCommand(command, nil).RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := a.settings(cmd)
		if err != nil {
			return err
		}
		practice, _ := cmd.Flags().GetBool("sandbox")
		if practice {
			server, err := serveSandboxFor(settings)
			if err != nil {
				return err
			}
			defer server.Close()
		}
		node := a.nodeAt(settings)
		defer node.Client.Close()
		session := a.session(cmd, node)
		if practice {
			session.Temporary, session.Recent = true, recent.Store{}
		}
		return run(cmd, session, args)
	}
	return command
}

func (a *app) session(cmd *cobra.Command, node rest.Node) *talk.Session {
	notes := a.stderr
	// A person in a chat reads its errors among the notes.
	if a.quiet && (cmd.Name() != "chat" || !ui.IsTerminal(a.stdin)) {
		notes = io.Discard
	}
	return &talk.Session{
		Node: node, Out: ui.NewScreen(a.stdout, a.env.Getenv), Notes: ui.NewScreen(notes, a.env.Getenv),
		JSON: a.json, Suggest: suggester(cmd), Recent: a.recent(node),
	}
}

// addStartFlags adds the flags that say where ask or chat takes place.
func addStartFlags(command *cobra.Command) {
	command.Flags().Bool("continue", false, `continue your last conversation, as -c last does`)
	command.Flags().Bool("sandbox", false, "talk to a practice node inside this process, not to a real one")
}

// conversationToContinue returns the id that a name or --continue stands for, or "" for a new conversation.
func (a *app) conversationToContinue(cmd *cobra.Command, session *talk.Session, name string, named bool) (string, error) {
	switch last, _ := cmd.Flags().GetBool("continue"); {
	case last && named:
		return "", usagef("--continue and a named conversation exclude each other\nLeave out one of the two")
	case (last || named) && session.Temporary:
		return "", usagef("--sandbox starts with no conversations\nUse \"clarkcant chat --sandbox\", or keep one running with \"clarkcant sandbox\"")
	case last:
		name = lastConversation
	case !named:
		return "", nil
	}
	if err := rest.CheckIDs(name); err != nil {
		return "", err
	}
	return a.resolveConversation(session.Node, name)
}
