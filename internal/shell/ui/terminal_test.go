package ui

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEscapeControls(t *testing.T) {
	for text, want := range map[string]string{
		"Xin chào 👨‍👩‍👧\n\tend": "Xin chào 👨‍👩‍👧\n\tend",
		"\x1b]52;c;x\a":         `\u001b]52;c;x\u0007`,
		"yes\rno\b\x7f\r\n":     `yes\u000dno\u0008\u007f` + "\n",
		"\u009b2J \x9b2J":       `\u009b2J ` + "\uFFFD2J",
		"a\u202Egnp.exe\u2066b": `a\u202egnp.exe\u2066b`,
	} {
		if got := EscapeControls(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEscapeControlsKeepsJSONsValue(t *testing.T) {
	const text = "\u009b\u202E\x7f"
	var got string
	if err := json.Unmarshal([]byte(EscapeControls(`"`+text+`"`)), &got); err != nil || got != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPaintedTextCannotEndItsOwnStyle(t *testing.T) {
	var out strings.Builder
	Screen{Out: &out, Terminal: true, colour: true}.Paintf(Red, "%s", "\x1b[0m")
	if want := "\x1b[31m\\u001b[0m\x1b[0m"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
