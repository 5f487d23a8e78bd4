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

	"github.com/spf13/pflag"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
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

// ErrForeign explains why a Foreign entry is left alone.
var ErrForeign = errors.New(`its "clarkcant" entry starts another program, or has arguments that clarkcant mcp does not take; remove or rename that entry by hand`)

// Entry is a client's server named clarkcant.
type Entry struct {
	Form     Form
	Command  string
	Disabled bool
	// Sandbox entries bring their own practice node. Install points them at the real one.
	Sandbox bool

	client clients.Client
	env    map[string]string
	// nested is Zed's old form, with the arguments and variables inside "command".
	nested bool
	// kind is the entry's "type".
	kind string
	// given is what its arguments, variables or HTTP fields set.
	given given
}

// httpFields are all that the clients' HTTP forms have and a command has not.
var httpFields = [...]string{
	"url", "serverUrl", "httpUrl", "headers", "http_headers", "env_http_headers",
	"bearer_token", "bearer_token_env_var", "transport", "oauth",
}

// fields reads an entry's fields, keeping the first fault.
type fields struct {
	doc    *document
	target Target
	err    error
}

func field[T any](f *fields, shape string, name ...string) (value T) {
	at := f.target.path(name...)
	raw, err := f.doc.Get(at...)
	if raw != nil && json.Unmarshal(raw, &value) != nil {
		err = f.doc.ErrorAt(at, "%s must be %s", strings.Join(at, "."), shape)
	}
	f.err = cmp.Or(f.err, err)
	return value
}

func (f *fields) text(name ...string) string { return field[string](f, "text", name...) }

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

func readEntry(doc *document, t Target) (*Entry, error) {
	if raw, err := doc.Get(t.path()...); raw == nil {
		return nil, err
	}
	f := &fields{doc: doc, target: t}
	e := &Entry{client: t.Client, kind: f.text("type")}
	enabled := field[*bool](f, "true or false", "enabled")
	e.Disabled = field[bool](f, "true or false", "disabled") || (enabled != nil && !*enabled)

	command, args, env := []string{"command"}, []string{"args"}, []string{"env"}
	if raw, _ := doc.Get(t.path("command")...); len(raw) > 0 && raw[0] == '{' {
		e.nested = true
		command, args, env = []string{"command", "path"}, []string{"command", "args"}, []string{"command", "env"}
	}
	e.Command, e.env = f.text(command...), f.table(env...)
	e.given = givenByVariables(e.env)
	url := cmp.Or(f.text("httpUrl"), f.text("url"), f.text("serverUrl"))
	switch {
	case e.Command != "" && url != "":
		return nil, doc.ErrorAt(t.path(), "the clarkcant entry has both a command and a URL; remove one")
	case url != "":
		e.Form = Direct
		e.given.overlay(givenByHTTP(f, url))
	case e.Command != "":
		e.readArgs(field[[]string](f, "a list of text", args...))
	}
	return e, f.err
}

// readArgs decides the form of an entry that has a command.
func (e *Entry) readArgs(args []string) {
	program := strings.ToLower(path.Base(strings.ReplaceAll(e.Command, `\`, "/")))
	e.Form = Foreign
	switch {
	case slices.Contains([]string{"node", "npx", "tsx", "bun", "bunx", "pnpm"}, strings.TrimSuffix(program, path.Ext(program))):
		// The runner's own arguments may name the checkout too, so each is tried as the script.
		for i, arg := range args {
			if (strings.HasSuffix(arg, "main.ts") || strings.Contains(strings.ToLower(arg), "clarkcant")) && e.readBridgeArgs(args[i+1:]) {
				e.Form = Script
				return
			}
		}
	case (strings.Contains(program, "clarkcant") || isThisBinary(e.Command)) && e.readBridgeArgs(args):
		e.Form = Bridge
	}
}

// readBridgeArgs takes the settings in args, if they are a command line of the bridge.
func (e *Entry) readBridgeArgs(args []string) bool {
	flags := newFlags()
	sandbox := flags.Bool("sandbox", false, "")
	if flags.Parse(args) != nil || !slices.Equal(flags.Args(), []string{"mcp"}) {
		return false
	}
	byFlags := given{}
	flags.Visit(func(flag *pflag.Flag) {
		byFlags[flag.Name] = []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			byFlags[flag.Name] = list.GetSlice()
		}
	})
	e.given.overlay(byFlags)
	e.Sandbox = *sandbox
	return true
}

func givenByVariables(env map[string]string) given {
	g := given{}
	for _, setting := range discovery.Catalog() {
		value := strings.TrimSpace(env[discovery.VariableName(setting.Name)])
		if value != "" && setting.Kind == discovery.List {
			g[setting.Name] = slices.DeleteFunc(strings.Split(value, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		} else if value != "" {
			g[setting.Name] = []string{value}
		}
	}
	return g
}

// givenByHTTP writes Codex's references to variables as the placeholders they are.
func givenByHTTP(f *fields, url string) given {
	g := given{discovery.KeyURL: {url}}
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

// Settings resolves the entry as the bridge would when a GUI starts it.
func (e *Entry) Settings(env discovery.Environment) (*discovery.Settings, error) {
	if err := e.given.checkLiteral(e.client); err != nil {
		return nil, err
	}
	if e.Form == Direct && e.given[discovery.KeyToken] == nil {
		return nil, errors.New("it has no Authorization header")
	}
	return e.given.resolve(env.WithoutShell(e.env))
}
