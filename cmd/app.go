package cmd

import (
	"encoding/json"
	"fmt"
	"io"

	"clarkcant/discovery"
	"clarkcant/internal/ui"
)

// app is what every command needs from the outside world.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	env            discovery.Environment
	// The flags that every command takes.
	json    bool
	timeout timeout
}

// notef writes one line on stderr, after the program's name.
func (a *app) notef(format string, args ...any) {
	fmt.Fprint(a.stderr, "clarkcant: "+ui.EscapeControls(fmt.Sprintf(format, args...))+"\n")
}

// printJSON writes value on stdout, indented by two spaces. A json.RawMessage keeps its order and numbers.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(ui.NewScreen(a.stdout, a.env.Getenv))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
