package prompt

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	// readAhead is how many keys or lines are read while nobody takes them.
	readAhead = 4096
	// burst is how many bytes at once are a paste, even on a terminal that does not mark them.
	burst = 64
)

// key is one key, or a pasted block.
type key struct {
	tea.KeyPressMsg
	pasted string
	at     time.Time
	// handled is set for Ctrl-G. No more is read until it closes, so that an editor gets the keys.
	handled chan struct{}
}

// readOn lets the keys after this one be read.
func (k key) readOn() {
	if k.handled != nil {
		close(k.handled)
	}
}

func (k key) isEnter() bool { return k.Keystroke() == "enter" || k.Keystroke() == "kpenter" }

// readKeys sends each key until the input ends, and then closes keys. The decoder's own
// reader is not used, because it changes a paste's bytes and cannot tell a paste that is not marked.
func readKeys(in io.Reader, keys chan<- key) {
	defer close(keys)
	from := bufio.NewReader(in)
	for {
		arrived, err := peekWhole(from)
		if err != nil {
			return
		}
		next := key{at: time.Now()}
		size, event := decodeEvent(arrived)
		_, _ = from.Discard(size)
		switch event := event.(type) {
		case uv.KeyPressEvent:
			next.KeyPressMsg = withLatinKey(tea.KeyPressMsg(event))
		case uv.PasteEvent:
			next.pasted = withLineFeeds(event.Content)
		case uv.PasteStartEvent:
			next.pasted = withLineFeeds(restOfPaste(from))
		default:
			continue
		}
		if next.Keystroke() == "ctrl+g" {
			next.handled = make(chan struct{})
		}
		keys <- next
		if next.handled != nil {
			<-next.handled
		}
	}
}

// peekWhole waits for a whole character or key, and returns all that has arrived.
func peekWhole(from *bufio.Reader) ([]byte, error) {
	for wanted := 1; ; wanted = from.Buffered() + 1 {
		if _, err := from.Peek(wanted); err != nil {
			return nil, err
		}
		arrived, _ := from.Peek(from.Buffered())
		if !isUnfinished(arrived) {
			return arrived, nil
		}
	}
}

// decodeEvent returns the key or the paste that arrived first, and how many bytes it takes.
func decodeEvent(arrived []byte) (size int, _ uv.Event) {
	if length := unmarkedPaste(arrived); length > 0 {
		return length, uv.PasteEvent{Content: string(arrived[:length])}
	}
	size, event := new(uv.EventDecoder).Decode(arrived)
	if bytes.HasPrefix(arrived, []byte("\r\n")) { // one Enter
		size = 2
	}
	return size, event
}

// otherLayouts has the letters that the Cyrillic, Greek, Hebrew, Arabic, Persian, Thai and Korean layouts put on some keys.
var otherLayouts = map[rune]string{'c': "сψבؤزแㅊ", 'd': "вδגيیกㅇ", 'g': "пγעلเㅎ", 'j': "оξחت่ㅓ"}

// withLatinKey names the key of a Ctrl-C, -D, -G or -J, for a terminal that reports only the layout's letter.
func withLatinKey(k tea.KeyPressMsg) tea.KeyPressMsg {
	if k.Mod.Contains(tea.ModCtrl) && k.BaseCode == 0 {
		for latin, letters := range otherLayouts {
			if strings.ContainsRune(letters, unicode.ToLower(k.Code)) {
				k.Code = latin
			}
		}
	}
	return k
}

// isUnfinished reports whether the rest of a character or of a key's sequence is still on its way.
func isUnfinished(arrived []byte) bool {
	parameters, sequence := bytes.CutPrefix(arrived, []byte("\x1b["))
	return !utf8.FullRune(arrived) || (sequence && len(bytes.Trim(parameters, "0123456789;:")) == 0)
}

// unmarkedPaste returns the length of the text that came faster than anyone types, or 0.
func unmarkedPaste(arrived []byte) int {
	isKey := func(r rune) bool { return r == utf8.RuneError || (unicode.IsControl(r) && !unicode.IsSpace(r)) }
	if end := bytes.IndexFunc(arrived, isKey); end >= 0 {
		arrived = arrived[:end]
	}
	text := bytes.TrimRight(arrived, "\r\n\t")
	isLong := len(text) >= burst
	hasLines := bytes.ContainsAny(text, "\r\n")
	switch {
	case isLong && hasLines:
		return len(arrived) // its last line end is no Enter: the paste may go on in the next read
	case isLong || hasLines:
		return len(text)
	}
	return 0
}

func restOfPaste(from *bufio.Reader) string {
	var block strings.Builder
	for {
		piece, err := from.ReadString('~')
		block.WriteString(piece)
		if text, ended := strings.CutSuffix(block.String(), ansi.BracketedPasteEnd); ended || err != nil {
			return text
		}
	}
}

// withLineFeeds undoes what terminals do to the line ends of a paste.
func withLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
