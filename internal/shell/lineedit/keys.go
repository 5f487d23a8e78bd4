package lineedit

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"
)

// A terminal that was asked to marks what is pasted with these.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// burst is how many bytes at once are a paste, marked or not. The library redraws after each key, which is slow for thousands.
const burst = 64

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
		switch r {
		case '\x1b':
			if next.text += restOfSequence(from); next.text == pasteStart {
				next = key{text: restOfPaste(from), pasted: true}
			}
		case '\r', '\n': // Enter is LF if it was typed before the terminal was raw
			if r == '\r' && waiting(from) == "\n" {
				_, _ = from.Discard(1)
			}
			// Nobody types on at that speed: it is a paste, on a terminal that does not mark them.
			if next.text = "\r"; isText(waiting(from)) {
				next = key{text: "\n", pasted: true}
			}
		default:
			if r >= ' ' && r != '\x7f' && from.Buffered() >= burst {
				next = key{text: next.text + restOfBurst(from), pasted: true}
			}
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
			return withLineFeeds(text)
		}
	}
}

// restOfBurst reads the text that has arrived, and leaves the end of a single line to be an Enter.
// After several lines it is no Enter: the paste may go on in the next read.
func restOfBurst(from *bufio.Reader) string {
	arrived, _ := from.Peek(from.Buffered())
	if end := bytes.IndexFunc(arrived, func(r rune) bool { return r == utf8.RuneError || !isText(string(r)) }); end >= 0 {
		arrived = arrived[:end]
	}
	text := string(arrived)
	if line := strings.TrimRight(text, "\r\n"); !strings.ContainsAny(line, "\r\n") {
		text = line
	}
	_, _ = from.Discard(len(text))
	return withLineFeeds(text)
}

func withLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// waiting returns the next byte if it has arrived already, or else "".
func waiting(from *bufio.Reader) string {
	next, _ := from.Peek(min(from.Buffered(), 1))
	return string(next)
}

func isText(start string) bool {
	return start != "" && start != "\x7f" && (start[0] >= ' ' || strings.ContainsAny(start, "\r\n\t"))
}
