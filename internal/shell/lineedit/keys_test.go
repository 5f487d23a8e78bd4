package lineedit

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestReadKeys(t *testing.T) {
	for _, test := range []struct {
		reads []string
		want  []key
	}{
		{[]string{"\xe1\xba", "\xbf\x1b[1;5D\x1bOH\x1bb", "\x1b", "a"}, []key{{text: "ế"}, {text: "\x1b[1;5D"}, {text: "\x1bOH"}, {text: "\x1bb"}, {text: "\x1b"}, {text: "a"}}},
		{[]string{"\x1b[20", "0~a\r\n\x03~\rb\x1b[2", "01~\r"}, []key{{"a\n\x03~\nb", true}, {text: "\r"}}},
		{[]string{"a\r\nb\r\n", "c\r\x04"}, []key{{text: "a"}, {"\n", true}, {text: "b"}, {text: "\r"}, {text: "c"}, {text: "\r"}, {text: "\x04"}}},
		{[]string{strings.Repeat("ế\r", 30) + "\xe1", "\xba\xbf\r"}, []key{{strings.Repeat("ế\n", 30), true}, {text: "ế"}, {text: "\r"}}},
		{[]string{strings.Repeat("a", 80) + "\r"}, []key{{strings.Repeat("a", 80), true}, {text: "\r"}}},
		{[]string{"\x1b[200~cut off"}, []key{{"cut off", true}}},
	} {
		var reads []io.Reader
		for _, text := range test.reads {
			reads = append(reads, strings.NewReader(text))
		}
		keys := make(chan key, 100)
		readKeys(io.MultiReader(reads...), keys)
		var got []key
		for next := range keys {
			got = append(got, next)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%q gave %#v", test.reads, got)
		}
	}
}
