package lineedit

import (
	"bufio"
	"io"
	"strings"
	"unicode"
)

// A terminal that was asked to marks what is pasted with these.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// key is one key's code, or a pasted block.
type key struct {
	text   string
	pasted bool
}

// readKeys sends each key until the input ends, and then closes keys.
func readKeys(input io.Reader, keys chan<- key) {
	defer close(keys)
	from := bufio.NewReader(input)
	for {
		r, _, err := from.ReadRune()
		if err != nil {
			return
		}
		next := key{text: string(r)}
		switch {
		case r == '\x1b':
			if next.text += restOfSequence(from); next.text == pasteStart {
				next = key{text: restOfPaste(from), pasted: true}
			}
		case r == '\r' && textFollows(from):
			// Nobody types that fast: it is a paste, on a terminal that does not mark them.
			next = key{text: "\n", pasted: true}
		}
		keys <- next
	}
}

// restOfSequence reads what follows Escape. On its own, Escape has nothing behind it.
func restOfSequence(from *bufio.Reader) string {
	if from.Buffered() == 0 {
		return ""
	}
	first, _, _ := from.ReadRune()
	rest := string(first)
	if first == '\x1b' {
		return rest + restOfSequence(from)
	}
	for first == '[' || (first == 'O' && from.Buffered() > 0) {
		c, err := from.ReadByte()
		if rest += string(rune(c)); err != nil || c >= '@' || c < ' ' {
			break
		}
	}
	return rest
}

func restOfPaste(from *bufio.Reader) string {
	var block strings.Builder
	for {
		piece, err := from.ReadString('~')
		block.WriteString(piece)
		if text, ended := strings.CutSuffix(block.String(), pasteEnd); ended || err != nil {
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		}
	}
}

// textFollows reports whether more text came together with an Enter. It drops the LF of a CRLF.
func textFollows(from *bufio.Reader) bool {
	if waiting, _ := from.Peek(min(from.Buffered(), 1)); string(waiting) == "\n" {
		_, _ = from.Discard(1)
	}
	waiting, _ := from.Peek(min(from.Buffered(), 1))
	return len(waiting) == 1 && (waiting[0] == '\r' || waiting[0] == '\t' || waiting[0] > unicode.MaxASCII || unicode.IsPrint(rune(waiting[0])))
}
