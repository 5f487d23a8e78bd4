package setup

import (
	"errors"
	"strings"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
)

// Form is the way in which an entry reaches the node.
type Form int

const (
	// Bridge starts this program.
	Bridge Form = iota
	// Script starts the Node.js CLI, as the node's MCP page describes.
	Script
	// Direct is that page's URL and header.
	Direct
	// Foreign starts something else, so it is not ours to change.
	Foreign
)

var errBadArgs = problem.Newf("its entry has an argument that clarkcant mcp does not take").Fixf("Correct its arguments by hand, or uninstall it and install again")

func (l Location) foreign() error {
	return problem.Newf("its %q entry starts another program", l.Name).Fixf("Remove or rename that entry by hand")
}

// Entry is one of a client's servers that has our name or starts this program.
type Entry struct {
	Location
	Form     Form
	Command  string
	Disabled bool
	// Sandbox entries bring their own practice node. Install points them at the real one.
	Sandbox bool
	// Timeout is how long the client waits for a tool call, or zero if that is not known.
	Timeout time.Duration

	// doc is the file that it was read from.
	doc *document
	// ownTimeout is set if the entry has a field for that.
	ownTimeout bool
	env        map[string]string
	envFile    string
	// nested entries have their arguments and variables one level down.
	nested bool
	// kind is the entry's "type".
	kind string
	// flags is what its arguments or HTTP fields set, and given that with its variables.
	flags, given discovery.Values
	// badArgs is set if the bridge would not start with its arguments.
	badArgs bool
	// connectionless is set if it has no connection to keep: it is a sandbox's, or is to move.
	connectionless bool
}

// Node returns the named node that the entry is for, or "".
func (e *Entry) Node() string { return discovery.NodeName(e.given.Get(discovery.KeyNode)) }

// Managed reports whether install could have written an entry of this name and place, so that uninstall removes it.
func (e *Entry) Managed() bool {
	if e.Folder != "" {
		return false
	}
	if e.hasNodeInName() {
		return e.Node() != "" || e.badArgs
	}
	return e.Name == EntryName
}

// HasWordsInCommand reports whether options or variables, which may hold a token, were written into the command.
func (e *Entry) HasWordsInCommand() bool {
	return strings.Contains(e.Command, " -") || strings.Contains(e.Command, "=")
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// withoutConnection returns a copy that has only the bridge's own settings and other programs' variables.
func (e *Entry) withoutConnection() *Entry {
	rest := *e
	rest.connectionless = true
	rest.flags = e.flags.Without(discovery.OfNode)
	rest.given = e.given.Without(discovery.OfNode)
	rest.env = e.otherVariables()
	return &rest
}

// address returns the entry's address in env, even if its other settings cannot work.
func (e *Entry) address(env discovery.Environment) (string, error) {
	choice := e.given.Only(func(name string) bool { return name == discovery.KeyURL || name == discovery.KeyNode })
	if err := checkLiteral(choice, e.Client); err != nil {
		return "", err
	}
	address, err := e.flags.ResolveAddress(env)
	return address, plainly(err)
}

// Settings resolves the entry as the bridge would when an app starts it, without the shell's variables.
func (e *Entry) Settings(env discovery.Environment) (*discovery.Settings, error) {
	if e.badArgs {
		return nil, errBadArgs
	}
	if err := checkLiteral(e.given, e.Client); err != nil {
		return nil, err
	}
	if e.Form == Direct && e.given[discovery.KeyToken] == nil {
		return nil, errors.New("it has no Authorization header")
	}
	own, err := e.environment(env)
	if err != nil {
		return nil, err
	}
	return resolve(e.flags, own)
}
