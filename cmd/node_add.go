package cmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/stdio"
)

func (a *app) nodeAddCommand() *cobra.Command {
	var replace, noCheck bool
	command := &cobra.Command{
		Use:   "add NAME URL",
		Short: "Check a node's token, and store the node under a name",
		Long: `Check a node's token, and store the node under a name, in a file that only you
can read.

The token comes from a hidden prompt, or from stdin, which may hold the node's
whole identity.json. For a node on this machine, pass --data-dir instead. Flags
such as --header, --ca-file, --proxy and --allow-http are stored too. Run it
again to change any of them.`,
		Example: `  clarkcant node add vps https://clark.example.com
  clarkcant node add vps https://clark.example.com < identity.json
  clarkcant node add laptop localhost:8765 --data-dir ~/clarkcant/.data`,
		Args: nodeArguments("NAME", "URL"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed(discovery.KeyURL) || cmd.Flags().Changed(discovery.KeyNode) {
				return usagef("node add takes neither --url nor --node\nWrite: clarkcant node add NAME URL")
			}
			node, err := a.prepareNode(cmd, args[0], args[1], replace)
			if err != nil {
				return err
			}
			return a.addNode(cmd.Context(), node, !noCheck)
		},
	}
	command.Flags().BoolVar(&replace, "replace", false, "drop all that is stored under this name, so that it can get another address")
	command.Flags().BoolVar(&noCheck, "no-check", false, "store the node without contacting it")
	return command
}

// prepareNode takes the node's settings from the flags, and nothing from config.toml or the variables.
// Secrets are copied, except the token in a data folder, which follows that folder's identity.json.
func (a *app) prepareNode(cmd *cobra.Command, name, url string, replace bool) (*discovery.NewNode, error) {
	if filepath.IsAbs(name) {
		return nil, usagef("node add takes a name, not a file\nWrite up to 32 letters, digits, - and _, such as vps")
	}
	given, err := discovery.FlagValues(cmd.Flags()).ForNode(a.env)
	if err != nil {
		return nil, err
	}
	given[discovery.KeyURL] = []string{url}
	// The name and the address are checked before anyone is asked for a token.
	node, err := a.env.PrepareNode(name, given, replace)
	if err != nil {
		return nil, err
	}
	if given.Get(discovery.KeyToken) == "" && given.Get(discovery.KeyDataDir) == "" {
		token, err := a.askForToken(cmd.Context(), node)
		if err != nil {
			return nil, err
		}
		given.Set(discovery.KeyToken, token)
		node, err = a.env.PrepareNode(name, given, replace)
		if err != nil {
			return nil, err
		}
	}
	if given[discovery.KeyToken] != nil {
		node.Token.Origin = "your input"
	}
	return node, nil
}

func (a *app) addNode(ctx context.Context, node *discovery.NewNode, check bool) error {
	for _, note := range node.Notes {
		a.notef("%s", note)
	}
	change, found := nodeChange{Name: node.Node, URL: node.Address.String()}, "not checked"
	if check {
		identity, err := a.identify(ctx, node.Settings)
		if err != nil {
			return fmt.Errorf("%s was not stored: %w", node.Node, err)
		}
		change.NodeID = identity.NodeID
		change.Label = identity.Label
		found = ui.OneLine(identity.Label)
	}
	var run install.Run
	a.connectRun(&run)
	moved, err := run.SaveNode(ctx, node)
	if err != nil {
		return err
	}
	if moved != nil {
		change.Clients = moved
		a.notef("these clients now reach %s: %s", change.URL, strings.Join(moved, ", "))
	}
	return a.reportNode(change, `Stored %s: %s (%s)
  For one command:    clarkcant status --node %[1]s
  For all of them:    clarkcant node use %[1]s
  For an AI client:   clarkcant install --node %[1]s
`, change.Name, change.URL, found)
}

// askForToken reads the token from the terminal or stdin. No answer keeps a stored one.
func (a *app) askForToken(ctx context.Context, node *discovery.NewNode) (token string, err error) {
	var text string
	if ui.IsTerminal(a.stdin) {
		hint := "localToken in its identity.json"
		if node.Stored != nil {
			hint = "Enter keeps the stored one"
		}
		fmt.Fprintf(a.stderr, "Token of %s (hidden; %s): ", ui.EscapeControls(node.Address.String()), hint)
		text, err = stdio.ReadHidden(ctx, a.stdin.(*os.File), discovery.EndsPastedToken)
		fmt.Fprintln(a.stderr)
	} else {
		text, err = a.readStdin(ctx, "the token")
	}
	switch empty := strings.TrimSpace(text) == ""; {
	case err != nil || (empty && node.Stored != nil):
		return "", err
	case empty:
		return "", usagef("no token was given for %s\nPaste it at the prompt or pipe it in. For a node on this machine, pass --data-dir", node.Node)
	}
	token, err = discovery.ParsePastedToken(text)
	if err != nil {
		return "", usagef("the token for %s cannot be used: %v", node.Node, err)
	}
	return token, nil
}

// identify asks the node who it is, which takes the right token.
func (a *app) identify(ctx context.Context, settings *discovery.Settings) (rest.Identity, error) {
	client := a.client(settings)
	defer client.Close()
	reply, err := rest.Node{Client: client}.Identity(ctx)
	return reply.Value, err
}
