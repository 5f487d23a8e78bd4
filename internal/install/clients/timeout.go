package clients

import (
	"cmp"
	"encoding/json"
	"time"
)

// Timeout is the field of an entry that limits a tool call, in a client that is known to obey it.
type Timeout struct {
	Key  string
	Unit time.Duration
	// Usual is the limit without that field, and Most the highest that the client takes, if it has one.
	Usual, Most time.Duration
}

// Of returns the limit that a value of the field sets. The value may be missing.
func (t Timeout) Of(value json.RawMessage) time.Duration {
	var count float64
	if json.Unmarshal(value, &count) != nil || count <= 0 {
		return t.Usual
	}
	const year = 365 * 24 * time.Hour // against overflow
	return time.Duration(min(count*float64(t.Unit), float64(cmp.Or(t.Most, year))))
}
