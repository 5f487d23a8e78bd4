package discovery

import (
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"clarkcant/internal/sys/private"
)

// NewNode is a named node that is not stored yet. Its Settings can reach it.
type NewNode struct {
	*Settings
	// Updates is true when the name already stands for this address. What the flags leave out is kept.
	Updates bool
}

// PrepareNode checks the name, the address and the flags of a node to add. It
// takes nothing from config.toml or the CLARKCANT_ variables. Only with replace
// may a name move to another address, and it then keeps none of its settings.
func PrepareNode(name, url string, replace bool, flags *pflag.FlagSet, env Environment) (*NewNode, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	if name = NodeName(name); name == "" {
		return nil, nameArgument.Errorf("%s stands for the node that config.toml describes\nChoose another name", Unnamed)
	}
	if env.StateHome == "" {
		return nil, errNoStateFolder
	}
	address, err := ParseAddress(unwrap(url))
	if err != nil {
		return nil, Setting{Name: KeyURL, Origin: commandLine}.Errorf("%v", err)
	}

	node := &NewNode{Settings: &Settings{Node: name}}
	file := settingsFile{path: env.nodeFile(name), origin: commandLine, values: map[string][]string{}}
	if !replace && slices.Contains(env.NodeNames(), name) {
		old, err := readSettingsFile(file.path, nodeOptions)
		if err != nil || !old.isFor(address) {
			return nil, nameArgument.Errorf("%s already stands for another address\nChoose another name, or pass --replace, which also moves the clients that use %[1]s", name)
		}
		node.Updates, file.values = true, old.values
	}
	file.values[KeyURL] = []string{address.String()}
	return node, node.resolveNode(sources{flags: flags, env: env, file: file, order: namedNodeOrder, notes: &node.Notes})
}

// TokenGiven reports whether a flag says where the token is.
func (n *NewNode) TokenGiven() bool {
	return max(n.Get(KeyToken).Source, n.Get(KeyTokenFile).Source, n.Get(KeyDataDir).Source) == Flag
}

// Save writes the node's file, for its owner only. Secrets are copied into it,
// except the token in a data folder, which follows that folder's identity.json.
func (n *NewNode) Save() error {
	values := map[string]string{}
	for _, name := range []string{KeyURL, KeyAllowHTTP, KeyCAFile, KeyCertFile, KeyKeyFile, KeyProxy, KeySSLCertFile, KeySSLCertDir} {
		if setting := n.Get(name); setting.Source > Machine {
			values[name] = setting.Value()
		}
	}
	if n.Get(KeyProxyFile).Value() != "" {
		if values[KeyProxy] = noProxy; n.ProxyURL != nil {
			values[KeyProxy] = n.ProxyURL.String()
		}
	}
	if n.Token.FromIdentity() {
		values[KeyDataDir] = n.Get(KeyDataDir).Value()
	} else if token, err := n.Token.Get(""); err == nil {
		values[KeyToken] = token
	} else {
		return err
	}
	var headers struct {
		Lines []string `toml:"header,omitempty"`
	}
	for _, name := range slices.Sorted(maps.Keys(n.Header)) {
		for _, value := range n.Header[name] {
			headers.Lines = append(headers.Lines, name+": "+value)
		}
	}

	// Text always encodes. Reading it back finds what is too large or not UTF-8.
	text, _ := toml.Marshal(values)
	more, _ := toml.Marshal(headers)
	text = append(text, more...)
	if _, err := parseSettings(text, n.file.path, nodeOptions); err != nil {
		return nameArgument.Errorf("its settings cannot be stored\nKeep them under %d KiB, and write headers and paths in UTF-8", maxConfig>>10)
	}
	return private.Write(n.file.path, text)
}
