package setup

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/wire/problem"
)

// resolve drops the origin from an error: an entry's settings are all taken as flags, wherever in it they stood.
func resolve(values discovery.Values, env discovery.Environment) (*discovery.Settings, error) {
	settings, err := values.Resolve(env)
	return settings, plainly(err)
}

func plainly(err error) error {
	if fault, ok := errors.AsType[*discovery.Error](err); ok && fault.Origin == "--"+fault.Setting {
		return problem.Newf("%s: %s", fault.Setting, fault.Cause).Fixf("%s", fault.Fix)
	}
	return err
}

// UnknownValueError is a setting whose value only the client can know.
type UnknownValueError struct{ Cause, Fix string }

func (e *UnknownValueError) Error() string { return e.Cause + "\n" + e.Fix }

// stillThere returns the old values that now has too.
func stillThere(old, now discovery.Values) discovery.Values {
	kept := discovery.Values{}
	for name, values := range old {
		kept[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !slices.Contains(now[name], value) })
	}
	return kept
}

// checkLiteral refuses values whose meaning depends on the client.
func checkLiteral(values discovery.Values, client clients.Client) error {
	for _, setting := range discovery.Catalog {
		fix := "Run install again with --" + setting.Name + ", or remove that from the entry"
		if setting.Name == discovery.KeyDenyTool { // which a flag only adds to
			fix = "Write the tool's name in the entry"
		}
		for _, value := range values[setting.Name] {
			switch {
			case client.Expands(value):
				return &UnknownValueError{"its " + setting.Name + " is a placeholder for the client to fill in", fix}
			case setting.Kind == discovery.Path && !filepath.IsAbs(value) && !strings.HasPrefix(value, "~"):
				return &UnknownValueError{"its " + setting.Name + " is a relative path, which depends on where the client starts", fix}
			}
		}
	}
	return nil
}

// newFlags returns the flags that clarkcant mcp takes.
func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	discovery.AddFlags(flags)
	discovery.AddBridgeFlags(flags)
	flags.String("timeout", "", "")
	flags.Bool("json", false, "")
	flags.BoolP("quiet", "q", false, "")
	return flags
}

// commandLine writes values as the bridge's arguments.
func commandLine(values discovery.Values) []string {
	args := []string{"mcp"}
	newFlags().VisitAll(func(flag *pflag.Flag) {
		for _, value := range values[flag.Name] {
			switch flag.NoOptDefVal {
			case "":
				args = append(args, "--"+flag.Name, value)
			case value:
				args = append(args, "--"+flag.Name)
			default:
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	})
	return args
}
