package sessions

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// TestProtocol sends overlapping calls, batches and garbage, with and without
// assist, to a node that stalls, resets, restarts and answers nonsense.
func TestProtocol(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		practice := sandbox.New(sandbox.Options{Token: h.Token, Older: seed%3 == 0})
		node := h.NewNode(t, unreliable(practice, newDice(seed, 2)))
		t.Cleanup(practice.Close)
		script := &script{dice: newDice(seed, 1), node: node, practice: practice, cancelled: map[string]bool{}}
		for range 3 {
			script.conversations = append(script.conversations, practice.Seed("", 2))
		}
		session := h.Start(t, bridge.Bridge{Verbose: true, Sequential: seed%7 == 0}, node.Client(), assisted)
		session.Send(initialize([]string{"script", "cursor"}[seed%2]))
		for range 60 {
			script.step(session)
		}
		node.Up()
		lines, _ := session.Finish()
		script.checkOutput(t, lines, session.Log())
		checkArrivals(t, node.Posts("ask_clark", "create_conversation"))
	})
}

// unreliable serves the sandbox, but fails one request in four in some way.
func unreliable(practice *sandbox.Node, random dice) h.Responder {
	var mu sync.Mutex
	return func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
		mu.Lock()
		roll, stall := random.IntN(30), time.Duration(random.IntN(60_000))*time.Millisecond
		mu.Unlock()
		switch roll {
		case 0:
			panic(http.ErrAbortHandler)
		case 1:
			practice.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(w, request.Header.Get("Authorization"), http.StatusBadGateway)
		case 3:
			_, _ = io.WriteString(w, []string{"", "<html>", `{"jsonrpc":"2.0","id":"x","result":1}`, `{"jsonrpc":"2.0","id":null,"result":7}`, `{"jsonrpc":`}[int(stall/time.Millisecond)%5])
		case 4:
			w.WriteHeader(http.StatusAccepted)
		case 5, 6:
			if h.Pause(request, stall) {
				practice.ServeHTTP(w, request)
			}
		default:
			practice.ServeHTTP(w, request)
		}
	}
}

// script writes a random session. Ids count up from 1, and each changing call carries its id as its text.
type script struct {
	dice
	node          *h.Node
	practice      *sandbox.Node
	conversations []string
	lastID        int
	cancelled     map[string]bool
}

func (s *script) step(session *h.Session) {
	var text string
	switch roll := s.IntN(20); roll {
	case 0:
		s.node.Down()
		s.practice.Restart()
	case 1, 2, 3:
		s.node.Up()
	case 4, 5, 6:
		time.Sleep(time.Duration(s.ExpFloat64() * float64([]time.Duration{time.Millisecond, time.Second, time.Minute}[roll-4])))
	case 7:
		text = []string{"garbage", `{"jsonrpc":"2.0","params":`, "", "[]", `{"method":"x`, `{"jsonrpc":"2.0","method":"notifications/x"}`}[s.IntN(6)]
	case 8:
		text = "[" + s.request() + ",\n" + s.request() + "," + s.request() + "]"
	case 9, 10:
		id := max(1, s.lastID-s.IntN(4))
		s.cancelled[fmt.Sprint(id)] = true
		text = h.Cancel(id, []string{"", "user", "timeout"}[s.IntN(3)])
	case 11:
		indented := jsontext.Value(s.request())
		_ = indented.Indent()
		text = string(indented)
	default:
		text = s.request()
	}
	for text += []string{"\n", "\r\n"}[s.IntN(2)]; text != ""; {
		cut := 1 + s.IntN(len(text))
		session.Write(text[:cut])
		text = text[cut:]
	}
}

func (s *script) request() string {
	s.lastID++
	id, conversation := s.lastID, s.conversations[s.IntN(len(s.conversations))]
	text := []string{"", "slow 2s ", "slow 100s ", "fail ", "background 5s ", "crash "}[s.IntN(6)] + fmt.Sprint("#", id)
	switch s.IntN(12) {
	case 0:
		return h.Request(id, []string{"ping", "tools/list", "server/discover", "nonsense"}[s.IntN(4)])
	case 1:
		return h.Call(id, "create_conversation", "title", fmt.Sprint("title #", id))
	case 2:
		return h.Call(id, "ask_clark", "text", text)
	case 3:
		return h.Call(id, []string{"stop_reply", "stop_all_work"}[s.IntN(2)], "conversationId", conversation)
	case 4, 5, 6:
		return h.Call(id, []string{"read_conversation", "wait_for_reply"}[s.IntN(2)], "conversationId", conversation)
	}
	return strings.Replace(h.Call(id, "ask_clark", "text", text, "conversationId", conversation),
		`"params":{`, fmt.Sprintf(`"params":{"_meta":{"progressToken":%d},`, id), 1)
}

func (s *script) checkOutput(t *testing.T, lines []h.Line, log string) {
	answers := map[string]int{}
	for _, line := range lines {
		log += string(line.Raw)
		if token := line.AllParams().Get("progressToken"); line.Method == rpc.Progress && answers[string(token)] > 0 {
			t.Errorf("progress after the answer to %s", token)
		}
		items := []jsontext.Value{line.Raw}
		if line.Raw[0] == '[' {
			items = rawjson.Items(line.Raw, 9)
		}
		for _, item := range items {
			message, _ := rpc.Parse(item)
			h.Equal(t, "problem", message.Problem(), "")
			if message.IsResponse() {
				answers[string(message.ID)]++
			}
		}
	}
	for id := range s.lastID + 1 {
		if count := answers[fmt.Sprint(id)]; count > 1 || (count == 0 && !s.cancelled[fmt.Sprint(id)]) {
			t.Errorf("request %d got %d answers", id, count)
		}
	}
	h.Equal(t, "the token was printed", strings.Contains(log, h.Token), false)
}

func checkArrivals(t *testing.T, changing []h.Post) {
	seen, newest := map[string]bool{}, map[string]int{}
	for _, post := range changing {
		key := post.Name + string(post.Text) + string(rawjson.ObjectOf(post.AllParams().Get("arguments")).Get("title"))
		if seen[key] {
			t.Errorf("delivered twice: %s", post.Raw)
		}
		seen[key] = true
		if _, number, found := strings.Cut(rawjson.String(post.Text), "#"); found && post.Conversation != "" {
			id, _ := strconv.Atoi(number)
			if id < newest[post.Conversation] {
				t.Errorf("%d arrived after %d in %s", id, newest[post.Conversation], post.Conversation)
			}
			newest[post.Conversation] = id
		}
	}
}
