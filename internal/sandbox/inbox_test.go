package sandbox

import (
	"testing"
	"time"
)

func TestAnswers(t *testing.T) {
	for _, c := range []struct{ kind, wrong, right, note string }{
		{"text", `{"text":" "}`, `{"text":" Bo "}`, "Bo"},
		{"confirm", `{"text":"yes"}`, `{"confirmed":true}`, "yes"},
		{"single", `{"optionIds":["red","blue"]}`, `{"optionIds":["blue"]}`, "Sky blue"},
		{"multi", `{"optionIds":["red","pink"]}`, `{"optionIds":["red","green"]}`, "Red, Green"},
	} {
		try(t, Options{}, func(t trial) {
			const route = "POST /conversations/$C/questions/question_1/answer"
			t.say("question " + c.kind + " slow 1m")
			t.do(route, c.wrong).want(409, "code=INVALID_ANSWER")
			began := time.Now()
			t.do(route, c.right).want(200, "note=My answer: "+c.note, "timeline.messages.#=5", "timeline.messages.1.blocks.1.status=waiting")
			if took := time.Since(began); took != time.Minute || !t.node.Messages(t.id)[2].Closes("question_1") {
				t.Errorf("the follow-up took %v, after %+v", took, t.node.Messages(t.id)[2])
			}
			t.do(route, c.right).want(409, "code=QUESTION_CLOSED")
		})
	}
}

func TestQuestionsAreCancelledOrExpire(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("question")
		t.say("question text Name?")
		t.say("approval")
		t.do("POST /conversations/$C/questions/question_1/cancel", "").want(200, "ok=true")
		t.do("POST /conversations/$C/questions/question_1/cancel", "").want(404, "code=RESOURCE_NOT_FOUND")
		t.do("GET /inbox", "").want(200, "waiting.#=2", "waiting.0.prompt=Name?", "waiting.1.kind=command-approval")
		time.Sleep(15 * time.Minute)
		t.do("POST /conversations/$C/questions/question_2/answer", `{"text":"Bo"}`).want(409, "code=QUESTION_CLOSED")
		t.do("GET /inbox/summary", "").want(200, "waiting=0", "unread=5")
		t.act("1", "ask-again", "").want(200, "questionId=question_3")
		t.do("GET /inbox", "").want(200, "waiting.0.prompt=Name?", "waiting.0.conversationId="+t.id)
	})
}

func (t trial) act(notice, action, body string) answer {
	return t.do("POST /inbox/notices/notice_"+notice+"/actions/"+action, body)
}

func until(d time.Duration) string { return `{"until":"` + instant(time.Now().Add(d)) + `"}` }

func TestNoticeActions(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for _, step := range [][4]string{
			{"welcome", "mark-read", "", "unread=3"},
			{"welcome", "mark-unread", "", "unread=4"},
			{"welcome", "dismiss", "", "notices.#=3"},
			{"welcome", "restore", "", "notices.#=4"},
			{"welcome", "snooze", until(time.Hour), "snoozed.#=1"},
			{"welcome", "unsnooze", "", "snoozed.#=0"},
			{"welcome", "suppress", "", "suppressions.#=1"},
			{"welcome", "unsuppress", "", "suppressions.#=0"},
			{"update", "skip-version", "", "skippedVersions.0.version=2.0.0"},
			{"question", "ask-again", "", "waiting.#=1"},
			{"failed", "retry", "", "notices.#=3"},
			{"welcome", "snooze", until(time.Minute), "notices.#=2"},
		} {
			t.act(step[0], step[1], step[2]).want(200, "outcome=done", "action="+step[1])
			t.do("GET /inbox", "").want(200, step[3])
		}
		time.Sleep(time.Minute)
		t.do("GET /inbox", "").want(200, "notices.0.title=Background work finished", "notices.1.noticeId=notice_welcome")
		t.act("failed", "retry", "").want(409, "code=ACTION_NOT_OFFERED")
	})
}

func TestNoticeRefusals(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.act("none", "nonsense", `{"extra":1}`).want(400, "code=INVALID_SCHEMA")
		t.act("none", "dismiss", `{"until":"2030-01-01T00:00:00+07:00"}`).want(400, "code=INVALID_SCHEMA")
		t.act("none", "%64ismiss", "").want(400, "code=UNKNOWN_ACTION")
		t.act("none", "reconcile-failed", "").want(403, "code=PERSON_ONLY")
		t.act("none", "open", "").want(409, "code=SURFACE_ACTION")
		t.act("none", "dismiss", "").want(404, "code=RESOURCE_NOT_FOUND")
		t.act("welcome", "snooze", "").want(400, "code=INVALID_SCHEMA")
		t.act("welcome", "snooze", until(0)).want(400, "code=SNOOZE_OUT_OF_RANGE")
		t.act("welcome", "snooze", until(31*24*time.Hour)).want(400, "code=SNOOZE_OUT_OF_RANGE")
		t.act("%77elcome", "dismiss", "").want(200)
		t.act("welcome", "dismiss", "").want(404)
		time.Sleep(5*time.Minute + time.Second)
		t.act("welcome", "restore", "").want(409, "code=UNDO_EXPIRED")
	})
}
