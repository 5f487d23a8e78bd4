package problem

import "testing"

func TestSuggest(t *testing.T) {
	known := []string{"cursor", "claude-code", "claude-desktop", "codex", "zed", "gemini", "ask_clark"}
	for name, want := range map[string]string{
		"curser": "Did you mean cursor?", "Claude": "Did you mean claude-code or claude-desktop?", "ask": "Did you mean ask_clark?",
		"gemini-cli": "Did you mean gemini?", "zde": "Did you mean zed?", "zef": "Did you mean zed?", "emacs": "", "e": "", "": "",
	} {
		if got := Suggest(name, known); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
