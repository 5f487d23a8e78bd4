package setup

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/wire/problem"
)

// narrowed returns top with read-only and allow-tool joined to other's, as the bridge joins two sources.
func narrowed(top, other discovery.Values) discovery.Values {
	top = maps.Clone(top)
	for _, name := range []string{discovery.KeyReadOnly, discovery.KeyAllowTool} {
		if top[name] == nil || other[name] == nil {
			continue
		}
		getenv := func(variable string) string {
			return map[string]string{discovery.VariableName(name): strings.Join(other[name], "\n")}[variable]
		}
		if both, err := (discovery.Values{name: top[name]}).Resolve(discovery.Environment{Getenv: getenv}); err == nil {
			top[name] = both.Get(name).Values
		} else {
			top[name] = other[name]
		}
	}
	return top
}

func ofSession(name string) bool { return !discovery.OfNode(name) }

func namesNode(values discovery.Values) bool { return len(values.Without(ofSession)) > 0 }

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
type UnknownValueError struct{ Setting, Why string }

func (e *UnknownValueError) Error() string { return fmt.Sprintf("its %s %s", e.Setting, e.Why) }

// checkLiteral refuses values whose meaning depends on the client.
func checkLiteral(values discovery.Values, client clients.Client) *UnknownValueError {
	for _, setting := range discovery.Catalog() {
		for _, value := range values[setting.Name] {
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

// commandLine writes values as the bridge's arguments.
func commandLine(values discovery.Values) []string {
	args := []string{"mcp"}
	for _, setting := range discovery.Catalog() {
		flag := "--" + setting.Name
		for _, value := range values[setting.Name] {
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
