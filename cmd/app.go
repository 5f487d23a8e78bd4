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
	// sandboxed says that the node is a practice one inside this process.
	sandboxed bool
	// editor is set while chat has the terminal, and all that goes there passes through it.
	editor io.Writer
}

// screen returns the screen for stdout or stderr.
func (a *app) screen(stream io.Writer) ui.Screen {
	screen := ui.NewScreen(stream, a.env.Getenv)
	if screen.Terminal && a.editor != nil {
		screen.Out = a.editor
	}
	return screen
}

// notef is errorf for what is no error, which -q leaves out.
func (a *app) notef(format string, args ...any) {
	if !a.quiet {
		a.errorf(format, args...)
	}
}

// errorf writes on stderr, after the program's name.
func (a *app) errorf(format string, args ...any) {
	a.screen(a.stderr).Notef(ui.Plain, "clarkcant: "+format, args...)
}

// printJSON writes value on stdout, indented.
func (a *app) printJSON(value any) error {
	return a.screen(a.stdout).PrintJSON(value)
}
