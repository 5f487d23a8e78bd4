package transport

import (
	"net/http"
	"time"
)

// clockReading is a response's Date header, and when it first arrived.
type clockReading struct {
	date string
	at   time.Time
}

func (c *Client) noteClock(response *http.Response) {
	date := first(response.Header["Date"])
	if last := c.clock.Load(); last == nil || last.date != date {
		c.clock.Store(&clockReading{date, time.Now()})
	}
}

// Now returns the time by the node's clock, which its stamps and expiries go by.
// A server, or a virtual machine after sleep, can be far from ours.
func (c *Client) Now() time.Time {
	const tolerated = 5 * time.Second // the header has whole seconds, and is late by the time that it arrives
	last := c.clock.Load()
	if last == nil {
		return time.Now()
	}
	theirs, err := http.ParseTime(last.date)
	if err != nil || theirs.Sub(last.at).Abs() <= tolerated {
		return time.Now()
	}
	return theirs.Add(time.Since(last.at))
}
