package discovery

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/internal/sys/private"
)

// Unnamed stands for the node that the variables and config.toml describe.
const Unnamed = "default"

const (
	nodeExtension = ".toml"
	nameLetters   = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	commandLine   = "the command line"
)

// nameArgument is the NAME of a node command.
func nameArgument(name string) Setting {
	return Setting{Name: KeyNode, Origin: commandLine, Values: []string{name}}
}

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
	if name == Unnamed || len(name) > longest || strings.HasPrefix(name, "-") {
		return false
	}
	// IsLocal refuses an empty name, and Windows' device names.
	return filepath.IsLocal(name) && strings.Trim(name, nameLetters) == ""
}

// NodesFolder holds the named nodes' files. It is with the state, not the config, which people copy and publish.
func (e Environment) NodesFolder() string {
	return filepath.Join(e.StateHome, "clarkcant", "named-nodes")
}

func (e Environment) namedFile(name string) string {
	return filepath.Join(e.NodesFolder(), name+nodeExtension)
}

func (e Environment) inUseFile() string { return filepath.Join(e.NodesFolder(), "in-use") }

// nodeFile returns the path of the file that choice stands for, which may not exist.
func (e Environment) nodeFile(choice Setting) (string, error) {
	switch name := NodeName(choice.Value()); {
	case filepath.IsAbs(choice.Value()):
		return choice.Value(), nil
	case name == "":
		return "", choice.Errorf("%s is the node that config.toml and the CLARKCANT_ variables describe, so it is not stored", Unnamed).Fixf("Choose another name")
	case !validName(name):
		// The value is not quoted: it could be a misplaced token.
		return "", choice.Errorf("it is not a node's name").Fixf("A name has up to 32 letters, digits, - and _; 'clarkcant node list' shows yours. An address goes with --url")
	case e.StateHome == "":
		return "", choice.Errorf("there is no folder for named nodes").Fixf("Set HOME, or XDG_STATE_HOME")
	default:
		return e.namedFile(name), nil
	}
}

// NodeArgument returns the value of --node with which a program that runs in reader finds one of e's nodes.
func (e Environment) NodeArgument(value string, reader Environment) string {
	switch {
	case filepath.IsAbs(value):
		return value
	case reader.StateHome != e.StateHome:
		return e.namedFile(NodeName(value))
	}
	return NodeName(value)
}

// NodeNames lists the named nodes, in order.
func (e Environment) NodeNames() []string {
	if e.StateHome == "" {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(e.NodesFolder())
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), nodeExtension); ok && validName(name) {
			names = append(names, name)
		}
	}
	return names
}

// readNode reads the file of the node that choice names.
func (e Environment) readNode(choice Setting) (values Values, path string, err error) {
	path, err = e.nodeFile(choice)
	if err != nil {
		return nil, "", err
	}
	values, err = readSettingsFile(path, nodeOptions)
	switch {
	case err != nil:
		return nil, path, err
	case values == nil:
		return nil, path, e.noSuchNode(choice)
	case values[KeyURL] == nil:
		return nil, path, wholeFile(path).Errorf("it has no url").Fixf("Run: clarkcant node add %s URL --replace", NodeName(choice.Value()))
	}
	return values, path, nil
}

func (e Environment) noSuchNode(choice Setting) error {
	name, known := NodeName(choice.Value()), strings.Join(append([]string{Unnamed}, e.NodeNames()...), ", ")
	return choice.Errorf("there is no node named %s", name).Fixf("Choose from %s, or run: clarkcant node add %s URL", known, name)
}

// storedFile returns the file of a node in the list, even one that cannot be read.
func (e Environment) storedFile(name string) (string, error) {
	choice := nameArgument(name)
	path, err := e.nodeFile(choice)
	if err == nil && !slices.Contains(e.NodeNames(), strings.ToLower(name)) {
		err = e.noSuchNode(choice)
	}
	return path, err
}

// CheckStored refuses a name that is not in the list.
func (e Environment) CheckStored(name string) error {
	_, err := e.storedFile(name)
	return err
}

// NodeInUse returns the name that UseNode stored, or "".
func (e Environment) NodeInUse() (string, error) {
	// A state folder that cannot be used must not stop those who have no named node.
	if len(e.NodeNames()) == 0 {
		return "", nil
	}
	text, err := readText(e.inUseFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", Setting{Name: KeyNode, Origin: e.inUseFile()}.Wrap(err).Fixf("Make it a readable file or remove it")
	}
	return strings.TrimSpace(text), nil
}

// UseNode makes a named node, or Unnamed, the one that shell commands reach.
func (e Environment) UseNode(name string) error {
	if NodeName(name) != "" {
		if _, err := e.storedFile(name); err != nil {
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
	path, err := e.storedFile(name)
	if inUse, _ := e.NodeInUse(); err == nil && inUse == NodeName(name) {
		err = e.UseNode(Unnamed)
	}
	if err != nil {
		return err
	}
	return os.Remove(path)
}
