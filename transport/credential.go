package transport

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"clarkcant/internal/wire/rawjson"
)

// credential is a token, the headers that carry it, and every secret sent so far.
type credential struct {
	token   string
	header  http.Header
	secrets []secret // longest first, so that one inside another leaves no remainder
}

// secret is a value that is never shown in an error.
type secret struct {
	text []byte
	// hiddenInData marks one that looks like a credential, which is hidden in results too.
	// Hiding a header such as "X-Team: conversation" there would corrupt them.
	hiddenInData bool
}

func looksLikeCredential(header, value string) bool {
	const tooLongForAWord = 24
	header = strings.ToLower(header)
	return len(value) >= tooLongForAWord || slices.ContainsFunc(
		[]string{"auth", "cookie", "credential", "jwt", "key", "pass", "secret", "sig", "token"},
		func(word string) bool { return strings.Contains(header, word) })
}

func (c *Client) credentialFor(token string) *credential {
	previous := c.credential.Load()
	if previous != nil && previous.token == token {
		return previous
	}
	next := &credential{token: token, header: http.Header{"User-Agent": {c.UserAgent}}}
	if previous != nil {
		next.secrets = slices.Clone(previous.secrets)
	}
	for name, values := range c.Header {
		next.header[name] = values
		for _, value := range values {
			next.addSecret(value, looksLikeCredential(name, value))
		}
	}
	for _, password := range c.proxyPasswords() {
		next.addSecret(password, true)
	}
	if token != "" {
		next.header["Authorization"] = []string{"Bearer " + token}
		next.addSecret(token, true)
	}
	slices.SortFunc(next.secrets, func(a, b secret) int { return len(b.text) - len(a.text) })
	c.credential.Store(next)
	return next
}

// addSecret covers the value as it is and as a JSON string spells it.
func (c *credential) addSecret(value string, hiddenInData bool) {
	quoted := rawjson.Quote(value)
	for _, spelling := range [][]byte{[]byte(value), quoted[1 : len(quoted)-1]} {
		isSame := func(known secret) bool {
			return known.hiddenInData == hiddenInData && bytes.Equal(known.text, spelling)
		}
		if !slices.ContainsFunc(c.secrets, isSame) {
			c.secrets = append(c.secrets, secret{spelling, hiddenInData})
		}
	}
}

// scrub replaces the chosen secrets in data. It copies only if it finds one.
func (c *Client) scrub(data []byte, chosen func(secret) bool) []byte {
	if current := c.credential.Load(); current != nil {
		for _, s := range current.secrets {
			if chosen(s) && bytes.Contains(data, s.text) {
				data = bytes.ReplaceAll(data, s.text, []byte("[redacted]"))
			}
		}
	}
	return data
}

// Redact removes the token, header values and the proxy's password from an error's text. One as short as "1" would garble it.
func (c *Client) Redact(text string) string {
	return string(c.scrub([]byte(text), func(s secret) bool { return len(s.text) >= 3 }))
}

// shortestInData keeps a secret from matching ordinary words or JSON's own keys.
const shortestInData = 12

// RedactData removes the token and other credentials from data that the node sent.
func (c *Client) RedactData(data []byte) []byte {
	return c.scrub(data, func(s secret) bool { return s.hiddenInData && len(s.text) >= shortestInData })
}

// RedactText is RedactData for a string.
func (c *Client) RedactText(text string) string { return string(c.RedactData([]byte(text))) }

// quote makes another program's words fit inside one of our errors.
func (c *Client) quote(words string) string {
	const most = 300
	words = strings.Join(strings.Fields(c.Redact(words)), " ")
	if len(words) > most {
		words = strings.ToValidUTF8(words[:most], "") + "..."
	}
	return strings.TrimSuffix(words, ".")
}
