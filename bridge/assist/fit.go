package assist

import (
	"context"
	"fmt"

	"clarkcant/internal/node/session"
	"clarkcant/internal/node/timeline"
)

// leastPart is the shortest start of a message that is worth showing.
const leastPart = 500

// isFull reports whether the result has no room for another message. What cannot be read later is always given.
func (r *result) isFull() bool { return r.mayCut() && r.left < leastPart }

func (r *result) mayCut() bool { return r.mayRead && r.client.room > 0 }

// spend counts words of ours against the client's room.
func (r *result) spend(words string) { r.left -= len(words) + headingSize }

// fitReply returns as much of a turn's reply as the client has room for.
func (r *result) fitReply(ctx context.Context, turn *session.Turn) string {
	if len(turn.Reply) != 1 {
		return timeline.FullReply(turn.Reply)
	}
	return r.fitMessage(turn.Reply[0], func() int { return turn.Locate(ctx) })
}

// fitMessage returns as much of a message's text as the client has room for, and says how to get what
// it leaves out. locate returns the message's number, or 0 if that cannot be had; then nothing is left out.
func (r *result) fitMessage(message timeline.Message, locate func() int) string {
	if !r.mayRead {
		return message.Uncut().FullText()
	}
	text := message.FullText()
	fits := true
	if r.mayCut() {
		start, size := startWithin(text, r.left)
		fits = start == text
		if fits {
			r.left -= size
		}
	}
	if fits && !message.IsCut() {
		return text
	}

	number := locate()
	switch {
	case number == 0:
		return message.Uncut().FullText()
	case fits:
		r.addHint(fmt.Sprintf("Long output is cut; read_conversation with message=%d shows it whole.", number))
		return text
	}
	start, _ := startWithin(message.Uncut().FullText(), max(r.left, leastPart))
	r.left = 0
	r.addHint(fmt.Sprintf("Only the start of a message fits: read_conversation with message=%d and offset=%d gives the rest.", number, len(start)))
	return start
}

func (r *result) addHint(hint string) {
	r.note("%s", hint)
	r.spend(hint)
}
