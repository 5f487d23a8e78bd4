package transport

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"clarkcant/internal/rpc"
)

// credential is a token, the headers that carry it, and every secret sent so far.
type credential struct {
	token   string
	header  http.Header
	secrets [][]byte // longest first, so that one inside another leaves no remainder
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
			next.addSecret(value)
		}
	}
	if token != "" {
		next.header["Authorization"] = []string{"Bearer " + token}
		next.addSecret(token)
	}
	slices.SortFunc(next.secrets, func(a, b []byte) int { return len(b) - len(a) })
	c.credential.Store(next)
	return next
}

// addSecret covers the secret as it is and as a JSON string spells it.
func (c *credential) addSecret(secret string) {
	quoted := rpc.Quote(secret)
	for _, spelling := range [][]byte{[]byte(secret), quoted[1 : len(quoted)-1]} {
		if !slices.ContainsFunc(c.secrets, func(known []byte) bool { return bytes.Equal(known, spelling) }) {
			c.secrets = append(c.secrets, spelling)
		}
	}
}

const (
	redacted = "[redacted]"
	// A value shorter than this would match ordinary words in a relayed answer.
	shortestRelayedSecret = 12
	// A value shorter than this, such as "1", would garble any message.
	shortestSecret = 3
)

// scrub removes the secrets of at least that length from data. It copies only if it finds one.
func (c *Client) scrub(data []byte, shortest int) []byte {
	current := c.credential.Load()
	if current == nil {
		return data
	}
	for _, secret := range current.secrets {
		if len(secret) >= shortest && bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(redacted))
		}
	}
	return data
}

// Redact removes the token and header values from an error's text.
func (c *Client) Redact(text string) string {
	return string(c.scrub([]byte(text), shortestSecret))
}

// RedactData removes the token and header values from data that the node sent.
// It leaves short values, which could be ordinary words.
func (c *Client) RedactData(data []byte) []byte { return c.scrub(data, shortestRelayedSecret) }

// quote makes another program's words fit inside one of our errors.
func (c *Client) quote(words string) string {
	const most = 300
	words = strings.Join(strings.Fields(c.Redact(words)), " ")
	if len(words) > most {
		words = strings.ToValidUTF8(words[:most], "") + "..."
	}
	return strings.TrimSuffix(words, ".")
}

// headerSet is a request's own headers, and remembers them joined with the current credential's.
type headerSet struct {
	own    http.Header
	joined atomic.Pointer[joinedHeader]
}

type joinedHeader struct {
	credential *credential
	header     http.Header
}

func (h *headerSet) with(credential *credential) http.Header {
	if joined := h.joined.Load(); joined != nil && joined.credential == credential {
		return joined.header
	}
	header := maps.Clone(credential.header)
	maps.Copy(header, h.own)
	h.joined.Store(&joinedHeader{credential, header})
	return header
}
