package cmd

import (
	"io"

	"clarkcant/discovery"
	"clarkcant/internal/shell/ui"
)

// app is what every command needs from the outside world.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	env            discovery.Environment
	// The flags that every command takes.
	json    bool
	quiet   bool
	timeout timeout
	node    string
}

// notef is errorf for what is no error, which -q leaves out.
func (a *app) notef(format string, args ...any) {
	if !a.quiet {
		a.errorf(format, args...)
	}
}

// errorf writes on stderr, after the program's name.
func (a *app) errorf(format string, args ...any) {
	ui.NewScreen(a.stderr, a.env.Getenv).Notef(ui.Plain, "clarkcant: "+format, args...)
}

// printJSON writes value on stdout, indented.
func (a *app) printJSON(value any) error {
	return ui.NewScreen(a.stdout, a.env.Getenv).PrintJSON(value)
}
