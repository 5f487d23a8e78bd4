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
		if values := setting.From(source); values != nil {
			g[setting.Name] = values
		}
	}
	return g
}

// The settings of each of these groups are ways to say one thing.
var (
	tokenSettings = []string{discovery.KeyToken, discovery.KeyTokenFile}
	proxySettings = []string{discovery.KeyProxy, discovery.KeyProxyFile}
)

// overlay lets top win.
func (g given) overlay(top given) {
	g.dropAlternativesTo(top)
	maps.Copy(g, top)
}

func (g given) dropAlternativesTo(top given) {
	for _, group := range [][]string{tokenSettings, proxySettings} {
		if top[group[0]] != nil || top[group[1]] != nil {
			g.drop(group)
		}
	}
}

func (g given) drop(names []string) {
	for _, name := range names {
		delete(g, name)
	}
}

// narrowedBy returns g with its tool filter joined to other's, as discovery joins two sources.
func (g given) narrowedBy(other given) given {
	narrowed := maps.Clone(g)
	for _, name := range []string{discovery.KeyReadOnly, discovery.KeyAllowTool, discovery.KeyDenyTool} {
		if g[name] == nil || other[name] == nil {
			continue
		}
		narrowed[name] = other[name]
		env := only(map[string]string{discovery.VariableName(name): strings.Join(other[name], "\n")})
		if both, err := (given{name: g[name]}).resolve(env); err == nil {
			narrowed[name] = both.Get(name).Values
		}
	}
	return narrowed
}

// only returns an environment of these variables, with no home and no config.toml.
func only(variables map[string]string) discovery.Environment {
	return discovery.Environment{Getenv: func(name string) string { return variables[name] }}
}

// node returns the name of the named node that g picks, or "".
func (g given) node() string { return discovery.NodeName(strings.Join(g[discovery.KeyNode], "")) }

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

// args writes g as a command line.
func (g given) args() []string {
	args := []string{"mcp"}
	for _, setting := range discovery.Catalog() {
		flag := "--" + setting.Name
		for _, value := range g[setting.Name] {
			switch {
			case setting.Kind != discovery.Switch:
				args = append(args, flag, value)
			case value == "true":
				args = append(args, flag)
			default:
				args = append(args, flag+"="+value)
			}
		}
	}
	return args
}
