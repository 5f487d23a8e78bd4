package sandbox

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"clarkcant/internal/node/timeline"
)

// streamAs sends text by the stream route, marked with a surface.
func (t trial) streamAs(surface, text string) answer {
	r := httptest.NewRequest(http.MethodPost, "/conversations/"+t.id+"/messages/stream", strings.NewReader(`{"text":"`+text+`"}`))
	r.Header.Set("Authorization", "Bearer "+t.node.Token())
	r.Header.Set("X-Clarkcant-Surface", surface)
	w := httptest.NewRecorder()
	t.node.ServeHTTP(w, r)
	return answer{t.T, w}
}

// done returns the data of a stream's last event.
func (a answer) done() answer {
	_, data, _ := strings.Cut(a.Body.String(), "event: done\ndata: ")
	a.Body.Reset()
	a.Body.WriteString(data)
	return a
}

func (t trial) attach(name, content string) answer {
	return t.do("POST /attachments", `{"conversationId":"$C","filename":"`+name+`","mime":"","contentBase64":"`+base64.StdEncoding.EncodeToString([]byte(content))+`"}`)
}

func TestShortSentencesAreTakenForAppCommands(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for text, kind := range map[string]string{
			"Start the dev server": "refused", "start the 3 4 5 6 7 8": "refused", "Go back.": "intent", "/new": "intent",
			"quit the app": "needs-confirmation", "/model": "<nil>",
		} {
			t.say(text).want(200, "resolution=<nil>", "appIntent.kind="+kind)
			t.streamAs("", text).done().want(200, "resolution=app-intent", "appIntent.kind="+kind)
		}
		t.tool("ask_clark", `{"text":"start the dev server"}`).want(200, "result.structuredContent.resolution=accepted", "result.structuredContent.appIntent=<nil>")
		t.say("start the 3 4 5 6 7 8 9").want(200, "resolution=model")
		t.attach("a.txt", "a")
		for text, resolution := range map[string]string{
			"start the dev server": "model", "/background read it": "model", "/background": "<nil>", "/new": "<nil>", "go back": "<nil>", "stop": "<nil>",
		} {
			t.do("POST /conversations/$C/messages", `{"text":"`+text+`","attachmentIds":["att_1"]}`).want(200, "resolution="+resolution)
		}
	})
}

func TestMessagesThatNeverGetAReply(t *testing.T) {
	try(t, Options{}, func(t trial) {
		ours := start(func() answer { return t.tool("ask_clark", `{"conversationId":"$C","text":"slow 1m"}`) })
		t.streamAs("mcp", "steered").done().want(200, "resolution=steered")
		<-ours
		t.node.PersonHangsUp(t.id, "and one more")
		t.streamAs("mcp", "next").done().want(200, "resolution=model", "timeline.messages.3.surface=voice", "timeline.messages.4.origin=mcp")
		t.wantStamps("abacdd")
	})
}

func TestWaitingMessages(t *testing.T) {
	for _, c := range []struct {
		options      Options
		stop         bool
		second, want string
	}{
		{Options{}, false, "model", "abcdabcd"},
		{Options{SteerWaiting: true}, false, "steered", "abcdabd"},
		{Options{SteerWaiting: true}, true, "model", "abcdabcd"},
	} {
		try(t, c.options, func(t trial) {
			t.node.PersonSays(t.id, "slow 1m")
			first := start(func() answer { return t.streamAs("mcp", "one") })
			second := start(func() answer { return t.streamAs("mcp", "two") })
			start(func() answer { return t.streamAs("", "three") })
			if c.stop {
				t.node.PersonStops(t.id)
			}
			(<-first).done().want(200, "resolution=model")
			(<-second).done().want(200, "resolution="+c.second)
			synctest.Wait()
			t.wantStamps(c.want)
			for _, reply := range t.node.Messages(t.id)[4:] {
				if reply.Stopped() != c.stop {
					t.Errorf("stop is %v, but the reply is %q", c.stop, reply.Text())
				}
			}
		})
	}
}

func TestATasksNotesComeBeforeItsEnd(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("dispatch 10s approval")
		time.Sleep(6 * time.Second)
		t.do("GET /conversations/$C/timeline", "").want(200, "activeTaskIds.0=task_1", "messages.2.blocks.0.content=Task task_1 is waiting for approval.")
		t.do("GET /inbox", "").want(200, "waiting.0.kind=task-approval", "waiting.0.taskId=task_1", "notices.0.subject=<nil>")
		time.Sleep(5 * time.Second)
		t.do("GET /inbox", "").want(200, "waiting.#=0", "notices.0.subject.taskId=task_1")

		t.say("dispatch 1h linger")
		t.do("POST /tasks/task_2/cancel", "").want(200, "confirmed=false")
		t.do("GET /work", "").want(200, "work.0.state=running")
		time.Sleep(3 * time.Second)
		t.wantStored("user", "assistant", "assistant", "assistant: Task task_1 finished",
			"user", "assistant", "assistant: A cancel was requested for task task_2", "assistant: Task task_2 was stopped")
	})
}

func TestNoticesAndNamesAreRedacted(t *testing.T) {
	try(t, Options{}, func(t trial) {
		text := "background 1s /home/a/b a@example.com " + strings.Repeat("ab", 20) + " 2026-10-06 14:03 12345678 " + strings.Repeat("z", 500)
		t.say(text)
		time.Sleep(time.Minute)
		t.wantStored(`assistant: You said: "` + text)
		t.do("GET /inbox", "").want(200, "notices.0.body~1s [redacted] [redacted] [redacted] [redacted]:", "notices.0.body~zz…")
		t.attach("api_handlers.go.part1of2.txt", "a").want(201, "attachmentRef.filename=[redacted]")
		t.attach("main.go.part1of2.txt", "a").want(201, "attachmentRef.filename=main.go.part1of2.txt")
	})
}

func TestTextLikeACredentialFailsTheTurn(t *testing.T) {
	for text, resolution := range map[string]string{
		`password = 'hunter2'`: "model-failed", "see postgres://me:pw@db/x": "model-failed", "Bearer abcdefghijklmnopqrstuvwx": "model-failed",
		"reset my password": "model", "see http://db:5432/a@b": "model", "the bearer of news": "model",
	} {
		try(t, Options{}, func(t trial) {
			t.attach("a.diff", text)
			for _, got := range []answer{t.say(text), t.do("POST /conversations/$C/messages", `{"text":"look","attachmentIds":["att_1"]}`)} {
				got.want(200, "resolution="+resolution)
				if strings.Contains(got.Body.String(), "MODEL_DATA_CLASS_UNAVAILABLE") != (resolution != "model") {
					t.Errorf("%s gave %s", text, got.Body)
				}
			}
		})
	}
}

func TestWhatAReplyCanCarry(t *testing.T) {
	for text, facts := range map[string][]string{
		"fallback":       {"1.modelNote.fallback=true"},
		"withheld":       {"1.detail~Withheld"},
		"tool fail":      {"0.status=failed"},
		"markdown":       {"0.format=markdown"},
		"markdown vi 3s": {"0.content~# Vì sao"},
		"artifact":       {"1.artifactId=artifact_1", "1.digest~sha256:"},
		"form":           {"1.formId=form_1", "1.fields.1.kind=select", "1.fields.1.options.#=3", "1.fields.1.required=true", "1.fields.2.required=<nil>"},
		"card":           {"1.type=itinerary-card", "1.legs.1.minutes=150"},
		"terminal":       {"1.type=terminal-session-card", "1.cwd=/srv/app"},
		"approval":       {"1.operationDescription=Run a command in /srv/app", `1.payload={"command":"rm -rf build","cwd":"/srv/app"}`, "1.origin=cli-api"},
		"command": {
			"0.name=run_command", "0.label=Run a command in /srv/app", "0.args.command=git push --force", "0.result~forced update",
			"1.type=evidence", "1.verdict=verified",
		},
		"command fail 5": {"0.status=failed", "0.result=This.", "1.verdict=contradicted"},
	} {
		try(t, Options{}, func(t trial) {
			got := t.say(text)
			for _, fact := range facts {
				got.want(200, "timeline.messages.1.blocks."+fact)
			}
		})
	}
}

func TestEditingAMessageKeepsWhatTheClientDoesNotKnow(t *testing.T) {
	edit := func(message *timeline.Message, _ string) {
		message.Blocks = slices.Insert(message.Blocks, 0, timeline.Block{Type: "text", Content: "edited"})
	}
	try(t, Options{BeforeStore: edit}, func(t trial) {
		t.say("card").want(200, "timeline.messages.1.blocks.0.content=edited", "timeline.messages.1.blocks.2.bookingCode=QX7-42")
	})
}

func TestANoticeFromAnotherNode(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("peer Disk full")
		t.node.PeerNotifies("Mail a@example.com", "Soon")
		t.do("GET /inbox", "").want(200, "notices.0.title=Mail [redacted]", "notices.0.originNodeId="+PeerNodeID,
			"notices.1.title=Disk full", "notices.1.sourceKind=peer", "notices.2.originNodeId=<nil>")
		t.node.PersonDismissesNotices()
		t.do("GET /inbox", "").want(200, "notices.#=0")
	})
}

func TestOtherRoutesForMachines(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.do("GET /artifacts/artifact_1/content", "").want(200)
		t.do("GET /artifacts/artifact_1", "").want(200, "artifact.mimeType=text/csv", "artifact.expired=false")
		t.do("GET /artifacts/other/content", "").want(404, "code=ARTIFACT_NOT_FOUND")
		t.do("POST /signals", `{"source":"ci","topic":"built","payload":{},"occurredAt":"2030-01-01T00:00:00Z","dedupeKey":"a"}`).want(202)
		t.do("POST /signals", `{"source":"ci"}`).want(400)
		t.do("POST /peers/node_1/notices", `{"title":"Hello"}`).want(202)
	})
}
