package assist

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

var nothingStored = result{resolution: noReply,
	cause: "no reply is stored. Clark may still be working, or the turn may have been lost when the node restarted",
	next:  "Call wait_for_reply again; if still nothing comes, call read_conversation before sending the message again"}

// newestReply serves a turn that this process did not start. It names the
// message that was answered, since it cannot know which one the model means.
func newestReply(messages []timeline.Message) (result, bool) {
	last := lastUsers(messages)
	found := replies(messages[last+1:])
	if last < 0 || len(found) == 0 {
		return nothingStored, false
	}
	asked := messages[last]
	note := fmt.Sprintf("This was stored after the conversation's newest message, %q (%s). If you sent a later one, it did not arrive.",
		tools.Cut(asked.Text(), 200), asked.CreatedAt)
	if last > 0 && isUsers(messages[last-1]) {
		note += " The message before that one had no reply yet, so this may answer that instead."
	}
	return result{note: note}.withStored(found), true
}

// notOlder leaves out what was stored before t began. It trusts the node's
// clock only when the conversation could not be read beforehand.
func (t *turn) notOlder(messages []timeline.Message) []timeline.Message {
	if t.before != unknown {
		return messages
	}
	return slices.DeleteFunc(slices.Clone(messages), func(stored timeline.Message) bool {
		storedAt, _ := time.Parse(time.RFC3339, stored.CreatedAt)
		return storedAt.Before(t.began.Truncate(time.Millisecond))
	})
}

// anythingNewer serves a turn whose outcome the client already has.
func (t *turn) anythingNewer(since []timeline.Message) (result, bool) {
	following, _ := t.after(t.notOlder(since))
	switch {
	case slices.ContainsFunc(following, isUsers):
		return newestReply(following)
	case !t.arrived:
		return result{resolution: noReply, cause: "no reply is coming, because the last message did not reach Clark: " + t.outcome.cause, next: t.outcome.next}, true
	}
	return result{resolution: noReply, note: "There is no new reply: the last one was already delivered.", next: "To see it again, call read_conversation"}, true
}

// lateReply serves a turn whose request ended without its reply: the connection was lost, or the result comes later.
func (a *Assist) lateReply(r request, t *turn, since []timeline.Message) (result, bool) {
	following, stored := t.after(t.notOlder(since))
	if !t.deferred() {
		found := replies(following)
		if len(found) == 0 {
			return nothingStored, false
		}
		a.turns.update(t, func(s *standing) { s.deliver(r.ID) })
		return result{}.withStored(found), true
	}

	if !stored {
		following = t.notOlder(since) // a steered message may have no entry of its own
	}
	var found []timeline.Message
	a.turns.update(t, func(s *standing) {
		told := t.outcome.text() + "\n\n" + strings.Join(s.told, "\n\n")
		for _, later := range clarks(following) {
			if !slices.Contains(s.shown, later.MessageID) && !partOf(told, later) {
				found, s.shown = append(found, later), append(s.shown, later.MessageID)
				s.deliver(r.ID)
			}
		}
	})
	if len(found) == 0 {
		return result{resolution: stillWorking, next: nothingStored.next,
			note: "No reply is stored yet. Clark is still working, unless the node restarted: then the turn may have been lost."}, false
	}
	// Nothing ties a background result to its message, so the model has to judge.
	return result{note: "This was stored after your message. If it is not the result that you wait for, call wait_for_reply again."}.withStored(found), true
}
