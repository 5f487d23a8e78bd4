package discovery

import (
	"path/filepath"
	"runtime"
	"slices"
)

// Bare returns the environment of a program that a GUI starts for the same
// user: nothing from the shell, only the given variables.
func (e Environment) Bare(variables map[string]string) Environment {
	bare := e
	bare.Getenv = func(name string) string { return variables[name] }
	switch {
	case filepath.IsAbs(variables["XDG_CONFIG_HOME"]):
		bare.ConfigHome = variables["XDG_CONFIG_HOME"]
	case e.Getenv("XDG_CONFIG_HOME") == "" || e.Home == "":
	case runtime.GOOS == "darwin":
		bare.ConfigHome = filepath.Join(e.Home, "Library", "Application Support")
	case runtime.GOOS == "windows":
		bare.ConfigHome = filepath.Join(e.Home, "AppData", "Local")
	default:
		bare.ConfigHome = filepath.Join(e.Home, ".config")
	}
	return bare
}

// Catalog returns every setting without a value, in the order of Settings.All.
func Catalog() []Setting {
	var all []Setting
	for _, o := range slices.Concat(nodeOptions, bridgeOptions) {
		all = append(all, Setting{Name: o.name, Kind: o.kind, Secret: o.secret})
	}
	return all
}

// OfNode reports whether the named setting belongs to one node, as its address
// and credentials do, rather than to a session.
func OfNode(name string) bool {
	return slices.ContainsFunc(nodeOptions, func(o option) bool { return o.name == name })
}
