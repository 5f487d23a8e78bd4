package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"path"
	"slices"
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

// httpFields are all that the clients' HTTP forms have and a command has not.
var httpFields = [...]string{
	"url", "serverUrl", "httpUrl", "headers", "http_headers", "env_http_headers",
	"bearer_token", "bearer_token_env_var", "transport", "oauth",
}

// fields reads an entry's fields, keeping the first fault.
type fields struct {
	doc *document
	at  Location
	// within is the field that holds the ones being read, if any.
	within []string
	err    error
}

func field[T any](f *fields, shape string, name ...string) (value T) {
	at := f.at.path(slices.Concat(f.within, name)...)
	raw, err := f.doc.Get(at...)
	if raw != nil && json.Unmarshal(raw, &value) != nil {
		err = f.doc.ErrorAt(at, "%s must be %s", strings.Join(at, "."), shape)
	}
	f.err = cmp.Or(f.err, err)
	return value
}

func (f *fields) text(name ...string) string { return field[string](f, "text", name...) }

func (f *fields) isObject(name string) bool {
	raw, _ := f.doc.Get(f.at.path(name)...)
	return len(raw) > 0 && raw[0] == '{'
}

// table also takes the numbers and switches that people leave unquoted.
func (f *fields) table(name ...string) map[string]string {
	table := map[string]string{}
	for key, raw := range field[map[string]json.RawMessage](f, "a set of names and values", name...) {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		table[key] = text
	}
	return table
}

// readEntry returns nil if there is no entry at that place.
func readEntry(doc *document, at Location) (*Entry, error) {
	if raw, err := doc.Get(at.path()...); raw == nil {
		return nil, err
	}
	f := &fields{doc: doc, at: at}
	e := &Entry{Location: at, doc: doc, kind: f.text("type")}
	enabled := field[*bool](f, "true or false", "enabled")
	e.Disabled = field[bool](f, "true or false", "disabled") || (enabled != nil && !*enabled)
	if at.Client.Shape.EnvFile {
		e.envFile = f.text("envFile")
	}
	if timeout := at.Client.Shape.Timeout; timeout.Key != "" {
		value := field[json.RawMessage](f, "a number", timeout.Key)
		e.Timeout = timeout.Of(value)
		e.ownTimeout = value != nil
	}

	command := at.Client.Shape.Command()
	if f.isObject("transport") { // as Cline writes it
		f.within = []string{"transport"}
	} else if f.isObject("command") { // as Zed once did
		f.within = []string{"command"}
		command = "path"
	}
	e.nested = f.within != nil
	e.env = f.table(at.Client.Shape.Env())

	var args []string
	if !at.Client.Shape.OneList {
		e.Command = f.text(command)
		args = field[[]string](f, "a list of text", "args")
	} else if line := field[[]string](f, "a list of text", command); len(line) > 0 {
		e.Command = line[0]
		args = line[1:]
	}
	url := cmp.Or(f.text("httpUrl"), f.text("url"), f.text("serverUrl"))
	switch {
	case e.Command != "" && url != "":
		return nil, doc.ErrorAt(at.path(), "the %s entry has both a command and a URL; remove one", at.Name)
	case url != "":
		e.Form = Direct
		e.flags = givenByHTTP(f, url)
	case e.Command != "" || len(args) > 0:
		e.readArgs(args)
	}
	e.given = e.ourVariables().WithNarrowing(e.flags)
	return e, f.err
}

// readArgs decides the form of an entry that has a command or arguments.
func (e *Entry) readArgs(args []string) {
	program := strings.ToLower(path.Base(slashed(e.Command)))
	isScriptRunner := slices.Contains([]string{"node", "npx", "tsx", "bun", "bunx", "pnpm"}, strings.TrimSuffix(program, path.Ext(program)))
	isOurs := e.Command == "" || strings.Contains(program, "clarkcant") || isThisBinary(e.Command)
	e.Form = Foreign
	switch {
	case isScriptRunner:
		// The runner's own arguments may name the checkout too, so each is tried as the script.
		for i, arg := range args {
			mayBeScript := strings.HasSuffix(arg, "main.ts") || strings.Contains(strings.ToLower(arg), "clarkcant")
			if mayBeScript && e.readBridgeArgs(args[i+1:]) {
				e.Form = Script
				return
			}
		}
	case isOurs && slices.Contains(args, "mcp"):
		e.Form = Bridge
		e.badArgs = !e.readBridgeArgs(args)
	}
}

// readBridgeArgs takes the flags in args, if they are a command line of the bridge.
func (e *Entry) readBridgeArgs(args []string) bool {
	flags := newFlags()
	sandbox := flags.Bool("sandbox", false, "")
	if flags.Parse(args) != nil || !slices.Equal(flags.Args(), []string{"mcp"}) {
		return false
	}
	e.flags = discovery.FlagValues(flags)
	e.Sandbox = *sandbox
	e.connectionless = *sandbox
	return true
}

// givenByHTTP writes Codex's references to variables as the placeholders they are.
func givenByHTTP(f *fields, url string) discovery.Values {
	g := discovery.Values{discovery.KeyURL: {url}}
	headers := f.table("headers")
	maps.Copy(headers, f.table("http_headers"))
	for name, variable := range f.table("env_http_headers") {
		headers[name] = "${" + variable + "}"
	}
	if token := f.text("bearer_token"); token != "" {
		g[discovery.KeyToken] = []string{token}
	}
	if variable := f.text("bearer_token_env_var"); variable != "" {
		g[discovery.KeyToken] = []string{"${" + variable + "}"}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch http.CanonicalHeaderKey(name) {
		case "Authorization":
			g[discovery.KeyToken] = []string{headers[name]}
		case "Accept", "Content-Type", "Mcp-Protocol-Version": // the bridge sends its own
		default:
			g[discovery.KeyHeader] = append(g[discovery.KeyHeader], name+": "+headers[name])
		}
	}
	return g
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
