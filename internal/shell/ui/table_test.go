package ui

import (
	"strings"
	"testing"
	"time"
)

// window is a terminal with NO_COLOR set.
func window(width int) Screen {
	return Screen{Terminal: true, animate: true, window: func() int { return width }}
}

func TestTable(t *testing.T) {
	columns := []Column{{"ID", Cyan}, {"TITLE", Plain}}
	rows := [][]string{{"名前", "two\tcells\nor lines"}, {"Hue\u0302\u0301", strings.Repeat("長", 20)}, {"a", "\x1b[2J"}}
	for _, c := range []struct {
		screen Screen
		want   string
	}{
		{window(30), "ID    TITLE\n名前  two cells or lines\nHue\u0302\u0301   " + strings.Repeat("長", 10) + "...\na     \\u001b[2J\n"},
		{window(24), "ID\n  TITLE\n名前\n  two cells or lines\nHue\u0302\u0301\n  " + strings.Repeat("長", 9) + "...\na\n  \\u001b[2J\n"},
		{window(5), "ID    TITLE\n名前  two cells or lines\nHue\u0302\u0301   " + strings.Repeat("長", 8) + "...\na     \\u001b[2J\n"},
		{Screen{}, "名前\ttwo cells or lines\nHue\u0302\u0301\t" + strings.Repeat("長", 20) + "\na\t\x1b[2J\n"},
	} {
		var shown strings.Builder
		c.screen.Out = &shown
		if PrintTable(c.screen, columns, rows); shown.String() != c.want {
			t.Errorf("width %d: got\n%s\nwant\n%s", c.screen.columns(), &shown, c.want)
		}
	}
}

func TestWhen(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 30, 0, 0, time.FixedZone("", 7*60*60))
	for instant, want := range map[string]string{
		"2029-12-31T17:10:00.000Z": "today 00:10",
		"2029-12-31T16:59:00.000Z": "yesterday 23:59",
		"2030-01-02T02:00:00.000Z": "tomorrow 09:00",
		"2029-12-30T16:59:00.000Z": "2029-12-30 23:59",
		"":                         "",
	} {
		if got := When(instant, now); got != want {
			t.Errorf("%s: got %q, want %q", instant, got, want)
		}
	}
}
