package transport

import "strings"

// PieceRedactor is RedactData for text that arrives in pieces, where a secret
// may be split between them. It holds back an end that could start a secret.
type PieceRedactor struct {
	Client *Client

	held  string
	shown int // how much of held Pause has released
}

// Next takes a piece, and returns the text that is now safe to show.
func (r *PieceRedactor) Next(piece string) string {
	text := string(r.Client.RedactData([]byte(r.held + piece)))
	if !strings.HasPrefix(text, r.held[:r.shown]) {
		r.shown = 0 // it was a secret after all, and the rest of it is now hidden
	}
	safe := len(text) - r.Client.startOfSecret(text)
	fresh := text[min(r.shown, safe):safe]
	r.held = text[safe:]
	r.shown = max(r.shown-safe, 0)
	return fresh
}

// Pause releases a few held letters, so that a word is whole before something
// else is shown. If a secret does follow, the rest of it is still hidden.
func (r *PieceRedactor) Pause() string {
	const tooShortToMatter = 4
	if len(r.held) > tooShortToMatter {
		return ""
	}
	fresh := r.held[r.shown:]
	r.shown = len(r.held)
	return fresh
}

// End returns what is still held. A stream that was cut inside a secret does not give away its start.
func (r *PieceRedactor) End() string {
	if len(r.held) >= shortestInData {
		return "[redacted]"
	}
	return r.held[r.shown:]
}

// startOfSecret returns the length of the longest end of text that a secret starts with.
func (c *Client) startOfSecret(text string) (longest int) {
	current := c.credential.Load()
	if current == nil {
		return 0
	}
	for _, s := range current.secrets {
		if !s.hiddenInData || len(s.text) < shortestInData {
			continue
		}
		for n := min(len(s.text)-1, len(text)); n > longest; n-- {
			if text[len(text)-n:] == string(s.text[:n]) {
				longest = n
			}
		}
	}
	return longest
}
