package ui

import (
	"strings"
	"testing"
)

func TestANoteWrapsAtWordsAndKeepsItsCommandsWhole(t *testing.T) {
	const note = "clarkcant: Clark goes on with this\nTo read it: clarkcant read conv_1 --follow\nSee \"clarkcant work --all\" too\n  export NAME=a very long value\x1b"
	for _, c := range []struct {
		screen Screen
		want   string
	}{
		{window(20), "clarkcant: Clark\ngoes on with this\nTo read it:\nclarkcant read conv_1 --follow\nSee\n\"clarkcant work --all\" too\n  export NAME=a very long value\\u001b\n"},
		{Screen{}, strings.ReplaceAll(note, "\x1b", `\u001b`) + "\n"},
	} {
		var out strings.Builder
		c.screen.Out = &out
		if c.screen.Notef(Plain, "%s", note); out.String() != c.want {
			t.Errorf("got\n%s\nwant\n%s", &out, c.want)
		}
	}
}
