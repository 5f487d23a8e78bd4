package assist

import (
	"cmp"
	"context"
	"time"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// lookLimit bounds a read of the conversation that a turn can do without.
const lookLimit = 5 * time.Second

// turn is one message to Clark. Its request to the node stays open however
// many of the client's calls come and go. It is the rpc.Listener of that request.
type turn struct {
	silent
	message
	client   rpc.Listener
	began    time.Time
	withdraw context.CancelCauseFunc
	sent     chan struct{}
	done     chan struct{}
	standing standing

	// Set before it is entered in the ledger.
	conversation string
	created      bool
	// before is where the conversation ended before the message, which is how an older reply is told from ours.
	before int

	// Set before done is closed.
	outcome    result
	finishedAt time.Time
	sentAt     time.Time // set before sent is closed
	arrived    bool      // the node took the message, or may have
	pending    bool      // the reply may yet be stored
	size       int
}

func (t *turn) Sent() {
	if !t.wasSent() {
		t.sentAt = time.Now()
		close(t.sent)
	}
	t.client.Sent()
}

func (t *turn) Emit(line []byte) { t.client.Emit(line) }

func (t *turn) wasSent() bool  { return closed(t.sent) }
func (t *turn) finished() bool { return closed(t.done) }

func (t *turn) deferred() bool { return timeline.Deferred(t.outcome.field("resolution")) }

func closed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// begin starts a turn for m, or returns nil if too many are open. The conversation is known to reach at least to from.
func (a *Assist) begin(r request, m message, from int) *turn {
	if !a.turns.admit() {
		return nil
	}
	t := &turn{message: m, client: r.Listener, began: time.Now(), conversation: r.Conversation, before: from, size: len(r.Raw),
		sent: make(chan struct{}), done: make(chan struct{})}
	maySend, withdraw := context.WithCancelCause(r.MaySend)
	t.withdraw = withdraw
	go func() {
		defer close(t.done)
		defer withdraw(nil)
		var outcome result
		var previous *turn
		err := a.prepare(maySend, r, t)
		if t.conversation != "" {
			previous = a.turns.enter(t)
		}
		if err == nil {
			outcome, err = a.carry(maySend, r, t)
		}
		t.conclude(r, outcome, err)
		a.turns.keep(t, previous)
	}()
	return t
}

// carry takes t's message to the node and waits, without a limit, for what comes of it.
func (a *Assist) carry(maySend context.Context, r request, t *turn) (result, error) {
	params := t.params.With("arguments", t.arguments.With("conversationId", rawjson.Quote(t.conversation)).JSON())
	answer, err := a.ask(a.life, rpc.Call{MaySend: maySend, Listener: t}, rpc.ToolsCall, params)
	t.size += len(answer.Raw)
	outcome, err := resultOf(answer, err)
	if err != nil {
		return outcome, err
	}
	return a.interpret(r, t, outcome), nil
}

// prepare makes sure of the conversation, and of where it ends.
func (a *Assist) prepare(maySend context.Context, r request, t *turn) error {
	if err := a.greet(maySend, r.Listener); err != nil {
		return err
	}
	if t.conversation != "" {
		ctx, cancel := context.WithTimeout(maySend, min(lookLimit, cmp.Or(r.limit/3, lookLimit)))
		defer cancel()
		from := t.before
		t.before = unknown
		if so, err := a.read(ctx, t.conversation, from); err == nil {
			t.before = so.end
		}
		return nil
	}

	release, err := hold(maySend, a.creating)
	if err != nil {
		return err
	}
	defer release()
	created, err := a.use(maySend, silent{}, tools.CreateConversation, rawjson.Object{}.With("title", t.title()))
	if t.conversation = created.field("conversationId"); err == nil && t.conversation == "" {
		err = &rpc.Fault{Code: rpc.Unusable, Cause: "create_conversation gave no conversationId"}
	}
	t.created, t.before = err == nil, 0
	return beforeSending(err)
}

func (t *turn) conclude(r request, outcome result, err error) {
	if err != nil {
		outcome = outcome.failing(r.explain(err, false))
	}
	if rpc.IsFault(err, rpc.OutcomeUnknown, rpc.Unusable) && t.wasSent() {
		t.pending = true
		outcome.next = "Clark may have the message, so do not send it again yet: " + r.howToCollect()
	}
	t.arrived, outcome.conversation = err == nil || t.pending, t.conversation
	t.outcome, t.finishedAt = outcome, time.Now()
	t.size += len(outcome.reply)
}

// interpret adds what the node's answer leaves out, so that a turn without a reply never looks finished.
func (a *Assist) interpret(r request, t *turn, outcome result) result {
	resolution := outcome.field("resolution")
	switch {
	case t.question != "":
		following, _ := t.after(a.look(t.conversation, t.before))
		if found := replies(following); len(found) > 0 {
			return outcome.withStored(found)
		}
		t.pending = true
		outcome.note, outcome.next = "The answer was recorded, and Clark's follow-up is not stored yet.", "To get it, "+r.howToCollect()
	case timeline.Failed(resolution):
		following, _ := t.after(a.look(t.conversation, t.before))
		outcome.cause = cmp.Or(timeline.Failure(replies(following)), outcome.nodeText(), resolution)
		outcome.note, outcome.next = "Clark did not reply ("+resolution+").", afterFailure
	case timeline.Deferred(resolution):
		t.pending = true
		outcome.note = "Clark has the message (" + resolution + "), and the result comes later."
		outcome.next = "Do not send the message again; " + r.howToCollect()
	case resolution == timeline.Accepted:
		// A host command's answer is stored, and the command itself is not.
		stored := a.look(t.conversation, t.before)
		if t.before == unknown {
			stored = stored[max(0, len(stored)-1):]
		}
		outcome.note = "The node took this as a command of its own, so Clark's model did not see it."
		if outcome.reply = timeline.Reply(stored); outcome.reply == "" {
			outcome.next = "To see the node's answer, call read_conversation"
		}
	}
	return outcome
}

const afterFailure = "Tell the person the cause; sending the message again helps only once that is fixed"

// withStored adds a reply that was found in the conversation.
func (r result) withStored(found []timeline.Message) result {
	r.reply = timeline.Reply(found)
	if r.cause = found[len(found)-1].Failure(); r.cause != "" {
		r.next = afterFailure
	}
	return r
}

// look returns what is stored after a position, or nothing if the node does not say.
func (a *Assist) look(conversation string, after int) []timeline.Message {
	ctx, cancel := context.WithTimeout(a.life, lookLimit)
	defer cancel()
	since, _ := a.read(ctx, conversation, after)
	return since.messages
}
