// Package setup puts the bridge into MCP clients' files, takes it out again,
// and reads back what an entry would do. It opens no connection itself.
package setup

import (
	"errors"
	"fmt"
	"io/fs"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// EntryName is our key among a client's servers.
const EntryName = "clarkcant"

// Setup is one run of install or uninstall.
type Setup struct {
	Env     discovery.Environment
	Machine clients.Machine
	// Dir is the working folder.
	Dir    string
	DryRun bool
	// Note tells the user something in passing.
	Note func(format string, args ...any)

	// The rest is for installing only.

	// Command is the binary that entries start, and Shell this run's own settings.
	Command string
	Shell   *discovery.Settings
	// Check refuses settings that the bridge would not start with.
	Check   func(*discovery.Settings) error
	Probe   Probe
	Confirm func(question string) bool
	// Interrupted is closed on Ctrl-C, which ends a question or a probe without an answer.
	Interrupted <-chan struct{}

	// dataDirs remembers the search for each address, so that it asks only once.
	dataDirs map[string]string
	// planned is what this run leaves in each file, written or not.
	planned map[string][]byte
}

func (s *Setup) expect(path string, data []byte) {
	if s.planned == nil {
		s.planned = map[string][]byte{}
	}
	s.planned[path] = data
}

// Action is what happened to an entry.
type Action string

// The actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
	Absent    Action = "absent"
)

// Change is what was done to a target, or in a dry run would be. It holds no secret.
type Change struct {
	Action Action `json:"action"`
	// Edits are lines such as `+ args = ["mcp"]` and `- headers`.
	Edits  []string `json:"edits,omitempty"`
	Backup string   `json:"backup,omitempty"`
	// Wrote and Deleted list other files than the target.
	Wrote   []string `json:"wrote,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	// Entry is the entry after an install.
	Entry *Entry `json:"-"`
}

// document is a file with its parsed content.
type document struct {
	*configfile.Document
	file *configfile.File
}

func open(path string, syntax configfile.Syntax) (*document, error) {
	file, err := configfile.Read(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	parsed, err := configfile.Parse(file.Data, syntax)
	return &document{parsed, file}, err
}

// withoutPath is for errors that will be shown after the file's path.
func withoutPath(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	return err
}

// plainly drops the origin from a setting's error: an entry's settings are all
// resolved as flags, wherever in the entry they stood.
func plainly(err error) error {
	if fault, ok := errors.AsType[*discovery.Error](err); ok && fault.Origin == "--"+fault.Setting {
		return fmt.Errorf("%s: %s", fault.Setting, fault.Problem)
	}
	return err
}
