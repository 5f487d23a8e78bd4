package sessions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
)

// The reasons that clients give for a cancellation.
const (
	timedOut  = "McpError: MCP error -32001: Request timed out"
	userAbort = "AbortError: This operation was aborted"
)

// call is one tool call by a client, and what came of it.
type call struct {
	tool, conversation, text, question string
	// count is how many of the newest messages a read asks for, or "".
	count string
	// process counts the client's restarts before the call.
	process    int
	began, end time.Duration
	// result is nil if the call was cancelled before its answer.
	result *result
	// cancelled is the reason given for cancelling it, early or late.
	cancelled string
	// before and after are what went on in its conversation as it began and was answered.
	before, after truth
	// last marks the message that ends the session, which must get through.
	last bool
}

// heard reports whether the model saw the result. After a time-out it did not.
func (c *call) heard() bool { return c.result != nil && c.cancelled != timedOut }

// aborted reports whether the person cancelled the call before its answer.
func (c *call) aborted() bool { return c.result == nil && c.cancelled == userAbort }

func (c *call) sends() bool { return c.tool == askTool || c.tool == answerTool }

type result struct {
	IsError bool
	Content []struct{ Text string }
	Fields  struct {
		ConversationID, Resolution, Reply, Note, Cause, NextStep string
		Incomplete                                               bool
		AlsoStored                                               []struct{ Kind, Text, InReplyTo, Cause, WorkID string }
		AlreadyDelivered                                         json.RawMessage
		Unread                                                   *struct{ Count, After int }
	} `json:"structuredContent"`
}

func (r *result) text() string {
	var text strings.Builder
	for _, item := range r.Content {
		text.WriteString(item.Text)
	}
	return text.String()
}

// reply is the turn's own text. That of a failed turn is its cause.
func (r *result) reply() string { return r.Fields.Reply + r.Fields.Cause }

func (r *result) notSent() bool { return r.IsError && strings.HasPrefix(r.Fields.Cause, "not sent") }

// client plays an AI client and its model, which makes one call at a time.
type client struct {
	dice
	name  string
	world *world
	link  *link
	// limit is how soon this kind of client needs an answer; zero is never.
	kind  string
	limit time.Duration
	// impatient clients time out at random, from which a bridge may learn a shorter limit.
	impatient bool

	filter        bridge.Filter
	session       *h.Session
	process       int
	calls         []*call
	conversations []string
	// sent is the last message, which the model may repeat.
	sent call
	// question is one that Clark has just asked this client.
	question call
}

func newClient(w *world, name string, own, network dice) *client {
	c := &client{dice: own, name: name, world: w, conversations: slices.Clone(w.shared)}
	c.impatient = own.oneIn(2)
	c.kind = pick(own, "claude-ai", "claude-ai", "cursor", "claude-code")
	c.limit = map[string]time.Duration{"claude-ai": 45 * time.Second, "cursor": 25 * time.Second}[c.kind]
	c.link = &link{world: w, client: c, dice: network, looked: map[string]time.Duration{}}
	c.link.Node = h.NewNode(w.t, c.link.serve)
	c.link.Tunnel, c.link.onlyMCP = own.oneIn(3), own.oneIn(5)
	return c
}

// cannotQueue reports whether the bridge has no route that is known to queue a message.
func (c *client) cannotQueue() bool { return c.link.onlyMCP || c.world.options.Older }

func (c *client) start() {
	c.world.note("", "%s starts as %s, tunnel=%t onlyMCP=%t", c.name, c.kind, c.link.Tunnel, c.link.onlyMCP)
	c.session = h.Start(c.world.t, bridge.Bridge{Filter: c.filter}, c.link.Client(), assisted)
	c.session.Send(initialize(c.kind))
	c.session.NextWithin(time.Minute)
}

func (c *client) play() {
	c.start()
	for range 20 {
		time.Sleep(c.aWhile())
		if c.world.unhurried && c.oneIn(4) {
			time.Sleep(c.upTo(pick(c.dice, 10*time.Minute, 2*time.Hour)))
		}
		id := pick(c.dice, c.conversations...)
		if c.sent.conversation != "" && !c.oneIn(4) {
			id = c.sent.conversation
		}
		switch roll := c.IntN(40); {
		case c.question.question != "" && roll < 30:
			c.sent, c.question = c.question, call{}
			c.do(c.sent)
		case roll < 14 || c.sent.tool == "":
			c.sent = call{tool: askTool, conversation: id, text: c.compose()}
			if c.oneIn(12) {
				c.sent.conversation = ""
			}
			c.do(c.sent)
		case roll < 22:
			c.do(c.sent)
		case roll < 33:
			c.do(call{tool: waitTool, conversation: id})
		case roll < 37:
			c.do(call{tool: readTool, conversation: id, count: pick(c.dice, "", "", "1", "3")})
		case roll < 38:
			c.do(call{tool: stopTool, conversation: id})
		default:
			_, _ = c.session.Finish()
			c.process++
			c.start()
		}
	}
}

// compose returns a message. Most are words that others say too.
func (c *client) compose() string {
	own := fmt.Sprint(" ", c.name, len(c.calls))
	switch roll := c.IntN(20); {
	case roll == 0:
		// A bridge does not hold so long a reply, and must find it again.
		return pick(c.dice, "big 70000", "slow 30s big 70000") + own
	case roll < 3 && c.world.unhurried:
		return "slow 2h" + own
	case roll < 10:
		return pick(c.dice, "yes", "slow 2s yes", "slow 50s yes", "slow 70s pay")
	case roll < 13 && !c.world.options.RestampReplies:
		return pick(c.dice, "task 40s", "slow 2s task 20s approval", "job 30s fail", "/background slow 70s", "/background slow 5s fail",
			"terminal", "slow 5s fallback 40s") + own
	case roll < 18 || c.world.options.RestampReplies:
		return pick(c.dice, "any news?", "slow 30s", "slow 150s", "slow 50s fail", "approval", "slow 50s approval", "question text") + own
	}
	return pick(c.dice, "background 30s", "dispatch 30s", "refuse", "park", "/sessions", "slow 5s crash") + own
}

// do makes a call, and sometimes cancels it before or after its answer.
func (c *client) do(request call) {
	patience, early, late := 12*time.Minute, timedOut, ""
	if request.sends() || request.tool == waitTool {
		switch roll := c.IntN(16); {
		case roll < 3 && c.impatient:
			patience = c.aWhile()
		case roll < 5 && c.impatient:
			late = timedOut
		case roll == 5:
			patience, early = c.aWhile(), userAbort
		case roll > 11:
			late = userAbort
		}
	}
	made := c.await(request, patience, early)
	if made.result != nil && late != "" {
		time.Sleep(c.upTo(5 * time.Millisecond))
		c.cancel(made, late)
	}
	if made.heard() && made.sends() {
		c.learn(made)
	}
}

var questionID = regexp.MustCompile(`question_\d+`)

// learn keeps the ids that a result gave the model.
func (c *client) learn(made *call) {
	fields := made.result.Fields
	if fields.ConversationID != "" && !slices.Contains(c.conversations, fields.ConversationID) {
		c.conversations = append(c.conversations, fields.ConversationID)
	}
	if id := questionID.FindString(fields.Reply); id != "" && strings.HasPrefix(made.text, "question") {
		c.question = call{tool: answerTool, conversation: fields.ConversationID, question: id, text: pick(c.dice, "Bo ", "slow 70s Bo ") + id}
	}
}

// send writes a call. Its id is its place among the client's calls, from 1.
func (c *client) send(request call) *call {
	made := &request
	made.process, made.began = c.process, c.world.now()
	made.before = c.world.truthOf(made.conversation)
	c.calls = append(c.calls, made)
	var arguments []string
	for _, pair := range [][]string{{"conversationId", made.conversation}, {"text", made.text}, {"questionId", made.question}, {"last", made.count}} {
		if pair[1] != "" {
			arguments = append(arguments, pair...)
		}
	}
	c.world.note(made.conversation, "%s calls %s %q", c.name, made.tool, made.text)
	c.session.Send(h.Call(len(c.calls), made.tool, arguments...))
	return made
}

// receive gives answers to their calls until done reports true, or the time has passed.
func (c *client) receive(within time.Duration, done func() bool) {
	for deadline := c.world.now() + within; !done(); {
		line, ok := c.session.NextWithin(deadline - c.world.now())
		if !ok {
			return
		}
		id, _ := strconv.Atoi(string(line.ID))
		if id == 0 || c.calls[id-1].cancelled != "" {
			continue
		}
		made := c.calls[id-1]
		made.end, made.result = c.world.now(), &result{IsError: line.Error != nil}
		if err := json.Unmarshal(line.Result, made.result); err != nil {
			c.world.t.Errorf("%v in %s", err, line.Raw)
		}
		made.after = c.world.truthOf(made.result.Fields.ConversationID)
		c.world.note(made.conversation, "%s gets %s, for %s %q", c.name, made.result.summary(), made.tool, made.text)
	}
}

// await makes a call and waits for its answer, or cancels it when patience ends.
func (c *client) await(request call, patience time.Duration, reason string) *call {
	made := c.send(request)
	c.receive(patience, func() bool { return made.result != nil })
	if made.result == nil {
		made.end = c.world.now()
		c.cancel(made, reason)
	}
	return made
}

func (r *result) summary() string {
	f := r.Fields
	summary := fmt.Sprintf("%s isError=%t reply=%v", cmp.Or(f.Resolution, "a result"), r.IsError, tags.FindAllString(f.Reply, 3))
	if all := tags.FindAllString(r.text(), -1); len(all) > 0 {
		summary += fmt.Sprint(" text=", all[max(0, len(all)-5):])
	}
	if f.Unread != nil {
		summary += fmt.Sprintf(" unread=%+v", *f.Unread)
	}
	return summary + fmt.Sprintf(" %.110s", f.Cause)
}

// cancel cancels the newest call.
func (c *client) cancel(made *call, reason string) {
	made.cancelled = reason
	c.world.note(made.conversation, "%s cancels: %s", c.name, reason)
	c.session.Send(h.Cancel(len(c.calls), reason))
}

// finish collects what is left in each conversation, and sees that it takes a message again.
func (c *client) finish() {
	for _, id := range c.conversations {
		for range 2 {
			c.await(call{tool: waitTool, conversation: id}, time.Minute, timedOut)
		}
		if c.cannotQueue() || c.link.hangs(id) {
			// Only a stop that finds nothing running can then show that a message with no reply is over.
			c.await(call{tool: stopTool, conversation: id}, time.Minute, timedOut)
		}
		c.await(call{tool: askTool, conversation: id, text: "goodbye " + c.name, last: true}, time.Minute, timedOut)
	}
	_, _ = c.session.Finish()
}
