package bridge_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// A batch's answers are all held until its last, so only this limit bounds its memory.
func TestABatchStopsAt64MiBOfAnswers(t *testing.T) {
	h.Fake(t, "three large answers", func(t *testing.T) {
		large := []byte(`"` + strings.Repeat("x", 32<<20) + `"`)
		node, s := start(t, bridge.Bridge{}, func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, large))
		})
		s.Send("[" + h.Request(1, "x") + "," + h.Request(2, "x") + "," + h.Request(3, "x") + "]")
		answers := rawjson.Items(s.Next().Raw, 9)
		if len(answers) != 3 {
			t.Fatalf("%d answers, want 3", len(answers))
		}
		h.Equal(t, "requests sent", len(node.Posts()), 2)
		h.Equal(t, "the second answer is whole", len(answers[1]) > len(large), true)
		h.Contains(t, answers[2], `"id":3`, "-31001", "not sent", "64 MiB")
	})
}

// largeAnswersRead runs a bridge whose client never reads, and counts the large answers that it takes from the node.
// The method "large" gets one after a second, and any other a small answer at once.
func largeAnswersRead(t *testing.T, b bridge.Bridge, input string) int32 {
	var read atomic.Int32
	node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, m rpc.Message) {
		if m.Method != "large" {
			h.Echo(w, r, m)
		} else if h.Pause(r, time.Second) {
			h.Answer(w, rpc.Success(m.ID, rawjson.Quote(strings.Repeat("x", 1<<20))))
			read.Add(1)
		}
	})
	b.Handler = transport.NewMCP(node.Client(), tools.TraitsOf)
	b.EndOfInput = func() {}
	stdout, out := io.Pipe()
	held := make(chan int32, 1)
	time.AfterFunc(time.Minute, func() {
		held <- read.Load()
		stdout.Close()
	})
	_ = b.Run(t.Context(), strings.NewReader(input), out) // It ends because the client has left.
	time.Sleep(5 * time.Second)
	return <-held
}

func TestBatchesTakeFewLargeAnswersForAClientThatDoesNotRead(t *testing.T) {
	batches := func(second string) string {
		return strings.Repeat("["+h.Request(1, "large")+","+h.Request(2, second)+"]\n", 50)
	}
	h.Fake(t, "the bridge is slow to give its own answer", func(t *testing.T) {
		slowLog := func(line string) {
			if strings.HasPrefix(line, "server/discover") {
				time.Sleep(time.Second)
			}
		}
		h.Equal(t, "large answers", largeAnswersRead(t, bridge.Bridge{Verbose: true, Log: slowLog}, batches("server/discover")), 2)
	})
	h.Fake(t, "an earlier answer is still being written", func(t *testing.T) {
		input := h.Request(3, "ping") + "\n" + batches("ping")
		h.Equal(t, "large answers", largeAnswersRead(t, bridge.Bridge{Log: func(string) {}}, input), 2)
	})
}
