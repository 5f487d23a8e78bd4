// Package doctor checks each step between a client and the node. It writes
// nothing, starts no program and reports no secret.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/wire/problem"
)

// Doctor is one run of checks.
type Doctor struct {
	Env     discovery.Environment
	Machine clients.Machine
	// Dir is the working folder. With Project set, its entries are checked too.
	Dir     string
	Project bool
	// TrustProject allows the addresses and files that only those entries name to be tried.
	TrustProject bool
	Version      string
	Prober       *Prober
	// Filter returns the tool filter, or refuses settings that the bridge would not start with.
	Filter func(*discovery.Settings) (bridge.Filter, error)

	report Report
	// shell is nil if the shell's settings cannot be read.
	shell *discovery.Settings
	// shellReaches is the address that the shell's settings work for, if they do.
	shellReaches string
	// noAnswerFrom is the address of the shell's node, if that did not answer.
	noAnswerFrom string
	// working counts the entries that reach their node.
	working int
}

// Run checks the shell's settings, which failed to resolve if err is set, and then every client found.
func (d *Doctor) Run(ctx context.Context, shell *discovery.Settings, err error) *Report {
	d.addf(OK, "version", "%s on %s/%s", d.Version, runtime.GOOS, runtime.GOARCH)
	d.shell = shell
	d.checkShell(ctx, shell, err)

	var targets []setup.Target
	if d.Env.Home != "" {
		targets = setup.Found(d.Machine, d.Dir, false)
	}
	if d.Project {
		targets = append(targets, setup.Found(d.Machine, d.Dir, true)...)
	}
	if len(targets) == 0 {
		d.note("clients", "none found", "For an entry to paste, run: clarkcant install --print")
	}
	for _, target := range targets {
		d.checkTarget(ctx, target)
	}
	d.report.conclude(d.working)
	return &d.report
}

func (d *Doctor) addf(status Status, name, format string, args ...any) {
	d.report.Checks = append(d.report.Checks, Check{Name: name, Status: status, Detail: fmt.Sprintf(format, args...)})
}

func (d *Doctor) note(name, detail, fix string) {
	d.report.Checks = append(d.report.Checks, Check{name, Note, detail, fix})
}

// fail reports err with the given fix, or without one, with its own.
func (d *Doctor) fail(name string, err error, fix string) {
	cause, own := problem.Explain(err)
	d.report.Failure = cmp.Or(d.report.Failure, err)
	d.report.Checks = append(d.report.Checks, Check{name, Fail, cause, cmp.Or(fix, own)})
}

func fixOf(err error) string {
	_, fix := problem.Explain(err)
	return fix
}
