package main

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"clarkcant/internal/sandbox"
)

// Between them, a node with a model and one without pass every check.
func TestTheSandboxKeepsTheContract(t *testing.T) {
	forbidden := regexp.MustCompile(`^/stop|/decide|/decision|/actions/|"name":"(stop_all_work|act_on_notice)"`)
	watch := func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		request := r.URL.Path
		if request == "/mcp" {
			request = peekBody(r)
		}
		if forbidden.MatchString(request) || r.Header.Get("X-Clarkcant-Surface") == "composer" {
			t.Errorf("a check sent %s", request)
		}
		node.ServeHTTP(w, r)
	}
	_, printed := runOnSandbox(t, sandbox.Options{ClockSkew: -time.Hour}, watch, checks)
	sendingMessages := slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.needs == nothing })
	_, withoutModel := runOnSandbox(t, modelless, watch, sendingMessages)
	printed += withoutModel
	if strings.Contains(printed, string(failed)) {
		t.Error(printed)
	}
	for _, c := range checks {
		if !strings.Contains(printed, "ok    "+c.name+" ") {
			t.Errorf("%s passed on neither node:\n%s", c.name, printed)
		}
	}
}

func TestTheOrderOfStoppedCardsAndTheirLanguageAreFree(t *testing.T) {
	chosen, _ := checksNamed("stop")
	counts, printed := runOnSandbox(t, sandbox.Options{English: true, StopWaitingFirst: true}, straight, chosen)
	if counts[passed] != 1 {
		t.Error(printed)
	}
}

// bentCase is a node that differs from the sandbox, and what a check must then say.
type bentCase struct {
	check   string
	options sandbox.Options
	bend    bend
	says    string
}

var (
	usual     = sandbox.Options{}
	modelless = sandbox.Options{NoModel: true}
)

var faults = []bentCase{
	{"reply-time", sandbox.Options{RestampReplies: true}, straight, "and its reply"},
	{"reply-time", sandbox.Options{RestampReplies: true, NoModel: true}, straight, "and its reply"},
	{"stored-as-sent", usual, requests("an@example.com", "[redacted]"), `it stored "[redacted]`},
	{"stored-as-sent", usual, requests(`.."`, `."`), `we sent ".", and it stored ""`},
	{"pages", sandbox.Options{Older: true}, straight, "no window"},
	{"pages", usual, answers("/timeline", "[3,4]", "[3,5]"), "Sequences:[3 5]"},
	{"pages", usual, answers("/timeline", `"hasNewer":true`, `"hasNewer":false`), "after=0 gave the window"},
	{"cursor", sandbox.Options{Older: true}, straight, "the cursor 15"},
	{"cursor", usual, answers("/mcp", `"cursor":5,"messages":[]`, `"cursor":1000,"messages":[]`), "the cursor 1000"},
	{"cursor", usual, requests(`"after":2`, `"after":3`), "after=2 gave ["},
	{"origin", usual, marked(""), `the stream "cli-api"`},
	{"done-event", usual, answers("/stream", `"messageIds":["msg_2"]`, `"messageIds":["msg_9"]`), "msg_9 is not a reply"},
	{"done-event", usual, requests("Reply with", "crash"), "TURN_FAILED"},
	{"tools", usual, answers("/mcp", "read_inbox", "inbox"), "no read_inbox"},
	{"tools", usual, answers("/mcp", `"after"`, `"since"`), "read_conversation's after"},
	{"tools", usual, answers("/mcp", `["text"]`, `["text","title"]`), "requires [text title]"},
	{"tools", usual, answers("/mcp", `"retry",`, ""), "no action retry"},
	{"host-command", usual, requests("/sessions", "sessions"), `ended as "model"`},
	{"host-command", usual, answers("/timeline", `"assistant"`, `"user"`), "stored [user(text)]"},
	{"nine-words", usual, requests("just the", "the"), `ended as "app-intent"`},
	{"nine-words", usual, requests("start the", "begin the"), `ended as "model"`},
	{"parked", modelless, answers("", "task-parked", "model"), `ended as "model"`},
	{"parked", modelless, answers("", `"blocked"`, `"done"`), `status "done"`},
	{"uploads", sandbox.Options{AttachmentQuota: 1 << 20}, straight, "26214400 bytes of image/png"},
	{"uploads", usual, requests("text/plain", "text/x-go"), "ATTACHMENT_TYPE_UNSUPPORTED"},
	{"uploads", usual, answers("/attachments", `"kind":"text"`, `"kind":"image"`), "were stored as"},
	{"uploads", usual, answers("/attachments", "file 1, ", "[redacted] "), "lost its number"},
	{"eight-files", usual, requests(`,"att_8"`, ""), "has 7"},
	{"search", usual, answers("/search", "msg_2", "msg_9"), "did not find it"},
	{"search", usual, answers("/search", `"results":[{`, `"results":[{"ref":"msg_1"},{`), "found the user's message"},
	{"search", usual, answers("/search", `"temporal"`, `"period"`), "no time phrase"},
	{"search", usual, requests(" 2001-02-03", ""), "a date long ago"},
	{"errors", usual, answers("/node", "UNAUTHENTICATED", "NO"), "no 401"},
	{"errors", usual, answers("/timeline", "RESOURCE_", ""), "RESOURCE_NOT_FOUND"},
	{"errors", usual, on("/attachments", fixed(413, `{"code":"PAYLOAD_TOO_LARGE","message":"flat"}`)), "no 413"},
	{"idle-stop", usual, answers("/stop", "false", "true"), "said true"},

	{"arrival", usual, while(turnRuns, on("/timeline", fixed(200, `{"messages":[]}`))), "held []"},
	{"arrival", usual, answers("", `"connection"`, `"model"`), `subject "model"`},
	{"queue", sandbox.Options{NoQueue: true}, straight, "the running turn was stopped"},
	{"queue", usual, marked("mcp"), "was steered"},
	{"queue", usual, while(turnRuns, on("/stream", announceWaiting)), "had an event 8s before"},
	{"steer", usual, while(turnRuns, marked("relay")), `ended as "model"`},
	{"steer", sandbox.Options{NoQueue: true}, straight, "the running turn was stopped"},
	{"disconnect", usual, afterwards(func(node *sandbox.Node, id string) { node.PersonStops(id) }), "stopped the turn"},
	{"disconnect", usual, afterwards(func(node *sandbox.Node, _ string) { node.Restart() }), "no reply was stored"},
	{"stop", usual, answers("", "Đã dừng theo yêu cầu", "Đã dừng"), `running turn's card has the title "Đã dừng"`},
	{"stop", usual, on("/stop", fixed(200, `{"stopped":false}`)), "said false"},
	{"stop", usual, answers("/timeline", `"blocks":[{"type":"system-card"`, `"blocks":[],"was":[{"type":"system-card"`), "waiting turn's card"},
	{"interrupt", usual, on("/mcp", waitForTheTurn), "went on to its end"},
	{"answer", usual, answers("/timeline", "ask_user_question", "ask"), "the places 0, 2 and 3"},
	{"answer", usual, answers("/timeline", `"role":"user"`, `"role":"system"`), "the places 1, 0 and 3"},
	{"background", usual, on("/work", fixed(200, `{"work":[]}`)), "no background work"},
	{"background", usual, answers("/inbox", `"workId"`, `"sessionId"`), "no notice has its workId"},
	{"background", usual, on("/inbox", fixed(200, `{"notices":[{"body":"ready","subject":{"workId":"work_1"}}]}`)), "the notice has come"},
	// Three more bytes at the start push the end of each part past what Clark can read.
	{"parts", usual, requests(`"contentBase64":"`, `"contentBase64":"ICAg`), "not its last"},

	{"approval", usual, answers("/inbox", `"approvalId"`, `"id"`), "does not list"},
	{"approval", usual, while(workRuns, on("/inbox", fixed(200, `{"waiting":[{"approvalId":"approval_1"}]}`))), "still lists"},
	{"approval", usual, on("/work", fixed(200, `{"work":[]}`)), "no command was listed"},
	{"approval", usual, answers("/timeline", `"args"`, `"arguments"`), "no receipt"},
	{"approval", usual, answers("/timeline", `"hostWritten"`, `"written"`), "no host-written"},
}

// tooQuick makes the long turn end before the check's next request arrives.
func tooQuick(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
	time.Sleep(2 * time.Second)
	requests("slow 8s", "slow 1s")(node, w, r)
}

func announceWaiting(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
	peekBody(r)
	_, _ = io.WriteString(w, "event: queued\ndata: {}\n\n")
	node.ServeHTTP(w, r)
}

func waitForTheTurn(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
	for turnRuns(node, node.ConversationIDs()[0]) {
		time.Sleep(time.Second)
	}
	node.ServeHTTP(w, r)
}

func (c bentCase) expect(t *testing.T, want verdict) (check, string) {
	t.Helper()
	chosen, err := checksNamed(c.check)
	if err != nil {
		t.Fatal(err)
	}
	counts, printed := runOnSandbox(t, c.options, c.bend, chosen)
	if counts[want] != 1 || !strings.Contains(printed, c.says) {
		t.Errorf("want %s with %q, got:\n%s", want, c.says, printed)
	}
	return chosen[0], printed
}

func TestEveryCheckCanFail(t *testing.T) {
	for _, c := range checks {
		if !slices.ContainsFunc(faults, func(fault bentCase) bool { return fault.check == c.name }) {
			t.Errorf("nothing shows that %s can fail", c.name)
		}
	}
	for _, fault := range faults {
		t.Run(fault.check, func(t *testing.T) {
			c, printed := fault.expect(t, failed)
			if !strings.Contains(printed, c.assumption) || !strings.Contains(printed, c.noticed) {
				t.Errorf("the failure lacks the assumption, or what a user would notice:\n%s", printed)
			}
		})
	}
}

func TestAModelThatDoesNotPlayAlongSkipsTheCheck(t *testing.T) {
	cases := []bentCase{
		{"arrival", usual, requests("slow 8s", "slow 1h"), "still writing"},
		{"disconnect", usual, requests("slow 8s", "slow 1h"), "still writing"},
		{"queue", usual, requests("slow 8s", "slow 1s"), "finished its long reply"},
		{"queue", usual, requests("slow 8s", "fallback 8s"), "a fallback model"},
		{"interrupt", usual, requests("Reply with", "background 1s"), "decision provider"},
		{"answer", usual, requests("question confirm", "No"), "no yes-or-no question"},
		{"background", usual, requests("Reply with", "silent"), "no result"},
		{"background", usual, requests("Reply with", "fail"), "failed"},
		{"background", usual, requests("Reply with", "slow 15m"), "still working"},
		{"parts", usual, requests("Quote", "Skip"), "neither line"},
		{"search", usual, requests("Reply with", "fail"), "no word"},
		{"approval", usual, requests("approval 3s", "No"), "no approval"},
		{"approval", usual, requests("approval 3s", "approval"), "nobody approved"},
		{"approval", usual, requests("runs 6s", ""), "ended at once"},
		{"approval", usual, requests("runs 6s", "refused"), "did not run"},
		{"approval", usual, requests("runs 6s", "runs 1h"), "still running"},
	}
	for _, name := range []string{"arrival", "queue", "steer", "disconnect", "stop", "interrupt"} {
		cases = append(cases,
			bentCase{name, usual, tooQuick, "Not checked"},
			bentCase{name, usual, requests("slow 8s", "slow 1s fail"), "the model failed"},
		)
	}
	for _, c := range cases {
		t.Run(c.check, func(t *testing.T) { c.expect(t, skipped) })
	}
}
