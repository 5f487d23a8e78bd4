package talk

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/ui"
)

func TestATunnelThatDropsIsNoLoss(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.Node.Client.NodeIsLocal = false
		time.AfterFunc(5*time.Second, r.network.Down)
		time.AfterFunc(time.Minute, r.network.Up)
		h.Equal(t, "error", r.ask("slow 2m pay", false), nil)
		once(t, r.out.String(), `You said: "slow 2m pay"`)
		h.Equal(t, "sent", r.said(), "slow 2m pay")
	})
}

func TestWaitFindsAResultThatItsNoticeRedacts(t *testing.T) {
	for _, private := range []string{"/home/someone/notes.md", "someone@example.com", strings.Repeat("0a", 20)} {
		withRig(t, private, sandbox.Options{}, func(t *testing.T, r *rig) {
			time.AfterFunc(30*time.Second, func() { r.node.HostSays(r.id, "another job") })
			h.Equal(t, "error", r.ask("background 1m see "+private, true), nil)
			h.Equal(t, "stdout", r.out.String(), `You said: "background 1m see `+private+`"`+scripted)
			once(t, r.notes.String(), "meanwhile: another job")
		})
	}
}

func TestWaitPassesATasksNotes(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.JSON = true
		h.Equal(t, "error", r.ask("dispatch 10m approval 1m", true), nil)
		h.Contains(t, r.out.String(), `"reply": "Task task_1 finished`)
	})
}

func TestWaitFollowsATaskThatItsMessageJoined(t *testing.T) {
	withRig(t, "", sandbox.Options{SteerWaiting: true}, func(t *testing.T, r *rig) {
		r.node.PersonSays(r.id, "slow 10s mine")
		other := &Shell{Node: r.Node, Out: r.Notes, Notes: r.Notes, Suggest: r.Suggest}
		go func() { _ = other.Ask(t.Context(), r.id, compose.Message{Text: "dispatch 1m build"}, false) }()
		time.Sleep(time.Second)
		h.Equal(t, "error", r.ask("and test it", true), nil)
		once(t, r.out.String(), "Task task_1 finished")
	})
}

func TestWaitOnANodeThatListsNoWork(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == "/work" {
				http.NotFound(w, request)
			}
			return request.URL.Path == "/work"
		}
		time.AfterFunc(10*time.Second, func() { r.node.HostSays(r.id, "theirs") })
		h.Equal(t, "error", r.ask("/background slow 1m ours", true), nil)
		once(t, r.out.String(), `You said: "slow 1m ours"`)
		once(t, r.notes.String(), "does not list its work")
		h.Equal(t, "theirs is shown", strings.Contains(r.out.String(), "theirs"), false)
	})
}

func TestWaitStaysThroughAnApproval(t *testing.T) {
	withRig(t, "given", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonApproves(r.id, "slow 1m") })
		h.Equal(t, "error", r.ask("approval deploy", true), nil)
		once(t, r.out.String(), "[approval ", `You said: "Approved: deploy"`)
		once(t, r.notes.String(), "waiting for a person")
	})
	withRig(t, "denied", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonDenies(r.id) })
		fails(t, r.ask("approval deploy", true), "was denied")
	})
	withRig(t, "left to expire", sandbox.Options{}, func(t *testing.T, r *rig) {
		fails(t, r.ask("approval deploy", true), "expired")
	})
}

func TestWordsThatTheHostTakes(t *testing.T) {
	withRig(t, "refused", sandbox.Options{}, func(t *testing.T, r *rig) {
		fails(t, r.ask("start the dev server", false), "nine words or more")
	})
	for _, text := range []string{"go back", "/new"} {
		withRig(t, text, sandbox.Options{}, func(t *testing.T, r *rig) {
			h.Equal(t, "error", r.ask(text, false), nil)
			once(t, r.notes.String(), "nothing was done")
		})
	}
}

func TestWaitGoesByNoClock(t *testing.T) {
	for _, skew := range []time.Duration{-3 * time.Second, 3 * time.Second, -9 * time.Hour, 9 * time.Hour} {
		for _, request := range []string{"/background slow 1m ours", "task 1m ours", "job 1m ours"} {
			withRig(t, fmt.Sprint(skew, request), sandbox.Options{ClockSkew: skew}, func(t *testing.T, r *rig) {
				h.Equal(t, "error", r.ask(request, true), nil)
				h.Equal(t, "working", len(r.node.Working(r.id)), 0)
				stored := r.node.Messages(r.id)
				h.Contains(t, r.out.String(), "\n\n"+stored[len(stored)-1].Text()+"\n")
			})
		}
	}
}

func TestWaitOutlastsAGrantedCommand(t *testing.T) {
	withRig(t, "that runs until the card has expired", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonApproves(r.id, "runs 20m") })
		h.Equal(t, "error", r.ask("approval deploy", true), nil)
		once(t, r.notes.String(), "waiting for a person", "the command is running")
		once(t, r.out.String(), `You said: "Approved: deploy"`)
	})
	withRig(t, "that is then refused", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonApproves(r.id, "refused") })
		fails(t, r.ask("approval deploy", true), "no longer waits")
	})
	withRig(t, "after which Clark begins a task", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonApproves(r.id, "task 5m") })
		h.Equal(t, "error", r.ask("approval deploy", true), nil)
		once(t, r.out.String(), "Task task_1 finished")
	})
	withRig(t, "after which Clark is cut off by a crash", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonApproves(r.id, "slow 1h") })
		time.AfterFunc(2*time.Minute, func() { r.restart(time.Minute) })
		fails(t, r.ask("approval deploy", true), "no longer working")
	})
}

func TestWaitIsNotHeldByOthers(t *testing.T) {
	withRig(t, "earlier work, a terminal and another's approval", sandbox.Options{}, func(t *testing.T, r *rig) {
		h.Equal(t, "error", r.ask("/background slow 15m theirs", false), nil)
		h.Equal(t, "error", r.ask("approval theirs", false), nil)
		began := time.Now()
		h.Equal(t, "error", r.ask("terminal", true), nil)
		h.Equal(t, "waited", time.Since(began) < time.Second, true)
	})
	withRig(t, "a request that the node refuses", sandbox.Options{}, func(t *testing.T, r *rig) {
		for range 13 {
			h.Equal(t, "error", r.ask("/background slow 15m theirs", false), nil)
		}
		fails(t, r.ask("/background slow 15m theirs", true), "lists no work")
	})
}

func TestWaitsAtOnceNeverGiveAnothersResultAlone(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		start := "/background slow 1m " + strings.Repeat("the same words ", 10)
		var asks sync.WaitGroup
		for i := range 4 {
			asks.Go(func() {
				var out, notes output
				shell := &Shell{Node: r.Node, Out: ui.Screen{Out: &out}, Notes: ui.Screen{Out: &notes}, Suggest: r.Suggest}
				own := fmt.Sprint("number ", i)
				h.Equal(t, "error", shell.Ask(t.Context(), r.id, compose.Message{Text: start + own}, true), nil)
				h.Contains(t, out.String(), own)
				several := strings.Count(out.String(), "You said") > 1
				h.Equal(t, "said to be several, in "+notes.String(), strings.Contains(notes.String(), "all that may be"), several)
			})
		}
		asks.Wait()
	})
}

func TestCtrlCSparesAMessageThatWaitsBehindOurs(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, func() { r.node.PersonSays(r.id, "mine") })
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		h.Equal(t, "error", r.Ask(ctx, r.id, compose.Message{Text: "slow 1h"}, false), context.DeadlineExceeded)
		h.Equal(t, "running", r.node.Running(r.id), "slow 1h")
		once(t, r.notes.String(), "nothing was stopped", "drop every message that waits")
	})
}

func TestWaitFailsOnARecordOfExpiry(t *testing.T) {
	expire := func(message *timeline.Message, _ string) {
		if message.Blocks[0].Args.ApprovalID != "" {
			message.Blocks[0].Args.Decision = "expired"
		}
	}
	withRig(t, "", sandbox.Options{BeforeStore: expire}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.PersonDenies(r.id) })
		fails(t, r.ask("approval deploy", true), "was expired")
	})
}
