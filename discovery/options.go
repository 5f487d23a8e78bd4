package discovery

import (
	"slices"

	"github.com/spf13/pflag"
)

// The settings' names, as flags and as keys of config.toml.
const (
	KeyNode        = "node"
	KeyURL         = "url"
	KeyToken       = "token"
	KeyTokenFile   = "token-file"
	KeyDataDir     = "data-dir"
	KeyAllowHTTP   = "allow-http"
	KeyCAFile      = "ca-file"
	KeyCertFile    = "cert-file"
	KeyKeyFile     = "key-file"
	KeyHeader      = "header"
	KeyHeaderFile  = "header-file"
	KeyProxy       = "proxy"
	KeyProxyFile   = "proxy-file"
	KeySSLCertFile = "ssl-cert-file"
	KeySSLCertDir  = "ssl-cert-dir"

	KeyAssist       = "assist"
	KeyAnswerWithin = "answer-within"
	KeySequential   = "sequential"
	KeyReadOnly     = "read-only"
	KeyAllowTool    = "allow-tool"
	KeyDenyTool     = "deny-tool"
	KeyVerbose      = "verbose"
)

// DefaultURL is where a node listens unless it was told otherwise.
const DefaultURL = "http://127.0.0.1:8765"

// Kind is the shape of a setting's value.
type Kind int

// The kinds of setting.
const (
	Text   Kind = iota
	Path        // made absolute
	Switch      // "true" or "false"
	List        // repeatable
)

type option struct {
	name     string
	kind     Kind
	fallback string
	secret   bool
	hidden   bool // older entries have it; people and install set the usual variable
	usage    string
}

var choiceOptions = []option{
	{name: KeyNode, usage: "the `name` of a node from 'clarkcant node list'"},
}

var nodeOptions = []option{
	{name: KeyURL, fallback: DefaultURL, usage: "the node's `address`, or unix:///path for a socket"},
	{name: KeyToken, secret: true, usage: "the node's bearer `token` (other users can see flags; prefer --token-file)"},
	{name: KeyTokenFile, kind: Path, usage: "a `file` that holds the token"},
	{name: KeyDataDir, kind: Path, fallback: "~/.clarkcant", usage: "the node's data `folder`, which holds identity.json"},
	{name: KeyAllowHTTP, kind: Switch, usage: "allow plain http to another host"},
	{name: KeyCAFile, kind: Path, usage: "a PEM `file` of further certificate authorities to trust"},
	{name: KeyCertFile, kind: Path, usage: "a PEM `file` with a client certificate"},
	{name: KeyKeyFile, kind: Path, usage: "a PEM `file` with that certificate's key"},
	{name: KeyHeader, kind: List, secret: true, usage: "a further request header, as `'Name: value'` (repeatable)"},
	{name: KeyHeaderFile, kind: Path, usage: "a `file` of further request headers, one a line"},
	{name: KeyProxy, secret: true, usage: "a proxy's `address`, or none, in place of HTTPS_PROXY and HTTP_PROXY"},
	{name: KeyProxyFile, kind: Path, usage: "a `file` that holds a proxy's address, with any password"},
	{name: KeySSLCertFile, kind: Path, hidden: true},
	{name: KeySSLCertDir, hidden: true},
}

var bridgeOptions = []option{
	{name: KeyAssist, fallback: AssistAuto, usage: "help AI clients with long replies; the `mode` is auto, on or off"},
	{name: KeyAnswerWithin, usage: "answer each tool call within this `time`, such as 45s; turns assist on"},
	{name: KeySequential, kind: Switch, usage: "send each request only after the one before is answered"},
	{name: KeyReadOnly, kind: Switch, usage: "offer only the tools that read"},
	{name: KeyAllowTool, kind: List, usage: "offer only this `tool` (repeatable)"},
	{name: KeyDenyTool, kind: List, usage: "hide this `tool` (repeatable)"},
	{name: KeyVerbose, kind: Switch, usage: "log a line for each message on stderr, without its contents"},
}

var allOptions = slices.Concat(choiceOptions, nodeOptions, bridgeOptions)

// Catalog returns every setting without a value, in the order of Settings.All.
func Catalog() []Setting {
	var all []Setting
	for _, o := range allOptions {
		all = append(all, o.unset())
	}
	return all
}

func (o option) unset() Setting {
	return Setting{Name: o.name, Kind: o.kind, Secret: o.secret, Origin: "the default"}
}

// IsSetting reports whether there is a setting of that name.
func IsSetting(name string) bool {
	return slices.ContainsFunc(allOptions, func(o option) bool { return o.name == name })
}

// OfNode reports whether the named setting belongs to one node, as its address
// and credentials do, rather than to a session.
func OfNode(name string) bool {
	return name == KeyNode || slices.ContainsFunc(nodeOptions, func(o option) bool { return o.name == name })
}

// AddFlags adds the flags that say where the node is and how to reach it.
func AddFlags(flags *pflag.FlagSet) { addFlags(flags, slices.Concat(choiceOptions, nodeOptions)) }

// AddBridgeFlags adds the flags that shape a stdio session.
func AddBridgeFlags(flags *pflag.FlagSet) { addFlags(flags, bridgeOptions) }

func addFlags(flags *pflag.FlagSet, options []option) {
	for _, o := range options {
		switch o.kind {
		case Switch:
			flags.Bool(o.name, false, o.usage)
		case List:
			flags.StringArray(o.name, nil, o.usage)
		default:
			flags.String(o.name, o.fallback, o.usage)
		}
		flags.Lookup(o.name).Hidden = o.hidden
	}
}
