package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	"clarkcant/discovery"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/stdio"
	"clarkcant/internal/sys/tuning"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

func (a *app) mcpCommand() *cobra.Command {
	var practice bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Join an MCP client on stdio to the node",
		Long: `Read JSON-RPC messages on stdin, post each to the node's /mcp, and write the
answers on stdout. Every request gets exactly one answer unless the client
cancels it, and nothing that changes the node is sent twice.`,
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' | clarkcant mcp
  clarkcant mcp --sandbox < examples/session.jsonl`,
		// The argument is not echoed: it could be the rest of an unquoted token or header.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("mcp takes no arguments; give the address with --url, and quote a value that has spaces")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings(cmd)
			if err != nil {
				return err
			}
			if practice {
				server, err := serveSandboxFor(settings)
				if err != nil {
					return err
				}
				defer server.Close()
			}
			return a.serveStdio(cmd.Context(), settings)
		},
	}
	discovery.AddBridgeFlags(command.Flags())
	command.Flags().BoolVar(&practice, "sandbox", false, "talk to a practice node inside this process, not to a real one")
	return command
}

// serveSandboxFor starts a practice node and points settings at it, with none of the real node's credentials.
func serveSandboxFor(settings *discovery.Settings) (*sandbox.Server, error) {
	for _, name := range []string{discovery.KeyURL, discovery.KeyNode} {
		if setting := settings.Get(name); setting.Source == discovery.Flag {
			return nil, setting.Errorf("--sandbox brings its own node\nLeave out one of the two")
		}
	}
	node := sandbox.New(sandbox.Options{})
	server, err := sandbox.Serve(node, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox node: %w", err)
	}
	settings.Token = discovery.FixedToken(node.Token(), "the sandbox")
	settings.Header = nil
	settings.Address, err = discovery.ParseAddress(server.URL)
	return server, err
}

func (a *app) serveStdio(ctx context.Context, settings *discovery.Settings) error {
	filter, err := a.toolFilter(settings)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if file, ok := a.stdout.(*os.File); ok {
		stdio.OnReaderGone(file, cancel)
	}
	if ui.IsTerminal(a.stdin) {
		a.notef(`waiting for JSON-RPC messages for %s, such as {"jsonrpc":"2.0","id":1,"method":"tools/list"}; %s ends.`+
			"\nAn MCP client normally starts this command: see 'clarkcant install --help'.", settings.Address, stdio.EndOfInputKey)
	}

	inputClosed := make(chan struct{})
	client := a.client(settings)
	client.InputClosed = inputClosed
	defer client.Close()
	node := transport.NewMCP(client, tools.TraitsOf)
	defer node.Close(ctx)
	relay := &bridge.Bridge{
		Handler: node, Unreachable: client.Unreachable, Filter: filter,
		Sequential: settings.Get(discovery.KeySequential).On(),
		Verbose:    settings.Get(discovery.KeyVerbose).On(),
		Log:        func(line string) { a.errorf("%s", client.Redact(line)) },
		EndOfInput: sync.OnceFunc(func() { close(inputClosed) }),
	}
	if settings.Assist != discovery.AssistOff {
		options := assist.Options{Always: settings.Assist == discovery.AssistOn, Limit: settings.AnswerWithin, Version: currentVersion(), NodeName: settings.Node}
		defer assist.Attach(relay, client, options).Close()
	}

	in := a.stdin
	if file, ok := in.(*os.File); ok {
		in = stdio.Polled(file)
		if in != a.stdin {
			relay.Crowded = tuning.UseOneProcessor()
		} else if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			// A file is complete from the start, even if reading pauses before its end.
			relay.EndOfInput()
		}
	}
	err = relay.Run(ctx, in, a.stdout)
	if _, answered := errors.AsType[*rpc.Fault](err); answered {
		return exitWith(statusOf(err))
	}
	return err
}
