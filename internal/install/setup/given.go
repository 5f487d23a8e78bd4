package setup

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
)

// given holds values by setting name, as written. Discovery makes sense of them.
type given map[string][]string

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	discovery.AddFlags(flags)
	discovery.AddBridgeFlags(flags)
	return flags
}

func givenBy(settings *discovery.Settings, source discovery.Source) given {
	g := given{}
	for _, setting := range settings.All {
		if setting.Source == source {
			g[setting.Name] = setting.Values
		}
	}
	return g
}

// overlay lets top win. A token and a token file are one choice.
func (g given) overlay(top given) {
	if top[discovery.KeyToken] != nil || top[discovery.KeyTokenFile] != nil {
		g.dropToken()
	}
	maps.Copy(g, top)
}

func (g given) dropToken() {
	delete(g, discovery.KeyToken)
	delete(g, discovery.KeyTokenFile)
}

func (g given) namesNode() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(g)), discovery.OfNode)
}

func (g given) dropNode() {
	maps.DeleteFunc(g, func(name string, _ []string) bool { return discovery.OfNode(name) })
}

// resolve takes the values as flags.
func (g given) resolve(env discovery.Environment) (*discovery.Settings, error) {
	flags := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	for name, values := range g {
		// Every flag is text here, so that discovery reads a variable's yes and no.
		flags.StringArray(name, values, "")
		flags.Lookup(name).Changed = true
	}
	settings, err := discovery.Resolve(flags, env)
	return settings, plainly(err)
}

// UnknownValueError is a setting whose value only the client can know.
type UnknownValueError struct{ Setting, Why string }

func (e *UnknownValueError) Error() string { return fmt.Sprintf("its %s %s", e.Setting, e.Why) }

// checkLiteral refuses values whose meaning depends on the client.
func (g given) checkLiteral(client clients.Client) error {
	for _, setting := range discovery.Catalog() {
		for _, value := range g[setting.Name] {
			switch {
			case client.Expands(value):
				return &UnknownValueError{setting.Name, "is a placeholder for the client to fill in"}
			case setting.Kind == discovery.Path && !filepath.IsAbs(value) && !strings.HasPrefix(value, "~"):
				return &UnknownValueError{setting.Name, "is a relative path, which depends on where the client starts"}
			}
		}
	}
	return nil
}
