package install

import (
	"slices"
	"strings"

	"clarkcant/internal/install/setup"
)

// Result is the outcome for one file, as --json shows it.
type Result struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	setup.Change
	Connection string `json:"connection,omitempty"`
	Next       string `json:"next,omitempty"`
	Error      string `json:"error,omitempty"`

	target setup.Target
}

func (r *Run) show(result Result) {
	tense := func(done, planned string) string {
		if r.DryRun {
			return "would " + planned
		}
		return done
	}
	entry := "the entry"
	if len(result.Names) > 1 {
		entry = "the entries"
	}
	if names := strings.Join(result.Names, ", "); names != setup.EntryName {
		entry += " " + names
	}
	r.Out.Printf("%s: %s %s\n", result.target.Client.Title, map[setup.Action]string{
		setup.Added:     tense("added ", "add ") + entry + " to",
		setup.Updated:   tense("updated ", "update ") + entry + " in",
		setup.Removed:   tense("removed ", "remove ") + entry + " from",
		setup.Unchanged: entry + " is up to date in",
		setup.Absent:    "there is no entry in",
	}[result.Action], result.Path)
	for _, edit := range result.Edits {
		r.Out.Printf("  %s\n", edit)
	}
	for _, path := range result.Wrote {
		r.Out.Printf("  %s %s\n", tense("wrote", "write"), path)
	}
	if result.Backup != "" {
		r.Out.Printf("  backup: %s\n", result.Backup)
	}
}

// sayWhatNext tells the user how to make each client read a file that changed.
func (r *Run) sayWhatNext() {
	for i := range r.Results {
		result := &r.Results[i]
		switch client := result.target.Client; {
		case r.DryRun:
			continue
		case result.Action == setup.Removed:
			result.Next = "Restart " + client.Title + "."
		case slices.Contains([]setup.Action{setup.Added, setup.Updated}, result.Action) || result.Wrote != nil:
			result.Next = client.Next
		default:
			continue
		}
		r.Note("next: %s", result.Next)
	}
}
