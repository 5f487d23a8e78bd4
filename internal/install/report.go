package install

import (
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
	r.Out.Printf("%s: %s %s\n", result.target.Client.Title, r.describe(result.Change), result.Path)
	for _, edit := range result.Edits {
		r.Out.Printf("  %s\n", edit)
	}
	for _, path := range result.Wrote {
		r.Out.Printf("  %s %s\n", r.verb("wrote", "write"), path)
	}
	if result.Backup != "" {
		r.Out.Printf("  backup: %s\n", result.Backup)
	}
}

// describe words a change, up to the path of its file.
func (r *Run) describe(change setup.Change) string {
	entry := "the entry"
	if len(change.Names) > 1 {
		entry = "the entries"
	}
	if names := strings.Join(change.Names, ", "); names != setup.EntryName {
		entry += " " + names
	}
	switch change.Action {
	case setup.Added:
		return r.verb("added", "add") + " " + entry + " to"
	case setup.Updated:
		return r.verb("updated", "update") + " " + entry + " in"
	case setup.Removed:
		return r.verb("removed", "remove") + " " + entry + " from"
	case setup.Unchanged:
		return entry + " is up to date in"
	}
	return "there is no entry in"
}

// verb says what was done, or in a dry run what would be.
func (r *Run) verb(done, planned string) string {
	if r.DryRun {
		return "would " + planned
	}
	return done
}

// sayWhatNext tells the user how to make each client read a file that changed.
func (r *Run) sayWhatNext() {
	if r.DryRun {
		return
	}
	for i := range r.Results {
		result := &r.Results[i]
		switch client := result.target.Client; {
		case result.Action == setup.Removed:
			result.Next = "Restart " + client.Title + "."
		case result.Action == setup.Added, result.Action == setup.Updated, result.Wrote != nil:
			result.Next = client.Next
		default:
			continue
		}
		r.Note("next: %s", result.Next)
	}
}
