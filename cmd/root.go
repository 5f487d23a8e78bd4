package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clarkcant/discovery"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "clarkcant",
		Short: "Reach your ClarkCant node from MCP clients and the shell",
		Long: `Reach your ClarkCant node from MCP clients and the shell.

Each setting comes from its flag, else CLARKCANT_<NAME>, else clarkcant/config.toml
in your config folder. Exit status: 0 fine, 1 failure, 2 usage, 3 node unreachable, 4 token.`,
		Example: `  clarkcant install claude-desktop
  clarkcant ask "what is on my list today?"`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmp.Or[error](cmd.Help(), exitWith(exitUsage)) },
	}
	discovery.AddFlags(root.PersistentFlags())
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.PersistentFlags().Var(&a.timeout, "timeout", "give up after this `time`, such as 30s or 5m, and exit 124")
	root.AddCommand(
		a.mcpCommand(),
		a.installCommand(), a.uninstallCommand(), a.doctorCommand(),
		a.askCommand(), a.answerCommand(), a.readCommand(), a.conversationsCommand(), a.newCommand(), a.stopCommand(),
		a.inboxCommand(), a.statusCommand(), a.discoverCommand(), a.toolsCommand(), a.callCommand(), a.apiCommand(), a.instructionsCommand(), a.completionCommand(),
		a.nodeCommand(), a.sandboxCommand(),
		a.versionCommand(),
	)
	_ = root.RegisterFlagCompletionFunc(discovery.KeyNode, a.completeNodes) // the flag exists
	root.SetGlobalNormalizationFunc(upstreamSpelling)
	return root
}

// upstreamSpelling accepts --h, as the upstream CLI does.
func upstreamSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if name == "h" {
		return "help"
	}
	return pflag.NormalizedName(name)
}

// run runs one command line and returns its exit status.
func (a *app) run(ctx context.Context, args []string) int {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	// Cobra's errors have no type, so any that comes before a command starts is one of usage.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) {
		started = true
		a.timeout.start(cancel)
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usagef("%v\nRun '%s --help' for usage.", withoutValues(err, args), command.CommandPath())
	}
	return a.finish(ctx, err)
}

// withoutValues keeps a misplaced token or header out of cobra's complaint about it.
func withoutValues(err error, args []string) string {
	const longestName = 20
	complaint, _, _ := strings.Cut(err.Error(), "' in -")
	if complaint != err.Error() {
		complaint += "'; a long flag takes two dashes"
	}
	for _, arg := range args {
		if len(arg) > longestName && !strings.HasPrefix(arg, "-") {
			complaint = strings.ReplaceAll(complaint, arg, "...")
		}
	}
	return complaint
}
