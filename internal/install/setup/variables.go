package setup

import (
	"bytes"
	"maps"
	"path/filepath"
	"strings"

	"github.com/subosito/gotenv"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/problem"
)

// The variables that move config.toml and the state folder.
const (
	configVariable = "XDG_CONFIG_HOME"
	stateVariable  = "XDG_STATE_HOME"
)

// ourVariables returns the settings in the entry's env, which install turns into arguments.
func (e *Entry) ourVariables() discovery.Values {
	return discovery.VariableValues(func(name string) string { return e.env[name] })
}

// otherVariables returns the rest of its env.
func (e *Entry) otherVariables() map[string]string {
	others := maps.Clone(e.env)
	for _, setting := range discovery.Catalog {
		delete(others, discovery.VariableName(setting.Name))
	}
	return others
}

// lastingVariables returns the variables that the entry will still have after an install. e may be nil.
func (e *Entry) lastingVariables(home string) (map[string]string, error) {
	if e == nil {
		return map[string]string{}, nil
	}
	return e.withEnvFile(e.otherVariables(), home)
}

// environment returns what the entry runs in when an app starts it.
func (e *Entry) environment(shell discovery.Environment) (discovery.Environment, error) {
	variables, err := e.withEnvFile(e.env, shell.Home)
	return shell.WithoutShell(variables), err
}

// withEnvFile returns what the entry's envFile sets, with env on top.
func (e *Entry) withEnvFile(env map[string]string, home string) (map[string]string, error) {
	if e.envFile == "" {
		return env, nil
	}
	known := []string{"${userHome}", home, "${/}", "/", "${pathSeparator}", "/"}
	if e.Project != "" {
		known = append(known, "${workspaceFolder}", e.Project)
	}
	path := strings.NewReplacer(known...).Replace(e.envFile)
	switch {
	case e.Client.Expands(path), !filepath.IsAbs(path) && e.Project == "":
		return nil, &UnknownValueError{"its envFile has a path that only the client can work out", "Write that path in full, or take envFile out of the entry"}
	case !filepath.IsAbs(path):
		path = filepath.Join(e.Project, path)
	}
	file, err := configfile.Read(path)
	if err != nil || !file.Exists() {
		return nil, problem.Newf("its envFile %s is missing or cannot be read", path).Fixf("Put the file there, or take envFile out of the entry")
	}
	variables, err := gotenv.StrictParse(bytes.NewReader(file.Data))
	if err != nil {
		// The parser's own words quote the line, which may hold a secret.
		return nil, problem.Newf("its envFile %s has a line that is no setting", path).Fixf("Write each line as NAME=value")
	}
	maps.Copy(variables, env)
	return variables, nil
}
