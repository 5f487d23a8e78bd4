// Package discovery finds the node and its token. Each setting comes from a
// flag, else a CLARKCANT_ variable, else config.toml, else its default, and
// remembers which. A named node has a file of its own in place of the variables
// and config.toml. Nothing here opens a connection.
package discovery

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/sys/timespan"

	"github.com/spf13/pflag"
)

// The values of the assist setting.
const (
	AssistAuto = "auto"
	AssistOn   = "on"
	AssistOff  = "off"
)

// Settings is everything needed to reach a node, checked and ready to use.
type Settings struct {
	// All holds every setting, unset ones included, in the order of the manual.
	All []Setting
	// Notes are things that were ignored, which the user should hear about.
	Notes []string

	// Node is the name of a named node, or "" for the unnamed one.
	Node    string
	Address Address
	Token   *Token
	Header  http.Header
	TLS     *tls.Config
	// ProxyURL is nil for a direct connection. It may hold a password.
	ProxyURL *url.URL

	Assist       string
	AnswerWithin time.Duration // zero when unset
}

// Get returns the named setting.
func (s *Settings) Get(name string) Setting { return s.All[indexOf(s.All, name)] }

// inForce returns the named setting, or the one that names its file if a higher source set that.
func (s *Settings) inForce(name string) Setting {
	if file := s.Get(name + "-file"); file.Source > s.Get(name).Source {
		return file
	}
	return s.Get(name)
}

// TokenSetting returns token or token-file, whichever counts.
func (s *Settings) TokenSetting() Setting { return s.inForce(KeyToken) }

// Resolve reads and checks every setting. A setting that cannot work gives an
// *Error. A missing token is not one: Token reports it when asked.
//
// It ignores "node use", which must not move a client's entry to another node.
func Resolve(flags *pflag.FlagSet, env Environment) (*Settings, error) {
	return FlagValues(flags).Resolve(env)
}

// Resolve takes the values as flags.
func (v Values) Resolve(env Environment) (*Settings, error) { return resolveAll(v, env, "") }

// ResolveInShell is Resolve for a command that a person runs: it follows "node use".
func ResolveInShell(flags *pflag.FlagSet, env Environment) (*Settings, error) {
	inUse, err := env.NodeInUse()
	if err != nil {
		return nil, err
	}
	return resolveAll(FlagValues(flags), env, inUse)
}

// ResolveBridge is Resolve for the bridge's own settings alone. The result reaches no node.
func (v Values) ResolveBridge(env Environment) (*Settings, error) {
	s := &Settings{}
	from, err := readSources(v, env, &s.Notes)
	if err != nil {
		return nil, err
	}
	return s, s.resolveBridge(from)
}

// ResolveAddress returns only the node's address, and reads none of the files that settings name.
func (v Values) ResolveAddress(env Environment) (string, error) {
	s := &Settings{}
	from, err := readSources(v, env, &s.Notes)
	if err != nil {
		return "", err
	}
	nodeFrom, err := s.resolveChoice(from, "")
	if err != nil {
		return "", err
	}
	address, err := nodeFrom.address()
	if err != nil {
		return "", err
	}
	return address.String(), nil
}

// resolveChoice settles which node is meant, and returns the sources of its settings.
func (s *Settings) resolveChoice(from sources, inUse string) (sources, error) {
	choice, err := from.chooseNode(inUse)
	if err != nil {
		return from, err
	}
	s.All = []Setting{choice}
	s.Node = NodeName(choice.Value())
	if s.Node == "" {
		return from, nil
	}
	from.order = namedNodeOrder
	from.file, from.path, err = from.env.readNode(choice)
	from.fileOrigin = from.path
	return from, err
}

func resolveAll(flags Values, env Environment, inUse string) (*Settings, error) {
	s := &Settings{}
	from, err := readSources(flags, env, &s.Notes)
	if err != nil {
		return nil, err
	}
	nodeFrom, err := s.resolveChoice(from, inUse)
	if err != nil {
		return nil, err
	}
	if err := s.resolveNode(nodeFrom); err != nil {
		return nil, err
	}
	s.withholdConfigToken(from)
	if err := s.resolveBridge(from); err != nil {
		return nil, err
	}
	return s, nil
}

// resolveNode works out the address and all that is needed to connect to it.
func (s *Settings) resolveNode(from sources) (err error) {
	s.Address, err = from.address()
	if err != nil {
		return err
	}
	if err := s.readNodeOptions(from); err != nil {
		return err
	}
	if s.Address.isExposed() && !s.Get(KeyAllowHTTP).On() {
		return s.Get(KeyURL).Errorf("plain http to %s would show the token to the network", s.Address.URL.Host).
			Fixf("Use https, or 127.0.0.1 for a node on this machine, or pass --allow-http on a network that you trust")
	}
	s.Token, err = s.resolveToken(from)
	if err != nil {
		return err
	}
	s.Header, err = s.resolveHeaders()
	if err != nil {
		return err
	}
	s.ProxyURL, err = s.resolveProxy(from.env)
	if err != nil {
		return err
	}
	s.TLS, err = s.resolveTLS(from.env)
	return err
}

// readNodeOptions reads each of the node's settings. A credential counts only from a source that is meant for the address.
func (s *Settings) readNodeOptions(all sources) error {
	meant := all.meantFor(s.Address)
	for _, o := range nodeOptions {
		from := all
		if slices.Contains(credentials, o.Name) {
			from = meant
		}
		lookUp := from.highest
		if s.Node != "" { // flags add to its own headers
			lookUp = from.every
		}
		setting, err := lookUp(o)
		if err != nil {
			return err
		}
		s.All = append(s.All, setting)
	}
	return nil
}

func (s *Settings) resolveBridge(from sources) error {
	for _, o := range bridgeOptions {
		lookUp := from.highest
		if o.Name == KeyReadOnly || o.Name == KeyAllowTool || o.Name == KeyDenyTool {
			lookUp = from.narrowest
		}
		setting, err := lookUp(o)
		if err != nil {
			return err
		}
		s.All = append(s.All, setting)
	}
	return s.resolveAssist()
}

// inherit gives a setting the value of a variable that other programs read too.
func (s *Settings) inherit(name, variable, value string) {
	setting := &s.All[indexOf(s.All, name)]
	setting.Values = []string{value}
	setting.Source = Machine
	setting.Origin = variable
}

func (s sources) address() (Address, error) {
	setting, err := s.highest(nodeOptions[indexOf(nodeOptions, KeyURL)])
	if err != nil {
		return Address{}, err
	}
	address, err := ParseAddress(setting.Value())
	if err != nil {
		return address, setting.Wrap(err)
	}
	return address, nil
}

func (s *Settings) resolveAssist() error {
	assist, within := s.Get(KeyAssist), s.Get(KeyAnswerWithin)
	s.Assist = strings.ToLower(assist.Value())
	if !slices.Contains([]string{AssistAuto, AssistOn, AssistOff}, s.Assist) {
		return assist.Errorf("%q is not a mode", assist.Value()).Fixf("Write auto, on or off")
	}
	if within.Value() == "" {
		return nil
	}
	limit, err := timespan.Parse(within.Value())
	switch {
	case err != nil || limit <= 0:
		return within.Errorf("%q is not a length of time", within.Value()).Fixf("Write one above zero, such as 45s or 2m")
	case s.Assist == AssistOff && assist.Source == within.Source:
		return within.Errorf("it needs assist, which is set to off").Fixf("Remove one of the two")
	case s.Assist != AssistOff || within.Source > assist.Source:
		s.Assist = AssistOn
		s.AnswerWithin = limit
	}
	return nil
}
