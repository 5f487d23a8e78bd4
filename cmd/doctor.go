package cmd

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install/doctor"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/mcpclient"
	"clarkcant/internal/ui"
)

func (a *app) doctorCommand() *cobra.Command {
	var project bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a client or the shell does not reach the node",
		Long: `Check the settings, the token, the node, a handshake through the bridge, and each
client's entry, with a fix for each failure. It changes nothing, runs no entry's
command and prints no secret, so its output can go into a bug report.`,
		Example: `  clarkcant doctor
  clarkcant doctor --project --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("doctor takes no arguments; it checks every client that it finds")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runDoctor(cmd, project) },
	}
	discovery.AddBridgeFlags(command.Flags())
	command.Flags().BoolVar(&project, "project", false, "also check the entries of this folder's project, which say where a token is sent")
	return command
}

func (a *app) runDoctor(cmd *cobra.Command, project bool) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	var checks []doctor.Check
	d := &doctor.Doctor{
		Env: a.env, Dir: dir, Prober: &doctor.Prober{Connect: a.client},
		Validate: a.checkBridgeSettings, Handshake: a.doctorHandshake,
		Show: func(check doctor.Check) {
			if checks = append(checks, check); !a.json {
				a.doctorShow(check)
			}
		},
	}
	d.Show(doctor.Check{Name: "version", Status: doctor.OK, Detail: currentVersion() + " on " + runtime.GOOS + "/" + runtime.GOARCH})
	settings, err := discovery.Resolve(cmd.Flags(), a.env)
	d.Node(cmd.Context(), settings, err)

	var targets []setup.Target
	if a.env.Home != "" {
		targets = setup.Found(a.machine(), dir, false)
	}
	if project {
		targets = append(targets, setup.Found(a.machine(), dir, true)...)
	}
	if len(targets) == 0 {
		d.Show(doctor.Check{Name: "clients", Status: doctor.Note, Detail: "none found", Fix: "For an entry to paste, run: clarkcant install --print"})
	}
	for _, target := range targets {
		d.Client(cmd.Context(), target)
	}

	if a.json {
		if err := a.printJSON(struct {
			OK     bool           `json:"ok"`
			Checks []doctor.Check `json:"checks"`
		}{d.Failure == nil, checks}); err != nil {
			return err
		}
	}
	if d.Failure != nil {
		return exitWith(statusOf(d.Failure))
	}
	return nil
}

func (a *app) doctorShow(check doctor.Check) {
	out := ui.NewScreen(a.stdout, a.env.Getenv)
	look := map[doctor.Status]ui.Style{doctor.OK: ui.Green, doctor.Note: ui.Yellow, doctor.Fail: ui.Red, doctor.Skip: ui.Dim}
	out.Paintf(look[check.Status], "%-4s", check.Status)
	out.Printf("  %s: %s\n", check.Name, ui.OneLine(check.Detail))
	if check.Fix != "" {
		out.Printf("      fix: %s\n", ui.OneLine(check.Fix))
	}
}

func (a *app) doctorHandshake(ctx context.Context, settings *discovery.Settings) (seen doctor.Handshake, err error) {
	node := a.client(settings)
	defer node.Close()
	client, err := mcpclient.Open(ctx, node, currentVersion())
	if err != nil {
		return seen, err
	}
	defer client.Close()
	listed, err := client.Tools(ctx)
	if err != nil {
		return seen, err
	}
	if len(listed) == 0 {
		return seen, errors.New("the node lists no tools")
	}
	start := time.Now()
	err = client.Ping(ctx)
	return doctor.Handshake{ProtocolVersion: client.ProtocolVersion, Tools: len(listed), RoundTrip: time.Since(start)}, err
}
