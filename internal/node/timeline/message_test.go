package timeline

import (
	"encoding/json"
	"testing"
)

func decode(t *testing.T, text string) Message {
	t.Helper()
	var message Message
	if err := json.Unmarshal([]byte(text), &message); err != nil {
		t.Fatal(err)
	}
	return message
}

func TestText(t *testing.T) {
	for blocks, want := range map[string]string{
		`{"type":"text","content":" a"},{"type":"reasoning","content":"hm"},{"type":"text","content":"b\n"}`: "a\nb",

		`{"type":"tool-activity","name":"ls","label":"Listing","status":"done"}`:  "[tool ls: Listing — done]",
		`{"type":"surface","snapshot":{"textAlternative":"A chart"}}`:             "A chart",
		`{"type":"widget-ref","textAlternative":"A map"}`:                         "A map",
		`{"type":"attachment","attachment":{"filename":"a.pdf"}}`:                 "[attachment a.pdf]",
		`{"type":"reference","reference":{"kind":"skill","label":"plan"}}`:        "[reference /plan]",
		`{"type":"reference","reference":{"kind":"file","label":"plan"}}`:         "[reference @plan]",
		`{"type":"approval-card","approvalId":"a1","operationDescription":"Run"}`: "[approval a1] Run",
		`{"type":"evidence","title":" ","summary":"Seen","label":"no"}`:           "[evidence] Seen",
		`{"type":"credential-card"}`:                                              "[credential-card]",

		`{"type":"question-card","questionId":"q","status":"waiting","prompt":"Which?","options":[{"id":"a","label":"A"}]}`: "[question q — waiting] Which?\n  - a: A",
		`{"type":"newer","title":{"en":"x"},"options":7,"args":[1],"message":"Kept"},{"type":"text","content":"after"}`:     "[newer] Kept\nafter",
	} {
		if got := decode(t, `{"blocks":[`+blocks+`]}`).Text(); got != want {
			t.Errorf("%s\n got %q\nwant %q", blocks, got, want)
		}
	}
}

func TestAMessageMustBeAnObject(t *testing.T) {
	if err := json.Unmarshal([]byte(`["text"]`), new([]Message)); err == nil {
		t.Error("a string was read as a message")
	}
}

func TestWhatAMessageRecords(t *testing.T) {
	marked := decode(t, `{"hostWritten":{},"blocks":[
		{"type":"system-card","status":"blocked","detail":"No key"},
		{"type":"tool-activity","name":"ask_user_question","args":{"questionId":"q1"}}]}`)
	if !marked.ByHost() || marked.Failure() != "No key" || !marked.Closes("q1") || marked.Closes("q2") {
		t.Errorf("misread %+v", marked)
	}
	plain := decode(t, `{"hostWritten":null,"blocks":[
		{"type":"system-card","status":"done","detail":"Fine"},
		{"type":"tool-activity","name":"other","args":{"questionId":"q1"}}]}`)
	if plain.ByHost() || plain.Failure() != "" || plain.Closes("q1") {
		t.Errorf("misread %+v", plain)
	}
}

func TestReplyLeavesOutTheUser(t *testing.T) {
	says := func(role, text string) Message {
		return Message{Role: role, Blocks: []Block{{Type: TextBlock, Content: text}}}
	}
	if got := Reply([]Message{says(User, "hi"), says(Assistant, "a"), says("tool", ""), says("system", "b")}); got != "a\n\nb" {
		t.Errorf("got %q", got)
	}
}
