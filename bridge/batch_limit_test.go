package bridge_test

import (
	"net/http"
	"strings"
	"testing"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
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
