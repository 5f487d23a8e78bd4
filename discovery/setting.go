package discovery

import (
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/wire/problem"
)

// Source is where a setting came from. A higher one beats a lower.
type Source int

// The sources, lowest first.
const (
	Default Source = iota
	Machine        // a variable that other programs read too, such as HTTPS_PROXY
	File           // config.toml, or a named node's file
	Variable
	Flag
)

// Setting is one setting's cleaned value and where it came from.
type Setting struct {
	Name   string
	Kind   Kind
	Secret bool     // its values must never be shown
	Values []string // empty when unset; more than one only for a List
	Source Source
	Origin string // "--url", "CLARKCANT_URL", the config file's path, or "the default"
	// Parts holds what each source said, highest first, where several count at once.
	Parts []Setting

	fallback, usage string
}

// Value returns the setting's value, or "" when it is unset.
func (s Setting) Value() string {
	if len(s.Values) == 0 {
		return ""
	}
	return s.Values[0]
}

// On reports whether a Switch is on.
func (s Setting) On() bool { return s.Value() == "true" }

// From returns the values that one source gave and that count.
func (s Setting) From(source Source) []string {
	for _, part := range slices.Concat(s.Parts, []Setting{s}) {
		if part.Source == source {
			return part.Values
		}
	}
	return nil
}

// PartWith returns the setting as given by the highest source that has value.
func (s Setting) PartWith(value string) Setting {
	for _, part := range s.Parts {
		if slices.Contains(part.Values, value) {
			return part
		}
	}
	return s
}

// Error is a setting that cannot work. It never holds a secret.
type Error struct {
	Setting, Origin string
	Cause, Fix      string
}

func (e *Error) Error() string { return problem.Wrapf(e, "").Error() }

// Explain returns the cause, which names the setting and its origin, and the fix.
func (e *Error) Explain() (cause, fix string) {
	return fmt.Sprintf("%s (from %s): %s", e.Setting, e.Origin, e.Cause), e.Fix
}

// Fixf sets the fix, and returns e.
func (e *Error) Fixf(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// Errorf says why this setting cannot work.
func (s Setting) Errorf(format string, args ...any) *Error {
	return s.Wrap(fmt.Errorf(format, args...))
}

// Wrap blames this setting for err, and keeps its fix.
func (s Setting) Wrap(err error) *Error {
	cause, fix := problem.Explain(err)
	return &Error{Setting: s.Name, Origin: s.Origin, Cause: cause, Fix: fix}
}

// VariablePrefix starts the name of each setting's variable.
const VariablePrefix = "CLARKCANT_"

// VariableName returns the environment variable of the named setting.
func VariableName(setting string) string {
	return VariablePrefix + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}
