package conversation

import (
	"errors"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rpc"
)

// arrivalGrace is how long after a lost request its message may still reach the log.
const arrivalGrace = 5 * time.Second

// The evidence on which a turn is Lost.
var (
	ErrNeverArrived = errors.New("the connection was lost, and the message is not in the conversation")
	ErrNodeWentDown = errors.New("the node went down while Clark was working, and no reply is stored")
	ErrNotRunning   = errors.New("no reply is stored, and Clark is no longer working on the message")
)

// judgeLocked draws what follows from a look, begun at that time, that has read
// the log to its end or failed. A turn is called lost only on evidence.
func (c *thread) judgeLocked(began time.Time, failure error) {
	down := c.node.LastDown()
	wentDown := func(t *turn) bool { return failure == nil && down.After(t.sentAt) && !down.After(began) }
	c.deferred = slices.DeleteFunc(c.deferred, func(t *turn) bool { return wentDown(t) || time.Since(t.began) >= abandonedAfter })

	t := c.turn
	if t == nil {
		return
	}
	afterRequest := !t.requestOpen() && !began.Before(t.requestEnded)
	idle := !t.foundIdle.IsZero() && !began.Before(t.foundIdle)
	switch {
	case t.state != Running:
		// A message that the node answered without storing must not be taken for a later one.
		t.findable = t.findable && (failure != nil || !afterRequest || t.unfinished())
	case t.request == answered && afterRequest:
		c.concludeWithoutReplyLocked(t)
	case failure != nil:
		if afterRequest && (errors.Is(failure, ErrNoLog) || isGone(failure)) {
			c.endLocked(t, Failed, errors.Join(t.err, failure))
		}
	case t.request == answered:
	case !t.arrived() && (wentDown(t) || idle || (afterRequest && began.Sub(t.requestEnded) >= arrivalGrace)):
		c.endLocked(t, Lost, ErrNeverArrived)
	case wentDown(t):
		c.endLocked(t, Lost, ErrNodeWentDown)
	case t.arrived() && (idle || !t.prompt.open || (t.adopted && !t.prompt.runningAt(c.node.Now()))):
		c.endLocked(t, Lost, ErrNotRunning)
	}
}

func isGone(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	return ok && fault.NodeCode == "RESOURCE_NOT_FOUND"
}

// concludeWithoutReplyLocked serves a turn that the node has finished with, and to whose message the log shows no reply.
func (c *thread) concludeWithoutReplyLocked(t *turn) {
	var reply []timeline.Message
	switch {
	case t.err != nil:
		c.endLocked(t, Failed, t.err)
		return
	case t.message.Question != "":
		// The answer joined a turn that was running, and that turn's reply is its follow-up.
		t.response.Resolution = timeline.Steered
	case unstored(t.response.Resolution):
		// Only the host's answer is stored, just before the node responds.
		for _, stored := range slices.Backward(c.items) {
			if stored.Kind == FromHost && stored.Position > t.before {
				t.replyAt, stored.unrelated, reply = []int{stored.Position}, false, []timeline.Message{stored.Message}
				break
			}
		}
	}
	t.findable = t.findable && !unstored(t.response.Resolution)
	c.concludeLocked(t, reply)
}

// completeDeferredLocked ends the oldest deferred turn whose result the entry is, or
// may be: nothing ties a background result to its message. It reports whether there was one.
func (c *thread) completeDeferredLocked(entry Entry) bool {
	i := slices.IndexFunc(c.deferred, func(t *turn) bool {
		if t.response.Resolution == timeline.Steered {
			return entry.Kind == Reply
		}
		isRecord := slices.ContainsFunc(entry.Message.Blocks, func(block timeline.Block) bool { return block.Args != timeline.ToolArgs{} })
		// A task's result names the task.
		return entry.Kind == FromHost && !isRecord && strings.Contains(entry.Message.Text(), t.response.TaskID)
	})
	if i < 0 {
		return false
	}
	t := c.deferred[i]
	if entry.Kind == Reply {
		t.response.dropBody()
		t.response, t.replyAt, t.client = Response{}, []int{entry.Position}, leftWaiting
		c.concludeLocked(t, []timeline.Message{entry.Message})
	} else {
		c.deferred = slices.Delete(c.deferred, i, i+1)
	}
	return true
}
