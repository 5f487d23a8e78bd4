package assist

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// partArgument chooses a part of a list that is too long for the client.
const partArgument = "part"

// toolError is a failure that is no fault of the bridge or the connection, worded for the model.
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
	r := c.newResult(c.Conversation)
	if worded, ok := errors.AsType[toolError](err); ok {
		r.failWith(worded.cause, worded.next)
	} else {
		// Each of these calls is harmless to repeat, stop_work too.
		r.fail(afterSending(err, true))
	}
	return r.answer(c.ID)
}

// answerList is answerText for a view with an item on each line, which a client with little room gets in parts.
func (c *toolCall) answerList(text string, err error) (rpc.Answer, error) {
	if err != nil || !c.client.hasLittleRoom() {
		return c.answerText(text, err)
	}
	parts := splitLines(text, c.client.room)
	number, err := c.count(partArgument, len(parts), 1)
	switch {
	case err != nil, len(parts) == 1:
	case number < len(parts):
		text = fmt.Sprintf("Part %d of %d; call again with %s=%d for the next.\n%s", number, len(parts), partArgument, number+1, parts[number-1])
	default:
		text = fmt.Sprintf("Part %d of %d.\n%s", number, len(parts), parts[number-1])
	}
	return c.answerText(text, err)
}

// splitLines cuts text between lines, into parts that take at most room bytes.
func splitLines(text string, room int) (parts []string) {
	for {
		part, _ := startWithin(text, room)
		if part == text {
			return append(parts, text)
		}
		if lastBreak := strings.LastIndexByte(part, '\n'); lastBreak > 0 {
			part = part[:lastBreak]
		}
		parts = append(parts, part)
		text = strings.TrimPrefix(text[len(part):], "\n")
	}
}

// count reads an argument that is a whole number up to most. Models write 0 for one that they do not give, so that is absent too.
func (c *toolCall) count(name string, most, absent int) (int, error) {
	given := rawjson.ObjectOf(c.Arguments).Get(name)
	number, err := strconv.ParseFloat(string(given), 64)
	switch {
	case given == nil, err == nil && number == 0:
		return absent, nil
	case err != nil, number < 0, number > float64(most):
		return 0, toolError{fmt.Sprintf("not sent: %s must be from 0 to %d", name, most), "Correct it, and try again"}
	}
	return int(number), nil
}
