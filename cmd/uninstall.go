package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"clarkcant/internal/install/setup"
)

func (a *app) uninstallCommand() *cobra.Command {
	run := &setupRun{app: a}
	command := &cobra.Command{
		Use:   "uninstall [client...]",
		Short: "Take Clark out of an MCP client",
		Long: `Remove the entry named clarkcant from each client's file, and the token and header
files of ours that no other entry uses. With no client, ask about those that have one.`,
		Example: `  clarkcant uninstall claude-desktop
  clarkcant uninstall --project --yes`,
		RunE: func(cmd *cobra.Command, names []string) error { return run.uninstall(cmd.Context(), names) },
	}
	run.addTo(command)
	return command
}

func (r *setupRun) uninstall(ctx context.Context, names []string) error {
	if err := r.prepare(); err != nil {
		return err
	}
	targets, err := r.targets(names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		targets = slices.DeleteFunc(targets, func(target setup.Target) bool {
			entry, err := target.Entry()
			return entry == nil && err == nil
		})
		if len(targets) == 0 {
			r.notef("no client has a clarkcant entry")
		} else if targets, err = r.offer(ctx, "Take Clark out of these?", targets); err != nil {
			return err
		}
	}
	r.each(ctx, targets, r.setup.Uninstall)
	if !r.setup.DryRun {
		r.sayWhatNext(targets)
	}
	return r.finishRun()
}
