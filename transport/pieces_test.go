package transport

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const splitToken = "abab0123456789abcdef0123456789ab"

func pieceRedactor() *PieceRedactor {
	client := &Client{Local: true}
	client.credentialFor(splitToken)
	return &PieceRedactor{Client: client}
}

func TestASecretIsHiddenHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{splitToken, "ab", "a", " ", splitToken[:9] + " ", "việt"}
	for range 2000 {
		var text, shown string
		for range 6 {
			text += words[random.IntN(len(words))]
		}
		redactor := pieceRedactor()
		for left := text; left != ""; {
			n := 1 + random.IntN(min(len(left), 20))
			shown, left = shown+redactor.Next(left[:n]), left[n:]
		}
		if shown, want := shown+redactor.End(), strings.ReplaceAll(text, splitToken, "[redacted]"); shown != want {
			t.Fatalf("%q was shown as %q", text, shown)
		}
	}
}

func TestAPauseCompletesAWordButNotASecret(t *testing.T) {
	for _, test := range []struct{ before, after, atPause, whole string }{
		{"a tab", "le", "a tab", "a table"},
		{"key ab", splitToken[2:] + ".", "key ab", "key ab[redacted]."},
		{"key " + splitToken[:20], splitToken[20:], "key ", "key [redacted]"},
		{"cut " + splitToken[:20], "", "cut ", "cut [redacted]"},
	} {
		redactor := pieceRedactor()
		atPause := redactor.Next(test.before) + redactor.Pause()
		if whole := atPause + redactor.Next(test.after) + redactor.End(); atPause != test.atPause || whole != test.whole {
			t.Errorf("%+v: got %q, then %q", test, atPause, whole)
		}
	}
}
