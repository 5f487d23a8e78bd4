package rpc

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
)

// Cancellation is the cause of a context that notifications/cancelled ended.
type Cancellation struct {
	ID     jsontext.Value // of the request
	Reason string
}

// CancellationOf reads a notifications/cancelled.
func CancellationOf(m *Message) *Cancellation {
	params := m.AllParams()
	return &Cancellation{ID: params.Get("requestId"), Reason: rawjson.String(params.Get("reason"))}
}

func (c *Cancellation) Error() string { return "cancelled by the client" }

// TimedOut reports whether the reason shows that the client ran out of patience.
func (c *Cancellation) TimedOut() bool {
	return c.mentions("timeout", "timed out", "time out", "time-out", "timed-out", "deadline")
}

// ByPerson reports whether the reason shows that a person cancelled. A
// time-out's reason can mention an abort too, so that is ruled out first.
func (c *Cancellation) ByPerson() bool {
	return !c.TimedOut() && !c.mentions("clos", "shut", "disconnect") && c.mentions("user", "abort", "interrupt")
}

func (c *Cancellation) mentions(words ...string) bool {
	reason := strings.ToLower(c.Reason)
	for _, word := range words {
		if strings.Contains(reason, word) {
			return true
		}
	}
	return false
}
