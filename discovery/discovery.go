// Package discovery finds the node and its token. Each setting comes from a
// flag, else a CLARKCANT_ variable, else config.toml, else its default, and
// remembers which. Nothing here writes a file or opens a connection.
package discovery

import (
	"crypto/tls"
	"net/http"
	"slices"
	"strings"
	"time"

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

	Address Address
	Token   *Token
	Header  http.Header
	TLS     *tls.Config

	Assist       string
	AnswerWithin time.Duration // zero when unset

	// awayFromFile is true when the address is not the config file's.
	awayFromFile bool
}

// Get returns the named setting.
func (s *Settings) Get(name string) Setting {
	return s.All[slices.IndexFunc(s.All, func(setting Setting) bool { return setting.Name == name })]
}

// Resolve reads and checks every setting. A setting that cannot work gives an
// *Error. A missing token is not one: Token reports it when asked.
func Resolve(flags *pflag.FlagSet, env Environment) (*Settings, error) {
	options := slices.Concat(nodeOptions, bridgeOptions)
	file, err := readConfig(env.ConfigFile(), options)
	if err != nil {
		return nil, err
	}
	from := sources{flags: flags, env: env, file: file}
	s := &Settings{All: make([]Setting, len(options))}
	for i, o := range options {
		if s.All[i], err = from.lookUp(o, Flag); err != nil {
			return nil, err
		}
	}
	s.Notes = from.notes

	if s.Address, err = s.resolveAddress(); err != nil {
		return nil, err
	}
	fileURL, _ := from.lookUp(option{name: KeyURL, fallback: DefaultURL}, File)
	fileAddress, err := ParseAddress(fileURL.Value())
	s.awayFromFile = err != nil || fileAddress.String() != s.Address.String()

	if s.Token, err = s.resolveToken(env); err != nil {
		return nil, err
	}
	if s.Header, err = s.resolveHeaders(); err != nil {
		return nil, err
	}
	if s.TLS, err = s.resolveTLS(); err != nil {
		return nil, err
	}
	if err := s.resolveAssist(); err != nil {
		return nil, err
	}
	return s, nil
}

// withheld reports whether a credential is the config file's while the address is not.
func (s *Settings) withheld(credential Setting) bool {
	return credential.Source == File && s.awayFromFile
}

func (s *Settings) resolveAddress() (Address, error) {
	setting := s.Get(KeyURL)
	address, err := ParseAddress(setting.Value())
	if err != nil {
		return address, setting.Errorf("%v", err)
	}
	if address.URL.Scheme == "http" && !address.Local && !s.Get(KeyAllowHTTP).On() {
		return address, setting.Errorf("plain http to %s would show the token to the network; use https, or 127.0.0.1 for a node on this machine, or pass --allow-http on a network that you trust", address.URL.Host)
	}
	return address, nil
}

func (s *Settings) resolveAssist() error {
	assist, within := s.Get(KeyAssist), s.Get(KeyAnswerWithin)
	s.Assist = strings.ToLower(assist.Value())
	if s.Assist != AssistAuto && s.Assist != AssistOn && s.Assist != AssistOff {
		return assist.Errorf("%q is not a mode; write auto, on or off", assist.Value())
	}
	if within.Value() == "" {
		return nil
	}
	limit, err := time.ParseDuration(strings.ReplaceAll(within.Value(), " ", ""))
	switch {
	case err != nil || limit <= 0:
		return within.Errorf("%q is not a length of time; write one with its unit, such as 45s or 2m", within.Value())
	case s.Assist == AssistOff && assist.Source == within.Source:
		return within.Errorf("it needs assist, which is set to off; remove one of the two")
	case s.Assist != AssistOff || within.Source > assist.Source:
		s.Assist, s.AnswerWithin = AssistOn, limit
	}
	return nil
}
