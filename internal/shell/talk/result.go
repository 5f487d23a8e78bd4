package talk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// result is where a turn stood when the wait for it ended.
type result struct {
	conversation.Status
	Reply []timeline.Message
	// Quote is the start of the message, and Cause why the turn Failed, if the node said.
	Quote, Cause string

	id           string
	conversation *conversation.Conversation
	turn         *conversation.Turn // nil if nothing was sent
	// body is the node's own answer, if the request brought one.
	body []byte
	// unread is the latest failure to read the conversation.
	unread error
	// mixed says that Reply may hold the results of other work too.
	mixed bool
	// clock is the node's.
	clock func() time.Time
}

// takeReply brings r up to date with its turn. A reply that cannot be read has not arrived.
func (r *result) takeReply(ctx context.Context) {
	r.Status = r.turn.Status()
	if r.State == conversation.Running {
		return
	}
	reply, err := r.turn.TakeReply(ctx)
	if err != nil {
		r.State = conversation.Running
		r.unread = err
		return
	}
	r.end(r.State, reply...)
}

// end makes messages the result.
func (r *result) end(state conversation.State, messages ...timeline.Message) {
	r.State = state
	r.Reply = messages
	r.Cause = ""
	if state == conversation.Failed {
		r.Cause = conversation.Cause(messages)
	}
}

func (r result) cause() string {
	if err := cmp.Or(r.Err, r.unread); r.Cause == "" && err != nil {
		return rpc.AsFault(err).Cause
	}
	return r.Cause
}

// failure says why the turn gave no whole reply, and is nil if it did or one comes later.
func (s *Shell) failure(r result) error {
	readLater := "To see what is stored: " + s.Suggest("read", r.id, "--last", "2")
	if s.chatting {
		readLater = "If Clark does reply, that will appear here" + s.recall
	}
	switch cause := r.cause(); {
	case r.State == conversation.NotSent:
		return r.Err
	case r.State == conversation.Stopped:
		return errors.New("someone else stopped the reply, so it is incomplete\nAsk Clark to go on, or ask again")
	case r.State == conversation.Lost:
		return fmt.Errorf("there is no reply: %s\n%s", cause, readLater)
	case r.Resolution == timeline.TaskParked:
		return fmt.Errorf("Clark could not start on this: %s\nThe node may have no model yet; \"clarkcant status\" shows it", cause)
	case r.State == conversation.Failed:
		return fmt.Errorf("Clark did not answer: %s", cmp.Or(cause, "the node gave no cause"))
	case r.State == conversation.Running && r.MayHaveRestarted && cause == "":
		return fmt.Errorf("the reply has not arrived: the node may have restarted, or Clark may still be working\n%s", readLater)
	case r.State == conversation.Running:
		return fmt.Errorf("the reply has not arrived: %s\n%s", cmp.Or(cause, "the connection broke, and Clark may still be working"), readLater)
	}
	return nil
}

var outcomeNames = map[conversation.State]string{
	conversation.Running: "running", conversation.Deferred: "deferred", conversation.Replied: "replied",
	conversation.Stopped: "stopped", conversation.Failed: "failed", conversation.Lost: "lost",
}

// json adds our fields to the node's own, of which there are none if the reply was found in the log.
func (r result) json(isAnswer bool, approvals []timeline.Block) json.RawMessage {
	body := rawjson.Object{}
	if !isAnswer {
		body = body.With("conversationId", rawjson.Quote(r.id))
	}
	for _, member := range rawjson.ObjectOf(r.body) {
		body = body.With(member.Key, member.Value)
	}
	body = body.WithDefault("conversationId", rawjson.Quote(r.id))
	if r.Resolution != "" {
		body = body.WithDefault("resolution", rawjson.Quote(r.Resolution))
	}
	body = body.With("outcome", rawjson.Quote(outcomeNames[r.State]))
	body = body.With("reply", rawjson.Quote(ui.ReplyText(r.Reply)))
	if r.State == conversation.Failed || r.State == conversation.Lost {
		body = body.With("cause", rawjson.Quote(r.cause()))
	}
	if r.mixed {
		body = body.With("mixed", rawjson.Bool(true))
	}
	body = body.With("openQuestions", cardsJSON(r.cards(timeline.QuestionCard)))
	body = body.With("openApprovals", cardsJSON(approvals))
	return json.RawMessage(body.JSON())
}

func cardsJSON(cards []timeline.Block) []byte {
	list, _ := json.Marshal(append([]timeline.Block{}, cards...)) // strings and booleans cannot fail
	return list
}

// cards returns the conversation's open questions or approvals. The log may not have been read as far as the reply.
func (r result) cards(kind string) []timeline.Block {
	inLog := timeline.Message{Blocks: r.conversation.Log().Cards}
	open := timeline.OpenCards(append([]timeline.Message{inLog}, r.Reply...), r.clock())
	return slices.DeleteFunc(open, func(card timeline.Block) bool { return card.Type != kind })
}
