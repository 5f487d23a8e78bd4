package assist_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

// deliverAfter hands the node a request after a delay, whatever becomes of its connection.
func (r *rig) deliverAfter(delay time.Duration, request *http.Request, m rpc.Message) {
	detached := request.Clone(context.Background())
	detached.Body = io.NopCloser(bytes.NewReader(m.Raw))
	time.AfterFunc(delay, func() { r.practice.ServeHTTP(httptest.NewRecorder(), detached) })
}

func (r *rig) hostSaysMany(conversation string, count int) {
	for range count {
		r.practice.HostSays(conversation, "job")
	}
}

// Each of these is a moment at which a shortcut looks safe and is not.
func TestNothingIsConcludedTooSoon(t *testing.T) {
	onBoth(t, "no stop is sent before our message is in the log", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.on("ask_clark", func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) { h.Pause(request, time.Minute) })
		id := r.begin("ask_clark", "text", "held up on the way", "conversationId", c)
		time.Sleep(1300 * time.Millisecond)
		r.Send(h.Cancel(id, "user cancelled"))
		time.Sleep(30 * time.Second)
		h.Equal(t, "stops", len(r.node.Posts("stop_reply")), 0)
	})

	onBoth(t, "a message may arrive a little after its connection is lost", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.on("ask_clark", func(_ http.ResponseWriter, request *http.Request, m rpc.Message) {
			r.deliverAfter(4*time.Second, request, m)
			panic(http.ErrAbortHandler)
		})
		r.ask(c, "pay").is("model", false, `You said: "pay"`)
		h.Equal(t, "said", r.said(c), "message 1|pay")
	})

	onBoth(t, "a read that began before the node went down says nothing of what it stored last", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.begin("ask_clark", "text", "slow 3s pay", "conversationId", c)
		time.Sleep(time.Second)
		// The first read after the cut sees no reply, and takes until the node has stored one and gone down.
		var later atomic.Bool
		r.on("read_conversation", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			page := httptest.NewRecorder()
			r.practice.ServeHTTP(page, request)
			if !later.Swap(true) {
				h.Pause(request, 8*time.Second)
			}
			h.Answer(w, page.Body.Bytes())
		})
		r.node.Cut()
		time.Sleep(4 * time.Second)
		r.node.Refuse()
		r.begin("node_status")
		time.Sleep(time.Second)
		r.node.Up()
		h.Equal(t, "the first answer", string(r.result().ID), "2")
		r.result().is("model", false, `You said: "slow 3s pay"`)
	})

	onBoth(t, "another host message does not end a task", func(t *testing.T, r *rig) {
		c := r.ask("", "dispatch 30s").is("task-dispatched", false).conversation()
		r.practice.HostSays(c, "backup finished")
		h.Contains(t, r.collect(c), "backup finished", "Task task_1 finished")
	})

	onBoth(t, "our reply is found in the middle of a backlog", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		time.AfterFunc(time.Second, r.node.Cut)
		r.ask(c, "slow 50s pay").is(working, false)
		r.hostSaysMany(c, 500)
		time.Sleep(10 * time.Second) // the log is not read again this soon
		r.hostSaysMany(c, 500)
		h.Contains(t, r.wait(c).is("model", false).field("reply"), `You said: "slow 50s pay"`)
	})

	as(t, "a conversation in use outlasts more others than are remembered", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.ask(c, "slow 80s pay").is(working, false)
		for range 1100 {
			r.wait(r.practice.Seed("", 0))
		}
		r.ask(c, "slow 80s pay").is("model", false, "You said", "only once")
		h.Equal(t, "said", r.said(c), "message 1|slow 80s pay")
	})

	onBoth(t, "a read that timed out has shown nothing", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s pay").is(working, false).conversation()
		time.Sleep(time.Minute)
		r.practice.HostSays(c, "backup finished")
		h.Contains(t, r.call("read_conversation", "conversationId", c).text, "You said", "backup finished")
		r.Send(h.Cancel(r.lastID, "Request timed out"))
		time.Sleep(time.Second)
		got := r.wait(c).is("model", false, `You said: "slow 60s pay"`)
		h.Equal(t, "the rest", got.also(), "host-message: backup finished\n")
	})
}

// collect waits, as a model would, until it is told that nothing more is to come. It returns all that was new.
func (r *rig) collect(conversation string) (news string) {
	r.t.Helper()
	for range 100 {
		got := r.wait(conversation)
		if got.field("resolution") == "no-reply" {
			return news
		}
		news += got.text + "\n"
	}
	r.t.Fatalf("the waiting never ends; the last of it:\n%s", news[max(0, len(news)-500):])
	return ""
}
