package discovery

import (
	"maps"
	"net/http"
	"slices"
)

// Connection is all that it takes to reach one node: its address, token, headers, certificates
// and proxy. It depends on no other settings, so it means the same wherever it is stored.
type Connection struct {
	Token string
	// Follows holds the settings, such as token-file and data-dir, whose files are read each
	// time that the connection is used. Without one, the value that it gave is kept.
	Follows Values

	// route holds the other settings, with the values that are in force.
	route Values
}

// secretFiles are the settings that name a file in place of a value.
var secretFiles = []string{KeyTokenFile, KeyHeaderFile, KeyProxyFile}

// Connection returns the settings' connection. It does not follow a secret file that config.toml
// or a node's file names, because that file may later hold another node's secret.
func (s *Settings) Connection() Connection {
	c := Connection{Token: s.Token.Value(), Follows: Values{}, route: s.route()}
	for name, path := range s.filesInForce() {
		if name == KeyDataDir || s.Get(name).Source != File {
			c.Follows.Set(name, path)
		}
	}
	return c
}

// route leaves out the settings that make no difference for this address.
func (s *Settings) route() Values {
	route := Values{KeyURL: {s.Address.String()}}
	if lines := headerLines(s.Header); lines != nil {
		route[KeyHeader] = lines
	}
	if s.Address.isExposed() {
		route.Set(KeyAllowHTTP, "true")
	}
	if s.ProxyURL != nil {
		route.Set(KeyProxy, s.ProxyURL.String())
	} else if s.hasProxySetting() {
		route.Set(KeyProxy, noProxy)
	}
	if s.usesTLS() {
		for _, name := range []string{KeyCAFile, KeyCertFile, KeyKeyFile, KeySSLCertFile, KeySSLCertDir} {
			route.Set(name, s.Get(name).Value())
		}
	}
	return route
}

func (s *Settings) hasProxySetting() bool {
	return !s.Address.Local && s.inForce(KeyProxy).Values != nil
}

// filesInForce returns, by setting, the paths from which the token, the headers and the proxy are read.
func (s *Settings) filesInForce() map[string]string {
	paths := map[string]string{}
	if s.Token.FromIdentity() {
		paths[KeyDataDir] = s.Token.DataDir()
	} else if s.Token.File != "" {
		paths[KeyTokenFile] = s.Token.File
	}
	if path := s.Get(KeyHeaderFile).Value(); path != "" {
		paths[KeyHeaderFile] = path
	}
	if proxy := s.inForce(KeyProxy); s.hasProxySetting() && proxy.Name == KeyProxyFile {
		paths[KeyProxyFile] = proxy.Value()
	}
	return paths
}

// Holds reports whether the settings give exactly that connection, and read each file that it follows.
func (s *Settings) Holds(c Connection) bool {
	paths := s.filesInForce()
	for name := range c.Follows {
		if paths[name] != c.Follows.Get(name) {
			return false
		}
	}
	return s.Token.Value() == c.Token && s.route().Equal(c.route)
}

// NeedsOnlyTokenOf reports whether the settings would hold c with c's token in place of their own.
// It is false if either of the two reads its token from a file.
func (s *Settings) NeedsOnlyTokenOf(c Connection) bool {
	if s.Token.File != "" || c.FollowsToken() {
		return false
	}
	c.Token = s.Token.Value()
	return s.Holds(c)
}

// FollowsToken reports whether the token is read from a file.
func (c Connection) FollowsToken() bool {
	return c.Follows[KeyTokenFile] != nil || c.Follows[KeyDataDir] != nil
}

// StopFollowing keeps the values of the chosen secret files, in place of their paths.
func (c Connection) StopFollowing(chosen func(path string) bool) {
	for _, name := range secretFiles {
		if path := c.Follows.Get(name); path != "" && chosen(path) {
			delete(c.Follows, name)
		}
	}
}

// Values returns the connection as a node's file holds it.
func (c Connection) Values() (Values, error) {
	values := maps.Clone(c.route)
	maps.Copy(values, c.Follows)
	if !c.FollowsToken() {
		values.Set(KeyToken, c.Token)
	}
	if c.Follows[KeyProxyFile] != nil {
		delete(values, KeyProxy)
	}
	if c.Follows[KeyHeaderFile] == nil {
		return values, nil
	}
	inFile, _, err := parseHeaders(fileSetting(KeyHeaderFile, c.Follows))
	values[KeyHeader] = without(values[KeyHeader], headerLines(inFile))
	return values, err
}

// headerLines writes each value as "Name: value", in the order of the names.
func headerLines(header http.Header) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			lines = append(lines, name+": "+value)
		}
	}
	return lines
}
