package schema

import (
	"strings"
	"testing"

	"clarkcant/internal/node/tools"
)

func TestRepair(t *testing.T) {
	const answer = `{"conversationId":"c","questionId":"q",`
	for _, c := range []struct{ tool, given, want string }{
		{"ask_clark", `{"text":"null"}`, ""},
		{"ask_clark", `{"text":"hi","extra":null,"attachments":[]}`, `{"text":"hi"}`},
		{"read_inbox", `{"random_string":"dummy"}`, `{}`},
		{"ask_clark", `{"text":"hi","attachments":["a.png"]}`, `unknown argument "attachments"`},
		{"ask_clark", `{"text":"hi","conversation":"c"}`, `unknown argument "conversation"; did you mean "conversationId"?`},
		{"ask_clark", `{"text":"hi","conversationId":"c","conversation_id":"d"}`, `unknown argument "conversation_id"`},
		{"stop_all_work", `{"conversationId":"c"}`, `unknown argument "conversationId"`},
		{"ask_clark", `{"text":"` + strings.Repeat("😀", 10_000) + `"}`, ""},
		{"ask_clark", `{"text":"` + strings.Repeat("😀", 10_000) + `!"}`, "text has 20001 characters"},
		{"node_status", ``, ""},
		{"node_status", `""`, `{}`},
		{"ask_clark", `{"text":42,"conversationId":"null","title":" "}`, `{"text":"42"}`},
		{"ask_clark", `{"Text":true,"conversation_id":"c"}`, `{"text":"true","conversationId":"c"}`},
		{"read_conversation", `{"conversationId":"c","after":" 2 "}`, `{"conversationId":"c","after":2}`},
		{"read_conversation", `{"conversationId":"c","after":"null"}`, `{"conversationId":"c"}`},
		{"answer_question", answer + `"confirmed":"False","text":null,"optionIds":""}`, answer + `"confirmed":false}`},
		{"answer_question", answer + `"optionIds":"red"}`, answer + `"optionIds":["red"]}`},
		{"answer_question", answer + `"optionIds":"[\"red\", 2]"}`, answer + `"optionIds":["red","2"]}`},
		{"answer_question", answer + `"confirmed":"maybe"}`, "confirmed must be of type boolean"},
		{"read_conversation", `{"conversationId":"c","after":2.5}`, "after must be of type integer"},
		{"ask_clark", `{"text":["a","b"]}`, "text must be of type string"},
		{"ask_clark", `{"text":null}`, "text is missing"},
		{"ask_clark", `"hello"`, "arguments must be of type object"},
	} {
		tool, _ := tools.Find(c.tool)
		var given []byte
		if c.given != "" {
			given = []byte(c.given)
		}
		got, err := Read(tool.InputSchema).Repair(given)
		if refused := c.want != "" && c.want[0] != '{'; refused != (err != nil) || (refused && !strings.HasPrefix(err.Error(), c.want)) || (!refused && string(got) != c.want) {
			t.Errorf("%s %s: got %s, %v; want %s", c.tool, c.given, string(got), err, c.want)
		}
	}
}
