package talk

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/recent"
)

const scripted = "\nThis is the sandbox, and its Clark is scripted.\n"

// nodes are the ways in which nodes are known to differ.
var nodes = map[string]sandbox.Options{
	"current": {}, "older": {Older: true}, "other habits": {English: true, DoubleCards: true, RestampReplies: true},
}

func TestAskOnEveryNode(t *testing.T) {
	for name, options := range nodes {
		withRig(t, name+"/a cut reply is printed whole and once", options, func(t *testing.T, r *rig) {
			time.AfterFunc(5*time.Second, r.cut)
			h.Equal(t, "error", r.ask("drip 10s việt", false), nil)
			h.Equal(t, "stdout", r.out.String(), `You said: "drip 10s việt"`+scripted)
			h.Equal(t, "sent", r.said(), "drip 10s việt")
			once(t, r.notes.String(), "connection to the node broke")
		})
		withRig(t, name+"/stopped by someone else", options, func(t *testing.T, r *rig) {
			time.AfterFunc(5*time.Second, func() { r.node.PersonStops(r.id) })
			fails(t, r.ask("slow 1h", false), "someone else stopped the reply")
		})
		withRig(t, name+"/lost in a restart", options, func(t *testing.T, r *rig) {
			time.AfterFunc(5*time.Second, func() { r.restart(3 * time.Second) })
			fails(t, r.ask("slow 1h", false), "the node went down")
			h.Equal(t, "sent", r.said(), "slow 1h")
		})
		withRig(t, name+"/the node stays off", options, func(t *testing.T, r *rig) {
			time.AfterFunc(5*time.Second, r.network.Down)
			fails(t, r.ask("slow 1h", false), "To see what is stored: read "+r.id)
		})
		withRig(t, name+"/a question, and its follow-up after a cut", options, func(t *testing.T, r *rig) {
			r.id = r.node.Seed("", 450)
			h.Equal(t, "error", r.ask("question confirm slow 90s", false), nil)
			question, err := OpenQuestion(t.Context(), r.Node, r.id, "")
			h.Equal(t, "error", err, nil)
			time.AfterFunc(time.Minute, r.cut)
			time.AfterFunc(70*time.Second, func() { r.node.HostSays(r.id, "another job") })
			h.Equal(t, "error", r.Answer(t.Context(), r.id, question, []string{"no"}, false), nil)
			once(t, r.out.String(), "[question ", `You said: "My answer: no"`)
			h.Equal(t, "another job's result is shown", strings.Contains(r.out.String(), "another job"), false)
			once(t, r.notes.String(), "to answer:")
		})
	}
}

func TestAnAnswersJSONHasTheNodesBodyHoweverLarge(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.JSON = true
		h.Equal(t, "error", r.ask("question confirm big 200000", false), nil)
		question, _ := OpenQuestion(t.Context(), r.Node, r.id, "")
		h.Equal(t, "error", r.Answer(t.Context(), r.id, question, []string{"no"}, false), nil)
		once(t, r.out.String(), `"ok": true`, `"note": "My answer: no"`)
	})
}

func TestTheEndOfTheContext(t *testing.T) {
	interrupted := func(r *rig, text string, wait bool) {
		ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Second)
		defer cancel()
		h.Equal(r.t, "error", r.Ask(ctx, r.id, compose.Message{Text: text}, wait), context.DeadlineExceeded)
	}
	withRig(t, "stops our reply after a cut", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.cut)
		interrupted(r, "slow 1h", false)
		h.Equal(t, "running", r.node.Running(r.id), "")
	})
	withRig(t, "leaves another's reply", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.node.PersonSays(r.id, "slow 1h")
		interrupted(r, "hello", false)
		h.Equal(t, "running", r.node.Running(r.id), "slow 1h")
		once(t, r.notes.String(), "nothing was stopped")
	})
	withRig(t, "leaves background work", sandbox.Options{}, func(t *testing.T, r *rig) {
		interrupted(r, "background 10m", true)
		once(t, r.notes.String(), "Clark goes on", "read "+r.id)
	})
}

func TestWaitPrintsOurResult(t *testing.T) {
	for _, request := range []string{"background 5m ours", "dispatch 5m ours", "/background slow 5m ours", "steer 5m ours"} {
		withRig(t, request, sandbox.Options{}, func(t *testing.T, r *rig) {
			other := &Shell{Node: r.Node, Out: r.Notes, Notes: r.Notes, Suggest: r.Suggest}
			if !strings.HasPrefix(request, "steer") {
				for i, theirs := range []string{"background 1m theirs", "dispatch 2m theirs", "background 6m theirs"} {
					time.AfterFunc(time.Duration(i+1)*time.Second, func() { _ = other.Ask(t.Context(), r.id, compose.Message{Text: theirs}, false) })
				}
			}
			time.AfterFunc(time.Minute, func() { r.node.HostSays(r.id, "theirs too, about task_10") })
			r.Node.Client.NodeIsLocal = false // the node works on behind a tunnel
			time.AfterFunc(3*time.Minute, r.network.Down)
			time.AfterFunc(4*time.Minute, r.network.Up)
			began := time.Now()
			h.Equal(t, "error", r.ask(request, true), nil)
			if out := r.out.String(); strings.Contains(out, "theirs") || !strings.Contains(out, `5m ours"`) || time.Since(began) < 5*time.Minute {
				t.Errorf("after %v:\n%s", time.Since(began), out)
			}
			once(t, r.notes.String(), "still trying", "the node is back")
		})
	}
}

func TestWaitEndsWithoutAResult(t *testing.T) {
	for request, want := range map[string]string{"background 1m fail": "did not succeed", "dispatch 1m fail": "did not succeed", "background 10m": "no result and no notice"} {
		withRig(t, request, sandbox.Options{}, func(t *testing.T, r *rig) {
			restart := time.AfterFunc(5*time.Minute, func() { r.restart(time.Minute) })
			defer restart.Stop()
			r.JSON = true
			fails(t, r.ask(request, true), want)
			h.Contains(t, r.out.String(), `"cause": `)
		})
	}
	withRig(t, "silent", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Minute, func() { r.node.HostSays(r.id, "theirs") })
		h.Equal(t, "error", r.ask("background 1m silent", true), nil)
		h.Equal(t, "stdout", r.out.String(), "")
		once(t, r.notes.String(), "stored no result")
	})
	withRig(t, "the notice is gone", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == "/inbox" {
				fmt.Fprint(w, "{}")
			}
			return request.URL.Path == "/inbox"
		}
		time.AfterFunc(30*time.Second, func() { r.node.HostSays(r.id, "theirs") })
		h.Equal(t, "error", r.ask("background 1m", true), nil)
		h.Equal(t, "stdout", r.out.String(), `You said: "background 1m"`+scripted)
	})
}

func TestASlowUploadShowsProgress(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.intercept = func(_ http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == "/attachments" {
				time.Sleep(3 * time.Second)
			}
			return false
		}
		file := compose.Attachment{Name: "a.txt", Type: "text/plain", Data: []byte("abc"), From: "a.txt"}
		h.Equal(t, "error", r.Ask(t.Context(), r.id, compose.Message{Text: "hi", Attachments: []compose.Attachment{file}}, false), nil)
		once(t, r.notes.String(), "uploading file 1 of 1: 100% of 3 bytes, a.txt")
	})
}

func TestLastIsSetWhenAMessageIsSentAndNotWhenItsTurnEnds(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		store := recent.Store{StateHome: t.TempDir()}
		r.Recent = store
		time.AfterFunc(time.Minute, func() {
			if last, _ := store.Get(); last != r.id {
				t.Errorf("in mid-turn, last is %q", last)
			}
			_ = store.Set("a later one") // checked below
		})
		h.Equal(t, "error", r.ask("slow 5m", false), nil)
		last, _ := store.Get()
		h.Equal(t, "last", last, "a later one")
	})
}
