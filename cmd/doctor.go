package cmd

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install"
	"clarkcant/internal/install/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var project, trust bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a client or the shell does not reach the node",
		Long: `Check the settings, the token, the node, a handshake through the bridge, and
each client's entry, with a fix for each failure. It changes nothing, runs no
entry's command and prints no secret, so its output can go into a bug report.`,
		Example: `  clarkcant doctor
  clarkcant doctor --project --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("doctor takes no arguments\nIt checks every client that it finds")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runDoctor(cmd, project, trust) },
	}
	discovery.AddBridgeFlags(command.Flags())
	command.Flags().BoolVar(&project, "project", false, "also check the entries of this folder's project")
	command.Flags().BoolVarP(&trust, "yes", "y", false, "also try the addresses and files that only the project names")
	return command
}

func (a *app) runDoctor(cmd *cobra.Command, project, trust bool) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	d := &doctor.Doctor{
		Env: a.env, Machine: install.ThisMachine(a.env), Dir: dir, Project: project, TrustProject: trust,
		Version: currentVersion(), Prober: &doctor.Prober{Connect: a.client}, Filter: a.quietToolFilter,
	}
	settings, err := discovery.ResolveInShell(cmd.Flags(), a.env)
	report := d.Run(cmd.Context(), settings, err)
	if err := context.Cause(cmd.Context()); err != nil {
		return err
	}
	if !a.json {
		report.Show(a.screen(a.stdout))
	} else if err := a.printJSON(report); err != nil {
		return err
	}
	return alreadyReported(report.Failure)
}
