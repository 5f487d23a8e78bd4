package cmd

import (
	"slices"

	"clarkcant/internal/install/setup"
	"clarkcant/internal/ui"
)

// setupResult is one client's outcome, as --json shows it.
type setupResult struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	setup.Change
	Connection string `json:"connection,omitempty"`
	Next       string `json:"next,omitempty"`
	Error      string `json:"error,omitempty"`
}

func (r *setupRun) show(target setup.Target, change *setup.Change) {
	if r.json {
		return
	}
	out := ui.NewScreen(r.stdout, r.env.Getenv)
	tense := func(done, planned string) string {
		if r.setup.DryRun {
			return "would " + planned
		}
		return done
	}
	out.Printf("%s: %s %s\n", target.Client.Title, map[setup.Action]string{
		setup.Added:     tense("added", "add") + " the entry to",
		setup.Updated:   tense("updated", "update") + " the entry in",
		setup.Removed:   tense("removed", "remove") + " the entry from",
		setup.Unchanged: "the entry is up to date in",
		setup.Absent:    "there is no entry in",
	}[change.Action], target.Path)
	for _, edit := range change.Edits {
		out.Printf("  %s\n", edit)
	}
	for _, path := range change.Wrote {
		out.Printf("  %s %s\n", tense("wrote", "write"), path)
	}
	for _, path := range change.Deleted {
		out.Printf("  %s %s\n", tense("deleted", "delete"), path)
	}
	if change.Backup != "" {
		out.Printf("  backup: %s\n", change.Backup)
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
