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

var nodeChoice = Setting{Name: KeyNode, usage: "the `name` of a node from 'clarkcant node list'"}

var nodeOptions = []Setting{
	{Name: KeyURL, fallback: DefaultURL, usage: "the node's `address`, or unix:///path for a socket"},
	{Name: KeyToken, Secret: true, usage: "the node's bearer `token` (other users can see flags; prefer --token-file)"},
	{Name: KeyTokenFile, Kind: Path, usage: "a `file` that holds the token"},
	{Name: KeyDataDir, Kind: Path, fallback: "~/.clarkcant", usage: "the node's data `folder`, which holds identity.json"},
	{Name: KeyAllowHTTP, Kind: Switch, usage: "allow plain http to another host"},
	{Name: KeyCAFile, Kind: Path, usage: "a PEM `file` of further certificate authorities to trust"},
	{Name: KeyCertFile, Kind: Path, usage: "a PEM `file` with a client certificate"},
	{Name: KeyKeyFile, Kind: Path, usage: "a PEM `file` with that certificate's key"},
	{Name: KeyHeader, Kind: List, Secret: true, usage: "a further request header, as `'Name: value'` (repeatable)"},
	{Name: KeyHeaderFile, Kind: Path, usage: "a `file` of further request headers, one a line"},
	{Name: KeyProxy, Secret: true, usage: "a proxy's `address`, or none, in place of HTTPS_PROXY and HTTP_PROXY"},
	{Name: KeyProxyFile, Kind: Path, usage: "a `file` that holds a proxy's address, with any password"},
	// These have no help. People set the usual variables, which install stores under these names.
	{Name: KeySSLCertFile, Kind: Path},
	{Name: KeySSLCertDir},
}

var bridgeOptions = []Setting{
	{Name: KeyAssist, fallback: AssistAuto, usage: "help AI clients with long replies; the `mode` is auto, on or off"},
	{Name: KeyAnswerWithin, usage: "answer each tool call within this `time`, such as 45s; turns assist on"},
	{Name: KeySequential, Kind: Switch, usage: "send each request only after the one before is answered"},
	{Name: KeyReadOnly, Kind: Switch, usage: "offer only the tools that read"},
	{Name: KeyAllowTool, Kind: List, usage: "offer only this `tool` (repeatable)"},
	{Name: KeyDenyTool, Kind: List, usage: "hide this `tool` (repeatable)"},
	{Name: KeyVerbose, Kind: Switch, usage: "log a line for each message on stderr, without its contents"},
}

// Catalog holds every setting without a value, in the order of Settings.All.
var Catalog = slices.Concat([]Setting{nodeChoice}, nodeOptions, bridgeOptions)

func indexOf(settings []Setting, name string) int {
	return slices.IndexFunc(settings, func(setting Setting) bool { return setting.Name == name })
}

// IsSetting reports whether there is a setting of that name.
func IsSetting(name string) bool { return indexOf(Catalog, name) >= 0 }

// OfNode reports whether the named setting belongs to one node, as its address
// and credentials do, rather than to a session.
func OfNode(name string) bool { return name == KeyNode || indexOf(nodeOptions, name) >= 0 }

// IsCredential reports whether the named setting proves to a node or its gateway who is calling.
func IsCredential(name string) bool {
	return slices.Contains(credentials, name) || name == KeyDataDir || name == KeyCertFile
}

// AddFlags adds the flags that say where the node is and how to reach it.
func AddFlags(flags *pflag.FlagSet) { addFlags(flags, append([]Setting{nodeChoice}, nodeOptions...)) }

// AddBridgeFlags adds the flags that shape a stdio session.
func AddBridgeFlags(flags *pflag.FlagSet) { addFlags(flags, bridgeOptions) }

func addFlags(flags *pflag.FlagSet, options []Setting) {
	for _, o := range options {
		switch o.Kind {
		case Switch:
			flags.Bool(o.Name, false, o.usage)
		case List:
			flags.StringArray(o.Name, nil, o.usage)
		default:
			flags.String(o.Name, o.fallback, o.usage)
		}
		flags.Lookup(o.Name).Hidden = o.usage == ""
	}
}
