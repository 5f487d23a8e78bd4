package bridge

import (
	"time"

	"clarkcant/internal/wire/rpc"
)

// Router picks each message's Handler. It is called by the reader, in the order
// of the input and before the filter and the ordering, which see any change that
// it makes to the call. It must not block.
type Router func(call *rpc.Call, origin Origin) rpc.Handler

// Origin is the client's side of one call.
type Origin interface {
	rpc.Listener
	// Joined says that the call waits for an earlier one's message, and will send nothing.
	Joined()
	// Interrupt ends the call's context and its MaySend with that cause. The call is still answered.
	Interrupt(cause error)
	// AfterHandshake reports whether the message arrived after the answer to initialize went out.
	AfterHandshake() bool
}

// Describer is a Handler that can say what its one call is waiting for.
type Describer interface {
	// Describe returns words for a progress notification, or "".
	Describe() string
}

// Refuser is a Handler that may turn its one call away, in words that a model can act on.
type Refuser interface {
	// Refuses reports whether the Handler will answer without sending anything.
	// Such a call waits for no other, and a refused stop withdraws none.
	Refuses() bool
}

func refuses(handler rpc.Handler) bool {
	refuser, ok := handler.(Refuser)
	return ok && refuser.Refuses()
}

// Working is the progress of a turn that began at that time.
func Working(since time.Time) string {
	return "Clark is working (" + time.Since(since).Truncate(time.Second).String() + ")"
}
