package timespan

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30": 30 * time.Second, " 0.5 ": 500 * time.Millisecond, "250ms": 250 * time.Millisecond, "1H 30M": 90 * time.Minute,
		"45 s": 45 * time.Second, "3 days": 72 * time.Hour, "1w": 168 * time.Hour, "0": 0,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-5", "soon", "5 parsecs", "1h30", "1e3", "NaN", "1,5s"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
