package assist_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

func takesForms(r *rig) { r.capabilities = `"elicitation":{}` }

// form asks, and returns the request that the person is then shown.
func (r *rig) form(text string) h.Line {
	r.t.Helper()
	r.begin("ask_clark", "text", text)
	request := r.Next()
	h.Equal(r.t, "method", request.Method, "elicitation/create")
	return request
}

func (r *rig) respond(request h.Line, members string) {
	r.Send(`{"jsonrpc":"2.0","id":` + string(request.ID) + `,` + members + `}`)
}

func TestQuestionsGoToThePerson(t *testing.T) {
	for kind, c := range map[string]struct{ shows, content, sent, words string }{
		"text":    {`"type":"string"`, `{"answer":"teal"}`, `"text":"teal"`, "teal"},
		"confirm": {`"enum":["no","yes"],"enumNames":["No","Yes"]`, `{"answer":"no"}`, `"confirmed":false`, "no"},
		"single":  {`"enum":["red","green","blue"],"enumNames":["Red","Green","Sky blue"]`, `{"answer":"green"}`, `"optionIds":["green"]`, "Green"},
		"multi":   {`"option01":{"type":"boolean","title":"Red"`, `{"option01":true,"option02":false,"option03":true}`, `"optionIds":["red","blue"]`, "Red, Sky blue"},
	} {
		as(t, kind, "goose-cli", takesForms, func(t *testing.T, r *rig) {
			request := r.form("question " + kind + " Which?")
			h.Contains(t, request.Raw, c.shows)
			h.Equal(t, "times that the prompt is shown", strings.Count(string(request.Raw), "Which?"), 1)
			r.respond(request, `"result":{"action":"accept","content":`+c.content+`}`)
			got := r.result().is("model", false, c.words)
			stored := r.practice.Messages(got.conversation())
			h.Equal(t, "all three", got.field("reply")+got.field("answer")+got.field("followUp"), stored[1].FullText()+c.words+stored[len(stored)-1].FullText())
			h.Contains(t, r.node.Posts("answer_question")[0].Raw, c.sent)
			h.Equal(t, "next step", got.field("nextStep"), "")
		})
	}

	for _, response := range []string{`"result":{"action":"decline"}`, `"result":{"action":"cancel"}`, `"error":{"code":-32601,"message":"no"}`, `"result":{"action":"accept"}`,
		`"result":{"action":"accept","content":{"answer":"maybe"}}`, `"result":{"action":"decline","content":{"answer":"yes"}}`} {
		as(t, response, "claude-code", takesForms, func(t *testing.T, r *rig) {
			for range 2 {
				r.respond(r.form("question confirm Sure?"), response)
				r.result().is("model", false, "Sure?", "answer_question", "may not have seen it")
			}
			h.Equal(t, "posts but for the handshake, creations, asks and reads", len(r.node.Posts())-2-len(r.node.Posts("create_conversation", "ask_clark", "read_conversation")), 0)
		})
	}

	as(t, "yes agrees", "claude-code", takesForms, func(t *testing.T, r *rig) {
		r.respond(r.form("question confirm Sure?"), `"result":{"action":"accept","content":{"answer":"yes"}}`)
		r.result().is("model", false, "My answer: yes")
		h.Contains(t, r.node.Posts("answer_question")[0].Raw, `"confirmed":true`)
	})

	as(t, "a form repeats its call's _meta, but for the progress token", "goose-cli", takesForms, func(t *testing.T, r *rig) {
		r.Send(strings.Replace(h.Call(1, "ask_clark", "text", "question"), `"arguments"`, `"_meta":{"session":"s1","progressToken":7,"call":{"n":2}},"arguments"`, 1))
		request := r.Next()
		h.Equal(t, "_meta", string(request.AllParams().Get("_meta")), `{"session":"s1","call":{"n":2}}`)
	})

	as(t, "after two minutes of silence, the model gets it and no more are put", "claude-code", takesForms, func(t *testing.T, r *rig) {
		request := r.form("question confirm Sure?")
		h.Equal(t, "then", r.Next().Method, rpc.Cancelled)
		h.Equal(t, "answered at", r.result().is("model", false, "answer_question").At.Truncate(time.Second), 2*time.Minute)
		r.respond(request, `"result":{"action":"accept","content":{"answer":"yes"}}`)
		r.ask("", "question confirm Again?").is("model", false, "answer_question")
		h.Equal(t, "answers", len(r.node.Posts("answer_question")), 0)
	})

	as(t, "a repeat after a time-out in the follow-up joins it", "claude-code", takesForms, func(t *testing.T, r *rig) {
		r.respond(r.form("question text Which?"), `"result":{"action":"accept","content":{"answer":"slow 70s teal"}}`)
		time.Sleep(time.Minute)
		r.Send(h.Cancel(r.lastID, "Request timed out"))
		h.Contains(t, r.ask("", "question text Which?").is("model", false, "teal", "only once").also(), "earlier-reply: ")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	as(t, "an answer that the node refuses is no error of the ask", "claude-code", takesForms, func(_ *testing.T, r *rig) {
		request := r.form("question confirm Sure?")
		r.on("answer_question", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"isError":true,"content":[{"type":"text","text":"QUESTION_CLOSED: answered"}]}`)))
		})
		r.respond(request, `"result":{"action":"accept","content":{"answer":"yes"}}`)
		r.result().is("model", false, "Sure?", "QUESTION_CLOSED", "Do not send")
	})

	as(t, "a slow follow-up is collected later", "goose-cli", takesForms, func(_ *testing.T, r *rig) {
		r.respond(r.form("question text Which?"), `"result":{"action":"accept","content":{"answer":"slow 5m teal"}}`)
		r.wait(r.result().is(working, false, "Which?", "teal").conversation()).is("model", false, "teal")
	})

	for name, c := range map[string]struct {
		client, text string
		setUp        func(*rig)
	}{
		"the client declared none":  {"claude-code", "question", nil},
		"it takes only links":       {"claude-code", "question", func(r *rig) { r.capabilities = `"elicitation":{"url":{}}` }},
		"under a minute is left":    {"goose-cli", "slow 215s question", takesForms},
		"answer_question is denied": {"claude-code", "question", func(r *rig) { takesForms(r); r.bridge.Filter.Deny = []string{"answer_question"} }},
		"it is an approval":         {"claude-code", "approval", takesForms},
		"it asks for a credential":  {"claude-code", "credential", takesForms},
	} {
		as(t, "not when "+name, c.client, c.setUp, func(_ *testing.T, r *rig) { r.ask("", c.text).is("model", false) })
	}
}
