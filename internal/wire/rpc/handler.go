package rpc

import (
	"context"
	"time"

	"clarkcant/internal/wire/large"
)

// Handler takes one message to the node.
//
// The caller always closes the Answer. With an error, the Answer may still have a Line,
// which words that error for the client. Handle is called concurrently, does not
// change the Call, and returns soon after ctx ends.
type Handler interface {
	Handle(ctx context.Context, call *Call) (Answer, error)
}

// Call is one message on its way to the node; never a batch.
type Call struct {
	Message
	// ReadAt is when the request was read from stdin.
	ReadAt time.Time
	// When MaySend ends, a message that has not been sent is withdrawn, and its cause is the call's
	// error. One that was sent goes on. It is apart from ctx because a request can outlive its caller.
	MaySend context.Context
	// Listener may be nil.
	Listener Listener
}

// Listener hears what happens to a Call before its answer.
type Listener interface {
	// Sent says that the message was written to the node.
	Sent()
	// Emit passes the client a notification or a request. It works for the whole session.
	Emit(line []byte)
}

// Answer is what came of a Call.
type Answer struct {
	// Line answers a request, and is nil for any other message.
	Line []byte
	// Status is the node's HTTP status, or 0 if it gave none.
	Status int
	// Slot is held while a large answer counts against the limit on those.
	Slot large.Slot
	// Undelivered, if set, is called when the client cancelled before Line was written.
	Undelivered func()
}

// Close gives back the answer's memory. Nothing may refer to Line afterwards.
func (a Answer) Close() {
	large.Recycle(a.Line)
	a.Slot.Release()
}

// HeadStart is how long a message just sent is given to arrive before anything
// that must not overtake it follows on another connection.
const HeadStart = 100 * time.Millisecond

// Traits say how a message may be sent. The zero value is right for a message that is not known.
type Traits struct {
	// Reads says that it changes nothing, so it may be sent again.
	Reads bool
	// Creates says that it makes the node create a conversation.
	Creates bool
}
