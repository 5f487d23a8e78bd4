package ui

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestMarked is how many bytes emphasis, a code span or a link may take. A longer one is shown
// as typed, so the work for each piece of a reply is bounded.
const longestMarked = 600

// emphases has the style of the words between each pair of marks.
var emphases = map[string]Style{"*": italic, "**": Bold, "***": Bold + ";" + italic, "~~": struck}

// inline styles the Markdown within a line or a table's cell. It leaves out only a pair of ** around
// whole words, the backticks of a code span and the brackets of a link. A model's 2**10,
// __init__.py and C:\Users\.ssh are not markup, so there are no escapes and no other marks go.
type inline struct {
	style  Style
	colour bool // without it, only its backticks tell a code span
	before rune // the last character that was read, or 0
}

// lookahead is what is known of a line, from a mark on.
type lookahead struct {
	text string
	// growing says that more may follow, and change what the mark is.
	growing bool
}

// What a reader of marks returns in place of a length.
const (
	notMarked = 0
	needsMore = -1
)

// unclosed is the verdict on a mark whose end is not in the text.
func (l lookahead) unclosed() int {
	if l.growing {
		return needsMore
	}
	return notMarked
}

// read returns the spans of as much of text as is final, and the rest. Once the line has ended, all of it is final.
func (in *inline) read(text string, lineEnded bool) (spans []span, rest string) {
	for text != "" {
		next, length := in.readNext(text, lineEnded)
		if length == needsMore {
			break
		}
		spans = append(spans, next...)
		in.before, _ = utf8.DecodeLastRuneInString(text[:length])
		text = text[length:]
	}
	return spans, text
}

// readInside returns the spans of text that stands by itself, such as the words between two marks.
func (in inline) readInside(text string, style Style) []span {
	inside := inline{style: in.style.and(style), colour: in.colour}
	spans, _ := inside.read(text, true)
	return spans
}

// readNext reads the marked text that text starts with, or else the plain text before the next mark.
func (in *inline) readNext(text string, lineEnded bool) (spans []span, length int) {
	ahead := lookahead{text: text, growing: !lineEnded}
	if len(text) > longestMarked {
		ahead = lookahead{text: text[:longestMarked]}
	}
	switch text[0] {
	case '`':
		spans, length = in.readCode(ahead)
	case '*', '~':
		spans, length = in.readEmphasis(ahead)
	case '[':
		spans, length = in.readLink(ahead)
	}
	if length != notMarked {
		return spans, length
	}
	length = len(text)
	if next := strings.IndexAny(text[1:], "`*~["); next >= 0 {
		length = 1 + next
	}
	return []span{{text: text[:length], style: in.style}}, length
}

func (in *inline) readCode(ahead lookahead) ([]span, int) {
	if in.before == '`' || in.before == '\\' || isWithinWord(in.before) {
		return nil, notMarked
	}
	mark, code, length := readPair(ahead)
	if length <= 0 {
		return nil, length
	}
	// Spaces at the edges of code would not be seen without its backticks.
	if !in.colour || strings.TrimSpace(code) != code {
		code = mark + code + mark
	}
	return []span{{text: code, style: in.style.and(Cyan), whole: true}}, length
}

func (in *inline) readEmphasis(ahead lookahead) ([]span, int) {
	if !mayStandBeforeWord(in.before) || !mayStartWords(strings.TrimLeft(ahead.text, ahead.text[:1])) {
		return nil, notMarked
	}
	mark, words, length := readPair(ahead)
	if length <= 0 {
		return nil, length
	}
	style, known := emphases[mark]
	if !known || !areWholeWords(words, ahead.text[length:]) {
		return nil, notMarked
	}
	spans := in.readInside(words, style)
	if mark == "**" {
		return spans, length
	}
	kept := span{text: mark, style: Dim}
	return append(append([]span{kept}, spans...), kept), length
}

// readPair reads from the run of marks at the start to the next run that is the same.
func readPair(ahead lookahead) (mark, between string, length int) {
	text := ahead.text
	mark = firstRun(text)
	for at := len(mark); ; {
		next := strings.IndexByte(text[at:], mark[0])
		if next < 0 {
			return "", "", ahead.unclosed()
		}
		run := firstRun(text[at+next:])
		between = text[len(mark) : at+next]
		at += next + len(run)
		if at == len(text) && (ahead.growing || at == longestMarked) { // the run may go on
			return "", "", ahead.unclosed()
		}
		inCode := mark[0] != '`' && strings.Count(between, "`")%2 == 1
		if run == mark && !inCode {
			return mark, between, at
		}
	}
}

// firstRun returns the first character of text, as many times as it stands there.
func firstRun(text string) string { return text[:len(text)-len(strings.TrimLeft(text, text[:1]))] }

// readLink shows the address beside the label, so that the label cannot pass for it.
// Only a web address makes a link, since handlers[name](event) is code.
func (in *inline) readLink(ahead lookahead) ([]span, int) {
	if !mayStandBeforeWord(in.before) {
		return nil, notMarked
	}
	label, after, _ := strings.Cut(ahead.text[1:], "]")
	if after == "" {
		return nil, ahead.unclosed()
	}
	if after[0] != '(' {
		return nil, notMarked
	}
	end := strings.IndexAny(after, ") \t")
	if end < 0 {
		return nil, ahead.unclosed()
	}
	address := after[1:end]
	onWeb := strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
	if !onWeb || strings.Contains(label, "[") {
		return nil, notMarked
	}
	spans := in.readInside(label, Plain)
	spans = append(spans, span{text: " (", style: in.style}, span{text: address, style: in.style.and(underlined), whole: true})
	return spans, len("[]") + len(label) + end
}

// isWide reports whether r is among the East Asian letters and punctuation, or the emoji, beside which a word needs no space.
func isWide(r rune) bool { return r >= '\u2E80' && r != utf8.RuneError }

func isWithinWord(r rune) bool { return !isWide(r) && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func mayStandBeforeWord(r rune) bool {
	return r == 0 || isWide(r) || strings.ContainsRune(" \t\u00a0(\"'“‘«—–", r)
}

// mayStartWords is false for a space, and for the start of a pattern such as **/test or *.go.
func mayStartWords(text string) bool {
	return text == "" || !strings.ContainsRune(" \t/\\.", rune(text[0]))
}

// areWholeWords tells emphasis from marks that are meant as they stand, as in src/** or in: use "**" or "**".
func areWholeWords(words, after string) bool {
	const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	firstWord, _, _ := strings.Cut(words, " ")
	if strings.Trim(firstWord, punctuation) == "" {
		return false
	}
	if strings.ContainsAny(words[len(words)-1:], " \t/\\") {
		return false
	}
	if after == "" {
		return true
	}
	next, _ := utf8.DecodeRuneInString(after)
	return isWide(next) || strings.ContainsRune(" \t\u00a0.,:;!?)\"'”’»—–…-", next)
}
