package cmd

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/install/doctor"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/rpc"
	"clarkcant/internal/ui"
)

func (a *app) installCommand() *cobra.Command {
	run := &setupRun{app: a}
	var printOnly, direct bool
	command := &cobra.Command{
		Use:   "install [client...]",
		Short: "Add Clark to an MCP client, such as Claude Desktop",
		Long: `Add an entry named clarkcant to each client's file, or upgrade the one there, and
check the connection. The entry keeps this run's settings. A token goes into a
private file, never into the client's. With no client, ask about the ones found.

Clients: ` + strings.Join(setupClientNames(), ", ") + ".",
		Example: `  clarkcant install claude-desktop
  clarkcant install cursor --project --read-only --dry-run
  clarkcant install codex --url https://node.example.com --token-file ~/node.token
  clarkcant install --print`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if direct && (!printOnly || len(names) > 0) {
				return usagef("--http goes with --print and no client")
			}
			settings, err := a.settings(cmd)
			if err != nil {
				return err
			}
			if direct {
				return a.printEntry(setup.PrintHTTP(settings))
			}
			if err := run.prepareInstall(cmd.Context(), settings); err != nil {
				return err
			}
			if printOnly {
				return run.print(names)
			}
			return run.install(cmd.Context(), names)
		},
	}
	run.addTo(command)
	discovery.AddBridgeFlags(command.Flags())
	command.Flags().BoolVar(&printOnly, "print", false, "print an entry to paste, and change no client's file")
	command.Flags().BoolVar(&direct, "http", false, "with --print, print the form with a URL and a header")
	return command
}

func (r *setupRun) prepareInstall(ctx context.Context, settings *discovery.Settings) error {
	if _, err := r.toolFilter(settings); err != nil {
		return err
	}
	if err := r.prepare(); err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	prober := &doctor.Prober{Connect: r.client}
	r.setup.Shell, r.setup.Check, r.setup.Interrupted = settings, r.checkBridgeSettings, ctx.Done()
	r.setup.Probe = func(settings *discovery.Settings) error { return prober.Probe(ctx, settings) }
	r.setup.Confirm = func(question string) bool {
		agreed, _ := r.confirm(ctx, question)
		return agreed
	}
	r.setup.Command, err = setup.StablePath(executable, os.Args[0], r.env.Getenv("PATH"))
	return err
}

func (r *setupRun) print(names []string) error {
	named, err := setupClientsNamed(names)
	switch {
	case err != nil:
		return err
	case len(named) == 0:
		named = append(named, clients.Other())
	case len(named) > 1:
		return usagef("--print takes one client at most")
	case r.json && named[0].Syntax == configfile.TOML:
		return usagef("%s's entry is TOML; leave out --json", named[0].Title)
	}
	return r.printEntry(r.setup.Print(named[0]))
}

func (a *app) printEntry(text []byte, err error) error {
	if err == nil {
		_, err = ui.NewScreen(a.stdout, a.env.Getenv).Write(text)
	}
	return err
}

func (r *setupRun) install(ctx context.Context, names []string) error {
	targets, err := r.targets(names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		if len(targets) == 0 {
			return setupNoClientFound()
		}
		if targets, err = r.offer(ctx, "Add Clark to these?", targets); err != nil {
			return err
		}
	}
	r.each(ctx, targets, r.setup.Install)
	if !r.setup.DryRun {
		r.checkConnections()
		r.sayWhatNext(targets)
	}
	return r.finishRun()
}

// checkConnections tries each written entry as a GUI would start it, and says
// each outcome once.
func (r *setupRun) checkConnections() {
	said := map[string]bool{}
	for i := range r.results {
		result := &r.results[i]
		if result.Error != "" {
			continue
		}
		settings, err := result.Entry.Settings(r.env)
		if err == nil {
			err = r.setup.Probe(settings)
		}
		var outcome string
		switch {
		case err == nil:
			result.Connection, outcome = "ok", "connected to the node at "+settings.Address.String()
		case rpc.IsFault(err, rpc.NotSent):
			result.Connection = "off"
			outcome = strings.TrimPrefix(rpc.AsFault(err).Cause, "not sent: ") + ". The entry is in place; once the node is up, `clarkcant doctor` tests it"
		default:
			result.Connection, outcome = "failed", "the entry is in place but does not work yet: "+err.Error()
			result.Error, r.failure = err.Error(), cmp.Or(r.failure, err)
		}
		if !said[outcome] {
			said[outcome] = true
			r.notef("%s", outcome)
		}
	}
}
