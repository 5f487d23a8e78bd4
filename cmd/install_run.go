package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
)

// setupRun is what install and uninstall share: one change, made to each client's file.
type setupRun struct {
	*app
	setup        setup.Setup
	yes, project bool
	answers      *bufio.Reader

	results []setupResult
	// failure is the first thing that went wrong. It has been reported.
	failure error
}

func (r *setupRun) addTo(command *cobra.Command) {
	command.Flags().BoolVarP(&r.yes, "yes", "y", false, "answer yes to every question")
	command.Flags().BoolVar(&r.project, "project", false, "use the client's file in this folder's project")
	command.Flags().BoolVar(&r.setup.DryRun, "dry-run", false, "show the change and write nothing")
	command.ValidArgsFunction = cobra.FixedCompletions(setupClientNames(), cobra.ShellCompDirectiveNoFileComp)
}

func (r *setupRun) prepare() (err error) {
	if r.env.Home == "" {
		return errors.New("the home folder is not set, so no client's file can be found; set HOME (USERPROFILE on Windows)")
	}
	r.setup.Env, r.setup.Machine, r.setup.Note = r.env, r.machine(), r.notef
	r.answers, r.results = bufio.NewReader(r.stdin), []setupResult{}
	r.setup.Dir, err = os.Getwd()
	return err
}

func (a *app) machine() clients.Machine {
	return clients.Machine{OS: runtime.GOOS, Home: a.env.Home, Getenv: a.env.Getenv}
}

// checkBridgeSettings refuses what would keep mcp from starting, without repeating its warnings.
func (a *app) checkBridgeSettings(settings *discovery.Settings) error {
	quiet := *a
	quiet.stderr = io.Discard
	_, err := quiet.toolFilter(settings)
	return err
}

// each changes every target that it can: one client's broken file does not hold up the rest.
func (r *setupRun) each(ctx context.Context, targets []setup.Target, do func(setup.Target) (*setup.Change, error)) {
	for _, target := range targets {
		if ctx.Err() != nil {
			return
		}
		result := setupResult{Client: target.Client.Name, Path: target.Path}
		if change, err := do(target); err != nil {
			result.Action, result.Error, r.failure = "failed", err.Error(), cmp.Or[error](r.failure, exitWith(exitFailure))
			r.notef("%s was left alone: %v", target.Path, err)
		} else {
			result.Change = *change
			r.show(target, change)
		}
		r.results = append(r.results, result)
	}
}
