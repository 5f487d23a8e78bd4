package discovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"clarkcant/internal/sys/private"
)

// NewNode is a named node as it would be stored. Its Settings can reach it.
type NewNode struct {
	*Settings
	Path string
	// Stored is what the node's file holds now, or nil, and Values what Save writes.
	Stored, Values Values

	replaces bool
}

// PrepareNode puts the given settings, with their url, on top of those stored under name.
// Only with replace may a name move to another address, and it then keeps none of its settings.
func (e Environment) PrepareNode(name string, given Values, replace bool) (*NewNode, error) {
	path, err := e.nodeFile(nameArgument(name))
	if err != nil {
		return nil, err
	}
	node := &NewNode{Settings: &Settings{Node: NodeName(name)}, Path: path, replaces: replace}
	address, err := ParseAddress(unwrap(given.Get(KeyURL)))
	if err != nil {
		return nil, Setting{Name: KeyURL, Origin: commandLine}.Wrap(err)
	}
	if !replace {
		node.Stored, err = readSettingsFile(path, nodeOptions)
		isForAnother := node.Stored != nil && !node.Stored.isFor(address)
		if err != nil || isForAnother {
			return nil, nameArgument(name).Errorf("%s already stands for another address", node.Node).
				Fixf("Choose another name, or pass --replace, which also moves the clients that use %s", node.Node)
		}
	}
	node.Values = node.Stored.With(given).With(Values{KeyURL: {address.String()}})
	from := sources{file: node.Values, path: path, fileOrigin: commandLine, env: e, order: namedNodeOrder, notes: &node.Notes}
	return node, node.resolveNode(from)
}

// ForNode returns those of the flags that a node's file holds, cleaned, and with their secret files read.
func (v Values) ForNode(env Environment) (Values, error) {
	from, values := sources{flags: v, env: env, notes: new([]string)}, Values{}
	for _, o := range nodeOptions {
		setting, err := from.read(o, Flag)
		if err != nil {
			return nil, err
		} else if setting.Values != nil {
			values[o.Name] = setting.Values
		}
	}
	return values.withFilesRead()
}

// Save writes the node's file, for its owner only.
func (n *NewNode) Save() error {
	single, lists := map[string]string{}, Values{}
	for name, values := range n.Values {
		if name != KeyHeader {
			single[name] = n.Values.Get(name)
		} else if len(values) > 0 {
			lists[name] = values
		}
	}
	// Text always encodes. Reading it back finds what is too large or not UTF-8.
	text, _ := toml.Marshal(single)
	more, _ := toml.Marshal(lists)
	text = append(text, more...)
	if _, err := parseSettings(string(text), n.Path, nodeOptions); err != nil {
		return nameArgument(n.Node).Errorf("its settings cannot be stored").Fixf("Keep them under %d KiB, and write headers and paths in UTF-8", maxConfig>>10)
	}
	return private.Write(n.Path, text)
}

// IsOutdated reports whether Save would undo a change that was made to the node's file since n was prepared.
func (n *NewNode) IsOutdated() bool {
	now, _ := readSettingsFile(n.Path, nodeOptions)
	return !n.replaces && !now.Equal(n.Stored)
}

// ChangesAddress reports whether the name does not stand for n's address yet.
func (n *NewNode) ChangesAddress() bool {
	now, _ := readSettingsFile(n.Path, nodeOptions)
	return now == nil || !now.isFor(n.Address)
}

// NameFor returns a free name that is made from the address, such as localhost-9000.
func (e Environment) NameFor(address Address) string {
	const longestBase = 28 // which leaves room for a number
	_, place, _ := strings.Cut(address.String(), "://")
	words := strings.FieldsFunc(strings.ToLower(place), func(r rune) bool { return !strings.ContainsRune(nameLetters, r) })
	base := strings.Join(words, "-")
	base = cmp.Or(strings.Trim(base[:min(len(base), longestBase)], "-"), "node")

	taken := e.NodeNames()
	name := base
	for n := 2; !validName(name) || slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
