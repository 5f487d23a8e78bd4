package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/clients"
	"clarkcant/internal/setup"
)

// setupRun is what install and uninstall share: choosing files, asking, and reporting.
type setupRun struct {
	*app
	setup        setup.Setup
	yes, project bool
	answers      *bufio.Reader

	results []setupResult
	// failure is the first thing that went wrong. It has been reported.
	failure error
}

// setupResult is one client's outcome, as --json shows it.
type setupResult struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	setup.Change
	Connection string `json:"connection,omitempty"`
	Next       string `json:"next,omitempty"`
	Error      string `json:"error,omitempty"`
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

func setupClientNames() []string {
	var names []string
	for _, client := range clients.All() {
		names = append(names, client.Name)
	}
	return names
}

func setupNoClientFound() error {
	return fmt.Errorf("found no MCP client; name one of %s, or use --print for another", strings.Join(setupClientNames(), ", "))
}

func setupClientsNamed(names []string) ([]clients.Client, error) {
	var named []clients.Client
	for i, name := range names {
		client, ok := clients.Find(name)
		if !ok {
			// The word is not echoed: it could be the rest of an unquoted token or header.
			return nil, usagef("argument %d is not a client; name one of %s, or use install --print for another", i+1, strings.Join(setupClientNames(), ", "))
		}
		if !slices.Contains(named, client) {
			named = append(named, client)
		}
	}
	return named, nil
}

// targets returns the files of the named clients, or with no names of those found.
func (r *setupRun) targets(names []string) ([]setup.Target, error) {
	if len(names) == 0 {
		return setup.Found(r.setup.Machine, r.setup.Dir, r.project), nil
	}
	named, err := setupClientsNamed(names)
	var targets []setup.Target
	for _, client := range named {
		target, ok := setup.UserTarget(client, r.setup.Machine), true
		if r.project {
			target, ok = setup.ProjectTarget(client, r.setup.Dir)
		}
		if !ok {
			return nil, usagef("%s has no file for a project; leave out --project", client.Title)
		}
		targets = append(targets, target)
	}
	return targets, err
}

// offer lists targets, and returns them if the user agrees.
func (r *setupRun) offer(ctx context.Context, question string, targets []setup.Target) ([]setup.Target, error) {
	if r.yes || r.setup.DryRun {
		return targets, nil
	}
	for _, target := range targets {
		fmt.Fprintf(r.stderr, "  %-15s %s\n", target.Client.Name, harmless(target.Path))
	}
	agreed, err := r.confirm(ctx, question)
	if err == nil && !agreed {
		r.notef("nothing was changed; name the clients that you want")
		targets = nil
	}
	return targets, err
}

func (r *setupRun) confirm(ctx context.Context, question string) (bool, error) {
	if r.yes {
		return true, nil
	}
	fmt.Fprintf(r.stderr, "%s [y/N] ", harmless(question))
	lines := make(chan string, 1)
	go func() {
		line, _ := r.answers.ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
		return false, context.Cause(ctx)
	case line := <-lines:
		if line == "" || !isTerminal(r.stdin) {
			fmt.Fprintln(r.stderr)
		}
		if line == "" {
			return false, usagef("there was no answer; name the clients, or pass --yes")
		}
		line = strings.ToLower(strings.TrimSpace(line))
		return line == "y" || line == "yes", nil
	}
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

func (r *setupRun) show(target setup.Target, change *setup.Change) {
	if r.json {
		return
	}
	out := newScreen(r.stdout, r.env.Getenv)
	tense := func(done, planned string) string {
		if r.setup.DryRun {
			return "would " + planned
		}
		return done
	}
	out.printf("%s: %s %s\n", target.Client.Title, map[setup.Action]string{
		setup.Added:     tense("added", "add") + " the entry to",
		setup.Updated:   tense("updated", "update") + " the entry in",
		setup.Removed:   tense("removed", "remove") + " the entry from",
		setup.Unchanged: "the entry is up to date in",
		setup.Absent:    "there is no entry in",
	}[change.Action], target.Path)
	for _, edit := range change.Edits {
		out.printf("  %s\n", edit)
	}
	for _, path := range change.Wrote {
		out.printf("  %s %s\n", tense("wrote", "write"), path)
	}
	for _, path := range change.Deleted {
		out.printf("  %s %s\n", tense("deleted", "delete"), path)
	}
	if change.Backup != "" {
		out.printf("  backup: %s\n", change.Backup)
	}
}

// sayWhatNext tells the user to restart the clients whose files changed.
func (r *setupRun) sayWhatNext(targets []setup.Target) {
	for i, result := range r.results {
		if slices.Contains([]setup.Action{setup.Added, setup.Updated, setup.Removed}, result.Action) || result.Wrote != nil {
			r.results[i].Next = targets[i].Client.Next
			r.notef("next: %s", targets[i].Client.Next)
		}
	}
}

func (r *setupRun) finishRun() error {
	if r.json {
		if err := r.printJSON(struct {
			DryRun  bool          `json:"dryRun"`
			Clients []setupResult `json:"clients"`
		}{r.setup.DryRun, r.results}); err != nil {
			return err
		}
	}
	if r.failure != nil {
		return exitWith(statusOf(r.failure))
	}
	return nil
}
