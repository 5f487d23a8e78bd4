// Package setup puts the bridge into MCP clients' files, takes it out again,
// and reads back what an entry would do. It opens no connection itself.
package setup

import (
	"errors"
	"io/fs"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/rpc"
)

// EntryName is our key among a client's servers. A named node's entry adds a dash and that name.
const EntryName = "clarkcant"

// Setup is one run of install or uninstall.
type Setup struct {
	Env     discovery.Environment
	Machine clients.Machine
	// Dir is the working folder.
	Dir    string
	DryRun bool
	// SudoUser is who became root to run this, if anyone did.
	SudoUser string
	// Note tells the user something in passing.
	Note func(format string, args ...any)
	// Interrupted is closed on Ctrl-C, which ends a wait or a probe.
	Interrupted <-chan struct{}

	// The rest is for installing only.

	// Command is the binary that entries start, and Shell this run's own settings.
	Command string
	Shell   *discovery.Settings
	// Check refuses settings that the bridge would not start with.
	Check func(*discovery.Settings) error
	Probe Probe
	// Agree asks the person a question. No answer is a no.
	Agree func(question string) bool
}

func (s *Setup) interruption() error {
	select {
	case <-s.Interrupted:
		return errInterrupted
	default:
		return nil
	}
}

// Probe reports whether the settings reach a ClarkCant node that takes their
// token. It sends the token to nothing else. Its errors are *rpc.Fault.
type Probe func(*discovery.Settings) error

// NodeIsOff reports whether a probe's error may pass once the node is started.
func NodeIsOff(err error) bool { return rpc.IsFault(err, rpc.NotSent) && !rpc.AsFault(err).Lasting }

// Action is what happened to an entry.
type Action string

// The actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
	Absent    Action = "absent"
	Failed    Action = "failed"
)

// Change is what was done to a target, or in a dry run would be. It holds no secret.
type Change struct {
	Action Action `json:"action"`
	// Names are the entries that it happened to.
	Names []string `json:"entries,omitempty"`
	// Edits are lines such as `+ args = ["mcp"]` and `- headers`.
	Edits  []string `json:"edits,omitempty"`
	Backup string   `json:"backup,omitempty"`
	// Wrote lists other files than the target.
	Wrote []string `json:"wrote,omitempty"`
	// Entry is the entry after an install.
	Entry *Entry `json:"-"`
	// Address is its node's, and Off why that node could not be asked, or nil if it accepted the entry.
	Address string `json:"-"`
	Off     error  `json:"-"`
}

// document is a file with its parsed content.
type document struct {
	*configfile.Document
	file *configfile.File
}

func open(path string, syntax configfile.Syntax) (*document, error) {
	file, err := configfile.Read(path)
	if err != nil {
		return nil, explain(err)
	}
	parsed, err := configfile.Parse(file.Data, syntax)
	return &document{parsed, file}, err
}

// unreadable says what the file has that its client cannot read, or "".
func (t Target) unreadable(doc *document) string {
	switch {
	case doc.UTF16():
		return "UTF-16 encoding"
	case t.Client.RejectsMark && doc.Marked():
		return "byte-order mark"
	}
	return ""
}

// explain words a system's error for showing after the file's path.
func explain(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return configfile.Obstacle(fault.Path, fault.Err)
	}
	return err
}
