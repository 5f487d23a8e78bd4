package setup

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"clarkcant/discovery"
)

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
	e.readOptions(f)
	args := e.readCommand(f)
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

// readOptions reads the fields that are the client's own, and say nothing about the program.
func (e *Entry) readOptions(f *fields) {
	shape := e.Client.Shape
	enabled := field[*bool](f, "true or false", "enabled")
	isNotEnabled := enabled != nil && !*enabled
	e.Disabled = field[bool](f, "true or false", "disabled") || isNotEnabled
	if shape.EnvFile {
		e.envFile = f.text("envFile")
	}
	if shape.Timeout.Key != "" {
		value := field[json.RawMessage](f, "a number", shape.Timeout.Key)
		e.Timeout = shape.Timeout.Of(value)
		e.ownTimeout = value != nil
	}
}

// readCommand reads the program and its variables, and returns its arguments. If those stand
// one level down, f reads from there afterwards.
func (e *Entry) readCommand(f *fields) (args []string) {
	shape := e.Client.Shape
	command := shape.Command()
	if f.isObject("transport") { // as Cline writes it
		f.within = []string{"transport"}
	} else if f.isObject("command") { // as Zed once did
		f.within = []string{"command"}
		command = "path"
	}
	e.nested = f.within != nil
	e.env = f.table(shape.Env())

	if !shape.OneList {
		e.Command = f.text(command)
		return field[[]string](f, "a list of text", "args")
	}
	line := field[[]string](f, "a list of text", command)
	if len(line) == 0 {
		return nil
	}
	e.Command = line[0]
	return line[1:]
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
	values := discovery.Values{discovery.KeyURL: {url}}
	headers := f.table("headers")
	maps.Copy(headers, f.table("http_headers"))
	for name, variable := range f.table("env_http_headers") {
		headers[name] = "${" + variable + "}"
	}
	if token := f.text("bearer_token"); token != "" {
		values[discovery.KeyToken] = []string{token}
	}
	if variable := f.text("bearer_token_env_var"); variable != "" {
		values[discovery.KeyToken] = []string{"${" + variable + "}"}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch http.CanonicalHeaderKey(name) {
		case "Authorization":
			values[discovery.KeyToken] = []string{headers[name]}
		case "Accept", "Content-Type", "Mcp-Protocol-Version": // the bridge sends its own
		default:
			values[discovery.KeyHeader] = append(values[discovery.KeyHeader], name+": "+headers[name])
		}
	}
	return values
}
