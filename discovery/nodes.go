package discovery

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/internal/sys/private"
)

// Unnamed stands for the node that the variables and config.toml describe.
const Unnamed = "default"

const nodeExtension = ".toml"

var errNoStateFolder = errors.New("there is no folder for named nodes\nSet HOME, or XDG_STATE_HOME")

// NodeName returns the name in a value of the node setting, which is a name or
// the full path of a node's file. It is "" for the unnamed node.
func NodeName(value string) string {
	if filepath.IsAbs(value) {
		return strings.TrimSuffix(filepath.Base(value), nodeExtension)
	}
	if name := strings.ToLower(value); name != Unnamed {
		return name
	}
	return ""
}

// validName accepts what is safe in a file's name, an entry's name and a shell.
func validName(name string) bool {
	const longest = 32
	return filepath.IsLocal(name) && len(name) <= longest && name[0] != '-' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// nodesFolder is with the state, not the config, which people copy and publish.
func (e Environment) nodesFolder() string {
	return filepath.Join(e.StateHome, "clarkcant", "named-nodes")
}

func (e Environment) nodeFile(name string) string {
	return filepath.Join(e.nodesFolder(), name+nodeExtension)
}

func (e Environment) inUseFile() string { return filepath.Join(e.nodesFolder(), "in-use") }

// NodeArgument returns the value of --node that finds a node without this shell's variables.
func (e Environment) NodeArgument(name string) string {
	if e.WithoutShell(nil).StateHome != e.StateHome {
		return e.nodeFile(name)
	}
	return name
}

// NodeNames lists the named nodes, in order.
func (e Environment) NodeNames() []string {
	if e.StateHome == "" {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(e.nodesFolder())
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), nodeExtension); ok && validName(name) {
			names = append(names, name)
		}
	}
	return names
}

// readNode reads the file of the node that choice names.
func (e Environment) readNode(choice Setting) (settingsFile, error) {
	path, name := choice.Value(), NodeName(choice.Value())
	switch {
	case filepath.IsAbs(path):
	case !validName(name):
		// The value is not quoted: it could be a misplaced token.
		return settingsFile{}, choice.Errorf("it is not a node's name\nSee 'clarkcant node list', or give an address with --url")
	case e.StateHome == "":
		return settingsFile{}, choice.Errorf("%v", errNoStateFolder)
	default:
		path = e.nodeFile(name)
	}
	file, err := readSettingsFile(path, nodeOptions)
	switch {
	case err != nil:
		return file, err
	case file.values == nil:
		return file, choice.Errorf("%v", e.noSuchNode(name))
	case file.values[KeyURL] == nil:
		return file, wholeFile(path).Errorf("it has no url\nRun: clarkcant node add %s URL --replace", name)
	}
	return file, nil
}

func (e Environment) noSuchNode(name string) error {
	known := strings.Join(append([]string{Unnamed}, e.NodeNames()...), ", ")
	return fmt.Errorf("there is no node named %s\nChoose from %s, or run: clarkcant node add %[1]s URL", name, known)
}

// NodeInUse returns the name that UseNode stored, or "".
func (e Environment) NodeInUse() (string, error) {
	// A state folder that cannot be used must not stop those who have no named node.
	if len(e.NodeNames()) == 0 {
		return "", nil
	}
	text, err := readText(e.inUseFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", Setting{Name: KeyNode, Origin: e.inUseFile()}.Errorf("%v\nMake it a readable file or remove it", err)
	}
	return strings.TrimSpace(string(text)), nil
}

// UseNode makes a named node, or Unnamed, the one that shell commands reach.
func (e Environment) UseNode(name string) error {
	if NodeName(name) != "" {
		if err := e.checkKnown(name); err != nil {
			return err
		}
		return private.Write(e.inUseFile(), []byte(NodeName(name)+"\n"))
	}
	if inUse, err := e.NodeInUse(); inUse == "" && err == nil {
		return nil
	}
	return os.Remove(e.inUseFile())
}

// RemoveNode deletes a node's file, with its token. If it was in use, Unnamed now is.
func (e Environment) RemoveNode(name string) error {
	if NodeName(name) == "" {
		return nameArgument.Errorf("%s is not stored, so it cannot be removed\nIt is the node that config.toml and the CLARKCANT_ variables describe", Unnamed)
	}
	if err := e.checkKnown(name); err != nil {
		return err
	}
	if inUse, _ := e.NodeInUse(); inUse == NodeName(name) {
		if err := e.UseNode(Unnamed); err != nil {
			return err
		}
	}
	return os.Remove(e.nodeFile(NodeName(name)))
}

const commandLine = "the command line"

var nameArgument = Setting{Name: KeyNode, Origin: commandLine}

func checkName(name string) error {
	if !validName(strings.ToLower(name)) {
		return nameArgument.Errorf("it is not a node's name\nWrite up to 32 letters, digits, - and _, such as vps")
	}
	return nil
}

func (e Environment) checkKnown(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if !slices.Contains(e.NodeNames(), NodeName(name)) {
		return nameArgument.Errorf("%v", e.noSuchNode(NodeName(name)))
	}
	return nil
}
