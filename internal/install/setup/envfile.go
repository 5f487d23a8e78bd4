package setup

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"github.com/subosito/gotenv"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/problem"
)

// fileVariables returns what the entry's envFile sets.
func (e *Entry) fileVariables(home string) (map[string]string, error) {
	if e.envFile == "" {
		return map[string]string{}, nil
	}
	known := []string{"${userHome}", home, "${/}", "/", "${pathSeparator}", "/"}
	if e.Project != "" {
		known = append(known, "${workspaceFolder}", e.Project)
	}
	path := strings.NewReplacer(known...).Replace(e.envFile)
	switch {
	case e.Client.Expands(path), !filepath.IsAbs(path) && e.Project == "":
		return nil, &UnknownValueError{"envFile", "has a path that only the client can work out"}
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
	return variables, nil
}

// lastingVariables leaves out those of ours in the entry's env, which install turns into arguments.
func (e *Entry) lastingVariables(home string) (map[string]string, error) {
	variables, err := e.fileVariables(home)
	if unknown, ok := errors.AsType[*UnknownValueError](err); ok {
		return nil, problem.Newf("%v", unknown).Fixf("Write that path in full, or take envFile out of the entry")
	} else if err != nil {
		return nil, err
	}
	for name, value := range e.env {
		if !strings.HasPrefix(name, discovery.VariableName("")) {
			variables[name] = value
		}
	}
	return variables, nil
}

// variables returns all that the client sets for the entry. Its env beats its envFile.
func (e *Entry) variables(home string) (map[string]string, error) {
	variables, err := e.fileVariables(home)
	if err == nil {
		maps.Copy(variables, e.env)
	}
	return variables, err
}
