package setup

import (
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
)

// Task is one entry for Install to add or bring up to date.
type Task struct {
	Location
	// Exists is set if the entry was there when the task was made.
	Exists bool

	// upgradeOnly is set for an entry that this run's flags and variables are not meant for.
	upgradeOnly bool
	// refusal is why the task cannot be done, if that is known already.
	refusal error
}

// Tasks returns the target's entries that this run is about. A run with settings is about one
// node's entry. A run without is about all of ours, and adds one only if there is none.
func (s *Setup) Tasks(t Target) []Task {
	add := Task{Location: t.at(s.Shell.Node)}
	entries, err := t.readEntries()
	if err != nil {
		add.refusal = err
		return []Task{add}
	}
	// A practice node that someone added under another name stays one.
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e.Sandbox && e.Name != EntryName })

	flags := s.Shell.From(discovery.Flag)
	namesConnection := s.Shell.Node != "" || hasConnection(flags)
	isBare := !namesConnection && len(flags) == 0
	name := nameOfEntryFor(s.Shell.Node, entries)
	var tasks []Task
	for _, entry := range entries {
		if entry.Name == name || isBare {
			tasks = append(tasks, Task{Location: entry.Location, Exists: true, upgradeOnly: entry.Name != name})
		}
	}
	if tasks != nil {
		return tasks
	}
	if entries != nil && !namesConnection {
		add.refusal = whichEntry(entries[0])
	}
	return []Task{add}
}

// nameOfEntryFor prefers the entry that is named after the node to one that merely uses it.
func nameOfEntryFor(node string, entries []*Entry) string {
	name := EntryNameOf(node)
	if node == "" || slices.ContainsFunc(entries, func(e *Entry) bool { return e.Name == name }) {
		return name
	}
	for _, entry := range entries {
		if entry.Node() == node {
			return entry.Name
		}
	}
	return name
}

// whichEntry refuses to add a second entry where the person may mean to limit the one that is there.
func whichEntry(other *Entry) error {
	change := "edit its arguments by hand"
	if other.Node() != "" {
		change = "add --node " + other.Node()
	}
	return problem.Newf("it has the entry %s, but none for the default node", other.Name).
		Fixf("To change that entry, %s. For a second entry, add --node %s", change, discovery.Unnamed)
}
