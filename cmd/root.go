package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/sys/stdio"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "clarkcant",
		Short: "Talk to Clark, your ClarkCant node, from the shell and from MCP clients",
		Long: `Talk to Clark, your ClarkCant node, from the shell and from MCP clients.

"last" stands for the conversation that you last wrote to in this terminal.
Exit status: 0 fine, 1 failure, 2 usage, 3 unreachable, 4 token, 124 timed out.`,
		Example: `  clarkcant ask "What is on my list today?"
  git diff | clarkcant ask "Review this"
  clarkcant install claude-desktop`,
		Version:            currentVersion(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmd.Help(); err != nil {
				return err
			}
			return exitWith(exitUsage)
		},
	}
	discovery.AddFlags(root.PersistentFlags())
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "print only errors on stderr")
	root.PersistentFlags().Var(&a.timeout, "timeout", "give up after this `time`, such as 30s or 5m, and exit 124")
	_ = root.RegisterFlagCompletionFunc(discovery.KeyNode, a.completeNodes) // the flag exists
	cobra.EnableCommandSorting = false
	addGroup(root, "Talk", a.askCommand(), a.chatCommand(), a.answerCommand(), a.newCommand(), a.stopCommand())
	addGroup(root, "Look", a.readCommand(), a.conversationsCommand(), a.searchCommand(), a.inboxCommand(), a.workCommand(), a.statusCommand())
	addGroup(root, "Set up", a.installCommand(), a.uninstallCommand(), a.doctorCommand(),
		a.nodeCommand(), a.sandboxCommand(), a.completionCommand(), a.versionCommand())
	addGroup(root, "Low level", a.mcpCommand(), a.toolsCommand(), a.callCommand(), a.apiCommand(), a.discoverCommand(), a.instructionsCommand())
	completeFilters(root)
	root.SetHelpCommandGroupID("Set up")
	tidyHelp(root)
	return root
}

// run runs one command line and returns its exit status.
func (a *app) run(ctx context.Context, args []string) int {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	root := a.rootCommand()
	args = commandFirst(root, args)
	if err := checkWords(root, args); err != nil {
		return a.finish(ctx, err)
	}
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	// Cobra's errors have no type, so any that comes before a command starts is one of usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		a.node = cmd.Flag(discovery.KeyNode).Value.String()
		a.timeout.start(cancel)
		return nil
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err != nil && !started:
		err = explainUsage(command, err, args)
	case stdio.IsClosedPipe(err) && command.Name() != "mcp":
		// A reader that left, such as `head`, has what it wanted. An MCP client that left has not.
		err = nil
	}
	return a.finish(ctx, err)
}
