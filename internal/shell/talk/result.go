package talk

import (
	"cmp"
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
	conversation.Turn
	id string
	// open holds the conversation's open questions and approvals.
	open []timeline.Block
	// now is the node's clock.
	now func() time.Time
}

func newResult(report conversation.Report, body []byte, now func() time.Time) result {
	end := result{Turn: *report.Turn, id: report.Conversation, open: report.Open, now: now}
	end.Body, end.Err = body, cmp.Or(end.Err, report.Err)
	end.addCards(end.Reply)
	return end
}

func (r *result) addCards(messages []timeline.Message) {
	r.open = timeline.OpenCards(append([]timeline.Message{{Blocks: r.open}}, messages...), r.now())
}

func (r result) cause() string {
	if r.Cause == "" && r.Err != nil {
		return rpc.AsFault(r.Err).Cause
	}
	return r.Cause
}

// failure says why the turn gave no whole reply, and is nil if it did or one comes later.
func (s *Session) failure(r result) error {
	readLater := "To see what is stored: " + s.Suggest("read", r.id, "--last", "2")
	if s.chatting {
		readLater = "If Clark does reply, that will appear here. The Up key brings your message back"
	}
	switch cause := r.cause(); {
	case r.Outcome == conversation.NotSent:
		return r.Err
	case r.Outcome == conversation.Stopped:
		return errors.New("someone else stopped the reply, so it is incomplete\nAsk Clark to go on, or ask again")
	case r.Outcome == conversation.Lost:
		return fmt.Errorf("there is no reply: %s\n%s", cause, readLater)
	case r.Resolution == timeline.TaskParked:
		return fmt.Errorf("Clark could not start on this: %s\nThe node may have no model yet; \"clarkcant status\" shows it", cause)
	case r.Outcome == conversation.Failed:
		return fmt.Errorf("Clark did not answer: %s", cmp.Or(cause, "the node gave no cause"))
	case r.State == conversation.Running:
		return fmt.Errorf("the reply has not arrived: %s\n%s", cmp.Or(cause, "the connection broke, and Clark may still be working"), readLater)
	}
	return nil
}

func (r result) outcomeName() string {
	switch {
	case r.State == conversation.Deferred:
		return "deferred"
	case r.State != conversation.Ended:
		return "running"
	}
	return map[conversation.Outcome]string{
		conversation.Replied: "replied", conversation.Stopped: "stopped", conversation.Failed: "failed", conversation.Lost: "lost",
	}[r.Outcome]
}

// json adds our fields to the node's own, of which there are none if the reply was found in the log.
func (r result) json(isAnswer bool) json.RawMessage {
	body := rawjson.Object{}
	if !isAnswer {
		body = body.With("conversationId", rawjson.Quote(r.id))
	}
	for _, member := range rawjson.ObjectOf(r.Body) {
		body = body.With(member.Key, member.Value)
	}
	body = body.WithDefault("conversationId", rawjson.Quote(r.id))
	if r.Resolution != "" {
		body = body.WithDefault("resolution", rawjson.Quote(r.Resolution))
	}
	body = body.With("outcome", rawjson.Quote(r.outcomeName())).With("reply", rawjson.Quote(ui.ReplyText(r.Reply)))
	if r.Outcome == conversation.Failed || r.Outcome == conversation.Lost {
		body = body.With("cause", rawjson.Quote(r.cause()))
	}
	return json.RawMessage(body.With("openQuestions", r.cardsJSON(timeline.QuestionCard)).With("openApprovals", r.cardsJSON(timeline.ApprovalCard)).JSON())
}

func (r result) cardsJSON(kind string) []byte {
	list, _ := json.Marshal(append([]timeline.Block{}, r.cards(kind)...)) // strings and booleans cannot fail
	return list
}

func (r result) cards(kind string) []timeline.Block {
	return slices.DeleteFunc(slices.Clone(r.open), func(card timeline.Block) bool { return card.Type != kind })
}

// hasCard reports whether a question or an approval is in one of the messages.
func hasCard(messages []timeline.Message, card timeline.Block) bool {
	return slices.ContainsFunc(messages, func(message timeline.Message) bool {
		return slices.ContainsFunc(message.Blocks, func(block timeline.Block) bool {
			return block.Type == card.Type && block.QuestionID == card.QuestionID && block.ApprovalID == card.ApprovalID
		})
	})
}
