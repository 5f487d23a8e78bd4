package cmd

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/ui"
	"clarkcant/transport"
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

// settings resolves the command's settings, and says on stderr what was ignored.
func (a *app) settings(cmd *cobra.Command) (*discovery.Settings, error) {
	settings, err := discovery.Resolve(cmd.Flags(), a.env)
	if err != nil {
		return nil, err
	}
	for _, note := range settings.Notes {
		a.notef("%s", note)
	}
	return settings, nil
}

// client returns a client that does not wait for a node that is down. The caller closes it.
func (a *app) client(settings *discovery.Settings) *transport.Client {
	return &transport.Client{
		URL: settings.Address.URL, Socket: settings.Address.Socket, Local: settings.Address.Local,
		TLS: settings.TLS, Header: settings.Header, UserAgent: "clarkcant/" + currentVersion(),
		Token: settings.Token.Get, TokenOrigin: settings.Token.Origin,
	}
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
