package cmd

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"clarkcant/internal/sandbox"
)

func (a *app) sandboxCommand() *cobra.Command {
	var port int
	command := &cobra.Command{
		Use:   "sandbox",
		Short: "Serve a practice node with a scripted Clark",
		Long: `Serve a practice node on 127.0.0.1 until interrupted, and print the two lines
that point another shell at it. It keeps everything in memory and has a new
token each time.

Its Clark is scripted. Start a message with "slow 5s", "question", "approval" or
"fail" to see those cases; docs/sandbox.md lists them all.`,
		Example: `  clarkcant sandbox
  clarkcant sandbox --port 9000 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveSandbox(cmd.Context(), port) },
	}
	command.Flags().IntVar(&port, "port", 0, "the port to listen on (default: a free one)")
	return command
}

func (a *app) serveSandbox(ctx context.Context, port int) error {
	if port < 0 || port > math.MaxUint16 {
		return usagef("--port %d is not a port\nGive 1 to 65535, or leave it out for a free one", port)
	}
	node := sandbox.New(sandbox.Options{})
	server, err := sandbox.Serve(node, port)
	if err != nil {
		return fmt.Errorf("the sandbox cannot start: %w\nGive another --port, or leave it out for a free one", err)
	}
	defer server.Close()

	if a.json {
		err = a.printJSON(map[string]string{"url": server.URL, "token": node.Token()})
	} else {
		_, err = fmt.Fprintf(a.stdout, "export CLARKCANT_URL=%s\nexport CLARKCANT_TOKEN=%s\n", server.URL, node.Token())
	}
	if err != nil {
		return err
	}
	a.notef("the sandbox is running and saves nothing; Ctrl-C stops it")
	<-ctx.Done()
	return nil
}
