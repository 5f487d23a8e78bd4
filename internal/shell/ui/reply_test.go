package ui

import (
	"encoding/json"
	"strings"
	"testing"

	"clarkcant/internal/node/timeline"
)

func messageOf(t *testing.T, role, blocks string) timeline.Message {
	t.Helper()
	var message timeline.Message
	if err := json.Unmarshal([]byte(`{"role":"`+role+`","blocks":[`+blocks+`]}`), &message); err != nil {
		t.Fatal(err)
	}
	return message
}

func TestAReplyAddsWhatTheStreamLacked(t *testing.T) {
	const (
		one, two = `{"type":"text","content":"Một hai."}`, `{"type":"text","content":"Ba bốn."}`
		tool     = `{"type":"tool-activity","name":"ls","label":"Listing","status":"done"}`
		question = `{"type":"question-card","questionId":"q","status":"waiting","prompt":"Which?","options":[{"id":"a","label":"A","description":"The first"}]}`
		closing  = `{"type":"system-card","subject":"connection","title":"Answered"}`
	)
	for _, test := range []struct{ streamed, blocks, want string }{
		{"Một hai.\n\nBa bốn.", one + "," + two + "," + closing, "Một hai.\n\nBa bốn.\n"},
		{"Một h", one + "," + tool + "," + two, "Một hai.\n[tool ls: Listing — done]\nBa bốn.\n"},
		{"\nMột", one, "\nMột hai.\n"},
		{"Một ", one, "Một hai.\n"},
		{"Một hai.|Ba", one + "," + tool + "," + two, "Một hai.Ba bốn.\n"},
		{"A model that failed. Một hai.", one, "A model that failed. Một hai.\n"},
		{"Other words", one, "Other words\nMột hai.\n"},
		{"", `{"type":"reasoning","content":"hm"},` + question + "," + question, "[question q — waiting] Which?\n  - a: A (The first)\n"},
		{"", `{"type":"command-card","title":"Models","detail":"Pick","rows":[{"label":"a","current":true,"badge":{"text":"new","tone":"info"},"note":"fast"},{"label":"b"}],"empty":"None"}`, "[command-card] Models\n  Pick\n  * a (new): fast\n  - b\n"},
		{"", `{"type":"command-card","title":"Models","empty":"None"},{"type":"newer","fields":[{"label":"a","value":"b"}]}`, "[command-card] Models\n  None\n[newer]\n  a: b\n"},
	} {
		var out, notes strings.Builder
		reply := Reply{Out: Screen{Out: &out}, Notes: Screen{Out: &notes}}
		for i, piece := range strings.Split(test.streamed, "|") {
			if i > 0 {
				reply.ToolStarted("", "ls", "Listing", nil)
			}
			_ = reply.Text(piece)
		}
		if err := reply.End([]timeline.Message{messageOf(t, "assistant", test.blocks)}); err != nil || out.String() != test.want {
			t.Errorf("after %q: got %q, want %q", test.streamed, out.String(), test.want)
		}
	}
}

func TestMarkdownKeepsEachMessageInItsPlace(t *testing.T) {
	for _, test := range []struct{ role, blocks, want string }{
		{"user", `{"type":"text","content":"# a <b>\n1. c\n  d\n~~~\n*e*"}`, "## You\n\n\\# a \\<b\\>  \n1\\. c  \n&nbsp;&nbsp;d  \n~~~\n*e*\n~~~"},
		{"assistant", `{"type":"text","format":"markdown","content":"**a**\n~~~~go\n~~~"},{"type":"system-card","subject":"connection","title":"Stopped on request"}`,
			"## Clark\n\n**a**\n~~~~go\n~~~\n~~~~\n\n> \\[stopped\\] This reply is incomplete."},
	} {
		if got := markdownOf(messageOf(t, test.role, test.blocks)); got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

func TestNotesAboutAReplyStayOutOfItsText(t *testing.T) {
	var out, notes strings.Builder
	reply := Reply{Out: Screen{Out: &out}, Notes: Screen{Out: &notes}, Suggest: func(words ...string) string { return strings.Join(words, " ") }}
	reply.ToolStarted("1", "bash", "Running", []byte(`{"why":"to see","command":"go test\n./..."}`))
	reply.ToolStarted("2", "note", "", []byte(`{"count":1,"text":"`+strings.Repeat("x", 500)+`"}`))
	reply.ToolEnded("2", false, "saved")
	reply.ToolEnded("1", true, "exit 1\n")
	_ = reply.Text("**Done**")
	_ = reply.End([]timeline.Message{messageOf(t, "assistant", `{"type":"text","format":"markdown","content":"**Done**"},
		{"type":"artifact","artifactId":"a/1","label":"../$(x) báo cáo.csv"},
		{"type":"system-card","subject":"connection","detail":"Another model answered.","modelNote":{"fallback":true}}`)})
	want := "[Running] go test ./...\n[note] " + strings.Repeat("x", 190) + "...\noutput: saved\n[Running] failed: exit 1\n" +
		"to save it: api GET artifacts/a%2F1/content > a-1-..-x-báo-cáo.csv\n[note] Another model answered.\n"
	if notes.String() != want || !strings.HasPrefix(out.String(), "**Done**\n[artifact]") || strings.Contains(out.String(), "Another") {
		t.Errorf("stdout:\n%s\nstderr:\n%s", &out, &notes)
	}
}

func TestATranscriptRendersOnlyClarksMarkdown(t *testing.T) {
	var out strings.Builder
	screen, transcript := window(24), Transcript{}
	screen.Out = &out
	transcript.Print(screen, messageOf(t, "user", `{"type":"text","format":"markdown","content":"**one** two three four\n- five six seven eight nine"}`))
	transcript.Print(screen, messageOf(t, "assistant", `{"type":"text","format":"markdown","content":"**one** two three four five"}`))
	transcript.Print(screen, messageOf(t, "assistant", `{"type":"text","format":"markdown","content":"- one"},{"type":"approval-card","approvalId":"a","operationDescription":"rm **x**"}`))
	const want = "you: **one** two three\nfour\n- five six seven eight\n  nine\n\nclark: one two three\nfour five\n\nclark:\n- one\n[approval a] rm **x**\n"
	if out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}
