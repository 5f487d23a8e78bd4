package talk

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/prompt"
)

func TestFollowPrintsEachMessageOnceThroughARestart(t *testing.T) {
	for name, options := range nodes {
		for _, last := range []int{Everything, 0, 2} {
			withRig(t, fmt.Sprint(name, last), options, func(t *testing.T, r *rig) {
				r.JSON, r.id = true, r.node.Seed("", 700)
				time.AfterFunc(time.Minute, func() { r.node.PersonSays(r.id, "hello\nthere") })
				time.AfterFunc(2*time.Minute, func() { r.restart(time.Minute); r.node.HostSays(r.id, "meanwhile") })
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
				defer cancel()
				h.Equal(t, "error", r.Read(ctx, r.id, Reading{Last: last, Follow: true}), context.DeadlineExceeded)

				want := r.node.Messages(r.id)
				if last != Everything {
					want = want[700-last:]
				}
				lines := strings.Split(strings.TrimSuffix(r.out.String(), "\n"), "\n")
				h.Equal(t, "lines", len(lines), len(want))
				for i, line := range lines {
					var got timeline.Message
					h.Equal(t, "error", json.Unmarshal([]byte(line), &got), nil)
					h.Equal(t, "message", got.MessageID, want[i].MessageID)
				}
				once(t, r.notes.String(), "still trying", "the node is back")
				h.Equal(t, "says that something was not sent", strings.Contains(r.notes.String(), "not sent"), false)
			})
		}
	}
}

func TestFollowEndsWhenTheConversationIsGone(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		began := time.Now()
		r.intercept = func(_ http.ResponseWriter, request *http.Request) bool {
			if time.Since(began) > time.Minute {
				request.URL.Path = "/conversations/conv_gone/timeline"
			}
			return false
		}
		fails(t, r.Read(t.Context(), r.id, Reading{Last: Everything, Follow: true}), "no conversation")
	})
}

func TestAQuestionIsSettledByALaterPage(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		r.id = r.node.Seed("", 498)
		h.Equal(t, "error", r.ask("question confirm", false), nil)
		question, _ := OpenQuestion(t.Context(), r.Node, r.id, "")
		h.Equal(t, "error", r.Answer(t.Context(), r.id, question, []string{"yes"}, false), nil)
		h.Equal(t, "error", r.Read(t.Context(), r.id, Reading{Last: Everything}), nil)
		once(t, r.out.String(), "you: message 1\n", "— answered]", "you: My answer: yes")
	})
}

type counter struct{ bytes atomic.Int64 }

func (c *counter) Write(text []byte) (int, error) {
	c.bytes.Add(int64(len(text)))
	return len(text), nil
}

// The node here makes up a message for each second of an hour, and keeps none. Then it is quiet for an hour.
func TestFollowingForAnHourKeepsFlatMemory(t *testing.T) {
	const size, messages = 500, 3600
	for name, follow := range map[string]func(*rig, context.Context){
		"read": func(r *rig, ctx context.Context) { _ = r.Read(ctx, r.id, Reading{Last: Everything, Follow: true}) },
		"chat": func(r *rig, ctx context.Context) { _ = r.Chat(ctx, r.id, Chatting{Prompt: &prompt.Plain{}}) },
	} {
		withRig(t, name, sandbox.Options{}, func(t *testing.T, r *rig) {
			var printed counter
			var polls atomic.Int64
			began := time.Now()
			r.Out.Out = &printed
			r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
				polls.Add(1)
				after, _ := strconv.Atoi(request.FormValue("after"))
				end := min(int(time.Since(began).Seconds()), messages)
				var page []string
				for n := after + 1; n <= end; n++ {
					page = append(page, fmt.Sprintf(`{"messageId":"m%d","role":%q,"blocks":[{"type":"text","content":"%0*d"}]}`, n, []string{"assistant", "user"}[n%2], size, n))
				}
				fmt.Fprintf(w, `{"messages":[%s],"window":{"toSequence":%d}}`, strings.Join(page, ","), end)
				return true
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go follow(r, ctx)
			heapAfter := func(wait time.Duration) int64 {
				time.Sleep(wait)
				r.network.Forget()
				runtime.GC()
				runtime.GC()
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				return int64(memory.HeapAlloc)
			}
			early, late := heapAfter(5*time.Minute), heapAfter(56*time.Minute)
			t.Logf("heap: %d KB after five minutes, %d KB after an hour", early>>10, late>>10)
			if late-early > 200<<10 || printed.bytes.Load() < size*messages {
				t.Errorf("the heap grew by %d bytes while %d were printed", late-early, printed.bytes.Load())
			}
			polls.Store(0)
			time.Sleep(time.Hour)
			if quiet := polls.Load(); quiet > 750 {
				t.Errorf("%d polls in a quiet hour", quiet)
			}
		})
	}
}

func TestAQuestionExpiresByTheNodesClock(t *testing.T) {
	withRig(t, "behind", sandbox.Options{}, func(t *testing.T, r *rig) {
		theirs := time.Now().Add(-time.Hour).UTC()
		r.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Date", theirs.Format(http.TimeFormat))
			fmt.Fprintf(w, `{"messages":[{"role":"assistant","blocks":[{"type":"question-card","questionId":"q","status":"waiting","expiresAt":%q}]}],"window":{"toSequence":1}}`,
				theirs.Add(time.Minute).Format(time.RFC3339))
			return true
		}
		if _, err := OpenQuestion(t.Context(), r.Node, r.id, ""); err != nil {
			t.Error(err)
		}
		if err := r.Read(t.Context(), r.id, Reading{Last: Everything}); err != nil {
			t.Fatal(err)
		}
		once(t, r.out.String(), "waiting")
	})
}
