package cmd

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/install"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/doctor"
	"clarkcant/internal/install/setup"
)

func (a *app) installCommand() *cobra.Command {
	var run install.Run
	var printOnly, direct bool
	command := &cobra.Command{
		Use:   "install [client...]",
		Short: "Add Clark to an MCP client, such as Claude Desktop",
		Long: `Upgrade each client's entries, or add one named clarkcant if it has none. With
--node NAME, add clarkcant-NAME beside them. With no client, ask about the ones
found. An entry is written only if it connects or its node is off.

An entry keeps its node and its limits until a flag changes them. Denials add
up; to start afresh, uninstall first.

The address, token, headers, certificates and proxy never go into the client's
file. They stay in config.toml, or are stored as a node (see 'clarkcant node
list'), which entries that connect in the same way share.

Clients: claude-desktop, cursor, claude-code, vscode, windsurf, devin, zed,
codex, gemini, antigravity, copilot, opencode, cline, lm-studio, kiro. With
--print, also goose and continue.`,
		Example: `  clarkcant install claude-desktop
  clarkcant install cursor --project --read-only --dry-run
  clarkcant install codex --node vps
  clarkcant install --print goose`,
		ValidArgsFunction: completeClients(clients.All()),
		RunE: func(cmd *cobra.Command, names []string) error {
			if direct && (!printOnly || len(names) > 0) {
				return usagef("--http goes with --print and no client\nRun: clarkcant install --print --http")
			}
			settings, err := a.settings(cmd)
			if err != nil {
				return err
			}
			if direct {
				return a.printEntry(setup.PrintHTTP(settings))
			}
			if _, err := a.toolFilter(settings); err != nil {
				return err
			}
			a.connectRun(&run)
			prober := &doctor.Prober{Connect: a.client}
			run.Shell = settings
			run.Probe = func(entry *discovery.Settings) error { return prober.Probe(cmd.Context(), entry) }
			run.Check = func(entry *discovery.Settings) error { _, err := a.quietToolFilter(entry); return err }
			if printOnly {
				return a.printEntry(run.Print(cmd.Context(), names, a.json))
			}
			return a.finishInstallRun(&run, run.Install(cmd.Context(), names))
		},
	}
	addInstallFlags(command, &run)
	discovery.AddBridgeFlags(command.Flags())
	command.Flags().BoolVar(&printOnly, "print", false, "print an entry to paste, and change no client's file")
	command.Flags().BoolVar(&direct, "http", false, "with --print, print the form with a URL and a header")
	return command
}

func addInstallFlags(command *cobra.Command, run *install.Run) {
	command.Flags().BoolVarP(&run.Yes, "yes", "y", false, "answer yes to every question")
	command.Flags().BoolVar(&run.Project, "project", false, "use the client's file in this folder's project")
	command.Flags().BoolVar(&run.DryRun, "dry-run", false, "show the change and write nothing")
}

func completeClients(list []clients.Client) cobra.CompletionFunc {
	return cobra.FixedCompletions(clients.Names(list), cobra.ShellCompDirectiveNoFileComp)
}

// connectRun gives the run this process's environment and streams.
func (a *app) connectRun(run *install.Run) {
	out := a.stdout
	if a.json {
		out = io.Discard
	}
	run.Env = a.env
	run.Stdin = a.stdin
	run.Stderr = a.stderr
	run.Out = a.screen(out)
	run.Note = a.notef
	run.Failf = func(format string, args ...any) { a.report(fmt.Errorf(format, args...)) }
}

func (a *app) finishInstallRun(run *install.Run, err error) error {
	if err == nil && a.json {
		err = a.printJSON(struct {
			DryRun  bool             `json:"dryRun"`
			Clients []install.Result `json:"clients"`
		}{run.DryRun, run.Results})
	}
	if err != nil {
		return err
	}
	return alreadyReported(run.Failure)
}

func (a *app) printEntry(text []byte, err error) error {
	if err == nil {
		_, err = a.screen(a.stdout).Write(text)
	}
	return err
}

// alreadyReported keeps only the exit status of failure, which may be nil.
func alreadyReported(failure error) error {
	if failure == nil {
		return nil
	}
	return exitWith(statusOf(failure))
}

// quietToolFilter is toolFilter without its warnings, for an entry's settings.
func (a *app) quietToolFilter(settings *discovery.Settings) (bridge.Filter, error) {
	quiet := *a
	quiet.stderr = io.Discard
	return quiet.toolFilter(settings)
}
