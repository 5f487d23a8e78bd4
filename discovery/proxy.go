package discovery

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// noProxy is the value of the proxy setting that asks for a direct connection.
const noProxy = "none"

var proxySchemes = []string{"http", "https", "socks5", "socks5h"}

// resolveProxy returns the proxy on the way to the node, or nil.
func (s *Settings) resolveProxy(env Environment) (*url.URL, error) {
	if s.Address.Local {
		return nil, nil
	}
	if s.inForce(KeyProxy).Values == nil {
		s.inheritProxy(env)
	}
	setting := s.inForce(KeyProxy)
	values, err := valuesOf(setting)
	if err != nil || values == nil || strings.EqualFold(values[0], noProxy) {
		return nil, err
	}
	text := values[0]
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	// The parser's own words could quote the password.
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || !slices.Contains(proxySchemes, proxy.Scheme) {
		return nil, setting.Errorf("it is not a proxy's address").Fixf("Write it like http://user:password@proxy.example.com:3128, with %%23 for a # in the password; https:// and socks5:// work too")
	}
	return proxy, nil
}

// inheritProxy takes the proxy from the usual variables, unless NO_PROXY names the node.
func (s *Settings) inheritProxy(env Environment) {
	variable, value := eitherCase(env, strings.ToUpper(s.Address.URL.Scheme)+"_PROXY")
	if value == "" {
		return
	}
	// The library would skip a malformed address and connect directly, so it is asked only about NO_PROXY.
	_, exceptions := eitherCase(env, "NO_PROXY")
	rules := httpproxy.Config{HTTPProxy: "proxy", HTTPSProxy: "proxy", NoProxy: exceptions}
	if proxy, _ := rules.ProxyFunc()(s.Address.URL); proxy != nil {
		s.inherit(KeyProxy, variable, value)
	}
}

func eitherCase(env Environment, upper string) (variable, value string) {
	for _, variable := range []string{upper, strings.ToLower(upper)} {
		if value := unwrap(env.Getenv(variable)); value != "" && !isPlaceholder(value) {
			return variable, value
		}
	}
	return "", ""
}
