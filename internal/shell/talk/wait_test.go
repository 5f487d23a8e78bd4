package talk

import (
	"net/http"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/compose"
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
			time.AfterFunc(time.Minute, func() { r.node.HostSays(r.id, "another job, at the same moment") })
			h.Equal(t, "error", r.ask("background 1m see "+private, true), nil)
			h.Equal(t, "stdout", r.out.String(), `You said: "background 1m see `+private+`"`+scripted)
		})
	}
}

func TestWaitPassesATasksNotes(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.JSON = true
		h.Equal(t, "error", r.ask("dispatch 10m approval", true), nil)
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
