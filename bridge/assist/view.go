package assist

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// A view is a tool's whole result as one compact text. What others wrote goes into it only
// through word, %q or blockQuote, so that it can never pass for a line of ours.

// lines is a view being written.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) {
	if l.Len() > 0 {
		l.WriteByte('\n')
	}
	fmt.Fprintf(l, format, args...)
}

// plainWord is compiled at its first use, which keeps it out of the launch.
var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:/@+-]+$`) })

// word writes an id or a state, in quotes if it is not one plain word.
func word(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// lineStarts knows everything that a client may show as the end of a line.
var lineStarts = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\v", "\n> ", "\f", "\n> ", "\u0085", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ")

func blockQuote(text string) string { return "> " + lineStarts.Replace(text) }

// moment writes one of the node's instants without its milliseconds.
func moment(instant string) string {
	parsed, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		return word(instant)
	}
	return parsed.UTC().Format(time.RFC3339)
}

// optional writes a label and a word, or nothing if there is no word.
func optional(label, text string) string {
	if text == "" {
		return ""
	}
	return label + word(text)
}

// toolError is a failure that is no fault of the bridge or the link, worded for the model.
type toolError struct{ cause, next string }

func (e toolError) Error() string { return e.cause }

// answerText answers the call with a view, or with why there is none.
func (c *toolCall) answerText(text string, err error) (rpc.Answer, error) {
	if err == nil {
		line := rpc.Success(c.ID, mcptools.TextResult(text).JSON())
		if len(line) <= maxAnswer {
			return rpc.Answer{Line: line}, nil
		}
		err = toolError{tooLarge(len(line)), "The person can see it in the ClarkCant app"}
	}
	r := &result{conversation: c.Conversation}
	if worded, ok := errors.AsType[toolError](err); ok {
		r.cause, r.next = worded.cause, worded.next
	} else {
		// Each of these calls is harmless to repeat, stop_work too.
		r.fail(afterSending(err, true))
	}
	return r.answer(c.ID)
}

// count reads an argument that is a whole number from least to most. It returns absent if that was not given.
func (c *toolCall) count(name string, least, most, absent int) (int, error) {
	given := rawjson.ObjectOf(c.Arguments).Get(name)
	if given == nil {
		return absent, nil
	}
	number, err := strconv.ParseFloat(string(given), 64)
	if err != nil || number < float64(least) || number > float64(most) {
		return 0, toolError{fmt.Sprintf("not sent: %s must be from %d to %d", name, least, most), "Correct it, and try again"}
	}
	return int(number), nil
}
