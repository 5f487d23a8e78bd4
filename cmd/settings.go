package cmd

import (
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/transport"
)

// settings resolves the command's settings, and says on stderr what was ignored.
func (a *app) settings(cmd *cobra.Command) (*discovery.Settings, error) {
	resolve := discovery.ResolveInShell
	if slices.Contains([]string{"mcp", "install", "uninstall"}, cmd.Name()) {
		// These run or change a client's entry, which "node use" must not move.
		resolve = discovery.Resolve
	}
	settings, err := resolve(cmd.Flags(), a.env)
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
		URL: settings.Address.URL, Socket: settings.Address.Socket, Local: settings.Address.Local, NodeIsLocal: settings.Token.FromIdentity(),
		TLS: settings.TLS, Proxy: http.ProxyURL(settings.ProxyURL), Header: settings.Header, UserAgent: "clarkcant/" + currentVersion(),
		Token: settings.Token.Get, TokenOrigin: settings.Token.Origin, TokenFix: settings.TokenFix(),
	}
}
