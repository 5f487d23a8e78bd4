package discovery

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"clarkcant/internal/sys/decode"

	"github.com/adrg/xdg"
)

// Environment is what settings are read from, besides flags. A folder is empty
// when the user has no home.
type Environment struct {
	Getenv     func(name string) string
	Home       string
	ConfigHome string
	StateHome  string
}

// System returns this process's environment.
func System() Environment {
	env := Environment{Getenv: os.Getenv}
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		env.Home = home
	}
	// Without a home, xdg makes up folders under the root.
	if env.Home != "" || filepath.IsAbs(os.Getenv("XDG_CONFIG_HOME")) {
		env.ConfigHome = xdg.ConfigHome
	}
	if env.Home != "" || filepath.IsAbs(os.Getenv("XDG_STATE_HOME")) {
		env.StateHome = xdg.StateHome
	}
	return env
}

// ConfigFile returns the path of config.toml, or "" if there is no config folder.
func (e Environment) ConfigFile() string {
	if e.ConfigHome == "" {
		return ""
	}
	return filepath.Join(e.ConfigHome, "clarkcant", "config.toml")
}

// WithoutShell returns the environment of a program that a GUI starts for the
// same user: nothing from the shell, only the given variables.
func (e Environment) WithoutShell(variables map[string]string) Environment {
	config, state := usualFolders(e.Home)
	folder := func(variable, current, usual string) string {
		switch {
		case filepath.IsAbs(variables[variable]):
			return variables[variable]
		case e.Getenv(variable) == "" || e.Home == "":
			return current
		}
		return usual
	}
	return Environment{
		Getenv: func(name string) string { return variables[name] }, Home: e.Home,
		ConfigHome: folder("XDG_CONFIG_HOME", e.ConfigHome, config), StateHome: folder("XDG_STATE_HOME", e.StateHome, state),
	}
}

// usualFolders returns where config.toml's folder and the state folder are when no variable moves them.
func usualFolders(home string) (config, state string) {
	switch runtime.GOOS {
	case "darwin":
		both := filepath.Join(home, "Library", "Application Support")
		return both, both
	case "windows":
		both := filepath.Join(home, "AppData", "Local")
		return both, both
	}
	return filepath.Join(home, ".config"), filepath.Join(home, ".local", "state")
}

// ReadsVariable reports whether a variable that other programs read too can lead to another file or host.
func ReadsVariable(name string) bool {
	return slices.Contains([]string{
		"XDG_CONFIG_HOME", "XDG_STATE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "HTTP_PROXY",
	}, strings.ToUpper(name))
}

// maxFile bounds the files that settings name; real ones are a few kilobytes.
const maxFile = 4 << 20

// readText reads a small file as UTF-8 with LF line ends, however it was saved.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(decode.Text(file), maxFile+1))
	if len(text) > maxFile {
		return "", fmt.Errorf("%s is over %d MiB", path, maxFile>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

func readFileOf(setting Setting) (string, error) {
	text, err := readText(setting.Value())
	if err != nil {
		return "", setting.Wrap(err).Fixf("Give the path of a readable file")
	}
	return text, nil
}

// valuesOf returns a setting's values, or for header-file, proxy-file and token-file, those in the file.
func valuesOf(setting Setting) ([]string, error) {
	if setting.Kind != Path || setting.Values == nil {
		return setting.Values, nil
	}
	text, err := readFileOf(setting)
	if setting.Name != KeyHeaderFile {
		return []string{unwrap(text)}, err
	}
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || line[0] == '#'
	}), err
}
