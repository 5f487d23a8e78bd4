package timeline

import (
	"strings"
	"testing"
)

func TestFullText(t *testing.T) {
	const closing = `{"type":"text","content":"Hi"},{"type":"system-card","subject":"connection",`
	for _, test := range []struct{ blocks, want string }{
		{`{"type":"reasoning","content":"hm"},` + closing + `"title":"Answered","detail":"By m.","modelNote":{"version":1}}`, "Hi"},
		{closing + `"detail":"m was busy.","modelNote":{"fallback":true}}`, "Hi\n[note] m was busy."},
		{closing + `"detail":"m was busy.","modelNote":{"fallback":{"from":"m"}}}`, "Hi\n[note] m was busy."},
		{closing + `"detail":"By m.","modelNote":{"fallback":false}}`, "Hi"},
		{closing + `"detail":"Withheld: 2 notes."}`, "Hi\n[note] Withheld: 2 notes."},
		{closing + `"detail":"Đã giữ lại 2 ghi chú."}`, "Hi\n[note] Đã giữ lại 2 ghi chú."},
		{closing + `"title":"Stopped on request","detail":"By m."}`, "Hi\n[stopped] This reply is incomplete."},
		{closing + `"status":"blocked","title":"No answer","detail":"It was not sent."}`, "Hi\n[failed] It was not sent."},
		{closing + `"status":"blocked","title":"No answer"}`, "Hi\n[failed] No answer"},
		{
			`{"type":"command-card","title":"Models","detail":"Pick\none","empty":"None","rows":[
				{"label":"a","current":true,"badge":{"text":"new","tone":"info"},"note":"very\nfast"},{"label":"b"}]}`,
			"[command-card] Models\n  Pick\n  one\n  * a (new): very fast\n  - b",
		},
		{`{"type":"command-card","title":"Models","empty":"None"}`, "[command-card] Models\n  None"},
		{`{"type":"form-card","title":"Trip","fields":[{"label":"City"},{"label":"Days","value":"3"}]}`, "[form-card] Trip\n  City\n  Days: 3"},
		{`{"type":"credential-card","purpose":"Sign in to mail"}`, "[credential-card]\n  Sign in to mail"},
		{`{"type":"artifact","label":"a.csv","artifactId":"art_1","mimeType":"text/csv","sizeBytes":12}`, "[artifact] a.csv\n  artifactId: art_1\n  mimeType: text/csv\n  sizeBytes: 12"},
		{`{"type":"approval-card","approvalId":"a","operationDescription":"Run","decision":"pending"}`, "[approval a] Run"},
		{`{"type":"approval-card","approvalId":"a","operationDescription":"Run","decision":"denied"}`, "[approval a] Run (denied)"},
		{
			`{"type":"question-card","questionId":"q","status":"waiting","prompt":"Which?","options":[{"id":"a","label":"A","description":"The first"}]}`,
			"[question q — waiting] Which?\n  - a: A (The first)",
		},
	} {
		if got := decode(t, `{"blocks":[`+test.blocks+`]}`).FullText(); got != test.want {
			t.Errorf("%s\n got %q\nwant %q", test.blocks, got, test.want)
		}
	}
}

func TestRefusedTextSaysWhatToLookFor(t *testing.T) {
	message := decode(t, `{"blocks":[{"type":"system-card","subject":"connection","status":"blocked","detail":"No model may read this.",
		"fields":[{"label":"Mã","value":"MODEL_DATA_CLASS_UNAVAILABLE"}]}]}`)
	for _, text := range []string{message.Failure(), message.FullText()} {
		if !strings.Contains(text, "No model may read this. The node") || !strings.Contains(text, "test fixtures") {
			t.Error(text)
		}
	}
}
