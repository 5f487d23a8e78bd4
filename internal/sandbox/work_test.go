package sandbox

import (
	"strings"
	"testing"
	"time"
)

func TestBackgroundWorkIsQueuedListedAndCancelled(t *testing.T) {
	try(t, Options{}, func(t trial) {
		begin := func() answer {
			return t.do("POST /background-sessions", `{"conversationId":"$C","text":"slow 1m  count\nsheep"}`)
		}
		for range 12 {
			begin().want(202)
		}
		t.say("background 1m").want(202, "state=queued", "position=10", "sessionId=work_13")
		begin().want(429, "code=BACKGROUND_BUSY")
		t.say("background 1m").want(202, "resolution=background-refused")
		t.do("GET /background-sessions", "").want(200, "running=3", "queued=10", "sessions.0.status=queued")

		t.do("POST /work/work_13/cancel", "").want(200, "outcome=dequeued")
		t.do("POST /work/work_1/cancel", "").want(200, "outcome=stopped")
		t.do("POST /work/work_1/cancel", "").want(200, "outcome=already-ended")
		t.do("POST /work/none/cancel", "").want(404, "code=WORK_NOT_FOUND")
		t.do("GET /work", "").want(200, "work.#=11", "work.0.position=8", "work.8.workId=work_4", "work.8.state=running", "work.8.title=slow 1m count sheep")
		t.do("GET /work?conversationId=other", "").want(200, "work.#=0")

		time.Sleep(5 * time.Minute)
		t.do("GET /work", "").want(200, "work.#=0")
		t.do("GET /work?includeFinished=1&conversationId=$C", "").want(200, "work.#=13", "work.0.state=stopped", "work.1.state=done")
		time.Sleep(10 * time.Minute)
		t.do("GET /work?includeFinished=1", "").want(200, "work.#=0")
	})
}

func TestNoticesNameTheirWork(t *testing.T) {
	for _, c := range []struct {
		text   string
		stored int
		facts  []string
	}{
		{"background 1s", 1, []string{"notices.0.subject.kind=background-work", "notices.0.subject.workId=work_1", "notices.0.body~You said"}},
		{"background 1s silent", 0, []string{"notices.0.severity=success", "notices.0.body=<nil>"}},
		{"background 1s fail", 1, []string{"notices.0.severity=error", "notices.0.actions.0.id=retry"}},
		{"background 21m", 1, []string{"notices.0.severity=error"}},
		{"dispatch 1s", 3, []string{"notices.0.subject.kind=task", "notices.0.subject.taskId=task_1"}},
	} {
		try(t, Options{}, func(t trial) {
			t.say(c.text)
			time.Sleep(time.Hour)
			t.do("GET /inbox", "").want(200, append(c.facts, "notices.0.subject.conversationId="+t.id)...)
			if got := len(t.node.Messages(t.id)); got != c.stored {
				t.Errorf("%s stored %d messages, want %d", c.text, got, c.stored)
			}
		})
	}
}

func TestTasksAreActiveUntilCancelled(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("park")
		t.say("dispatch 1m").want(202, "timeline.activeTaskIds.#=2")
		t.do("POST /tasks/task_1/cancel", "").want(200, "confirmed=true")
		t.do("POST /tasks/task_1/cancel", "").want(409)
		t.do("POST /work/task_2/cancel", "").want(200, "outcome=stopped")
		t.do("GET /conversations/$C/timeline", "").want(200, "activeTaskIds.#=0")
	})
}

func TestSearch(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for range 11 {
			t.node.HostSays(t.id, "pears")
		}
		t.node.HostSays(t.id, "1 2 3 4 5 6 Apples, pears 9 10 11 12 13 14 15")
		t.say("fail plums")
		t.say("question text")
		t.do("POST /conversations/$C/questions/question_1/answer", `{"text":"plums"}`).want(200)

		t.do("GET /search/sessions?q=apples+pears&limit=1", "").want(200, "results.#=10", "truncated=true", "results.0.ref=msg_12",
			"results.0.snippet=3 4 5 6 [Apples], [pears] 9 10 11 12 13 14", "results.0.provenance.conversationId="+t.id)
		t.do("GET /search/sessions?q=plums", "").want(200, "results.#=0")
		t.do("GET /search/sessions?q=+", "").want(400)
		t.do("POST /search/sessions", `{"query":"pears","limit":50,"conversationId":"$C"}`).want(200, "results.#=12", "truncated=false")
		t.do("POST /search/sessions", `{"query":"pears","conversationId":"other"}`).want(200, "results.#=0")
	})
}

func TestAnOlderNodeLacksTheUnlistedRoutes(t *testing.T) {
	try(t, Options{Older: true}, func(t trial) {
		for _, route := range []string{"GET /work", "POST /work/a/cancel", "POST /tasks/a/cancel", "GET /background-sessions", "GET /search/sessions?q=a"} {
			t.do(route, "").want(404, "code=NOT_FOUND")
		}
	})
}

func TestCommandCards(t *testing.T) {
	try(t, Options{}, func(t trial) {
		if stream := t.do("POST /conversations/$C/messages/stream", `{"text":"/model"}`).Body.String(); !strings.Contains(stream, `{"text":"Clark is using sandbox/scripted."}`) {
			t.Errorf("the delta is not the text alone: %s", stream)
		}
		t.say("/develop")
		t.do("GET /conversations/$C/timeline", "").want(200, "messages.#=2", "messages.0.blocks.1.type=command-card",
			"messages.0.blocks.1.rows.0.current=true", "messages.1.blocks.1.empty~No widget")
	})
}

func TestAskingAgain(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("question expired text Name?").want(200, "timeline.messages.2.blocks.0.args.decision=expired")
		t.do("POST /conversations/$C/questions/question_1/ask-again", "").want(200, "questionId=question_2",
			"timeline.messages.3.blocks.0.args.decision=asked-again", "timeline.messages.4.blocks.0.prompt=Name?")
		t.do("POST /conversations/$C/questions/question_1/ask-again", "").want(409)
		t.do("POST /conversations/$C/questions/question_2/ask-again", "").want(409)
		t.do("POST /conversations/$C/questions/none/ask-again", "").want(404, "code=QUESTION_NOT_FOUND")
	})
}

func TestWorkThatATurnBegins(t *testing.T) {
	for _, c := range []struct {
		text, kind, state string
		// Tasks are counted while the work runs and when it has ended.
		activeTasks, laterTasks, stored string
		notice                          []string
	}{
		{"task 1m", "task", "done", "1", "0", "3", []string{"severity=success", "subject.taskId=task_1"}},
		{"task 1m fail", "task", "failed", "1", "0", "3", []string{"severity=error", "subject.kind=task"}},
		{"task 1m uncertain", "task", "failed", "1", "1", "3", []string{"severity=warning"}},
		{"job 1m", "job", "done", "0", "0", "3", []string{"severity=success", "subject.kind=conversation", "subject.workId=<nil>"}},
		{"job 1m fail", "job", "failed", "0", "0", "3", []string{"severity=error"}},
		{"job 1m silent", "job", "done", "0", "0", "2", []string{"body=<nil>"}},
	} {
		try(t, Options{}, func(t trial) {
			t.say(c.text).want(200, "resolution=model", "taskId=<nil>", "timeline.activeTaskIds.#="+c.activeTasks)
			t.do("GET /work?conversationId=$C", "").want(200, "work.0.kind="+c.kind, "work.0.state=running")
			time.Sleep(2 * time.Minute)
			t.do("GET /work?includeFinished=1", "").want(200, "work.0.state="+c.state)
			t.do("GET /conversations/$C/timeline", "").want(200, "messages.#="+c.stored, "activeTaskIds.#="+c.laterTasks)
			for _, fact := range c.notice {
				t.do("GET /inbox", "").want(200, "notices.0."+fact)
			}
		})
	}
}

func TestAnOpenTerminalIsRunningWork(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("terminal")
		loose := t.node.PersonOpensTerminal("")
		time.Sleep(time.Hour)
		t.do("GET /work", "").want(200, "work.#=2", "work.0.workId="+loose, "work.0.conversationId=<nil>")
		t.do("GET /work?conversationId=$C", "").want(200, "work.#=1", "work.0.kind=terminal", "work.0.state=running")
		if got := t.node.Working(t.id); len(got) > 0 {
			t.Errorf("working on %q", got)
		}
		t.do("POST /work/terminal_1/cancel", "").want(200, "outcome=stopped")
		t.do("POST /work/terminal_1/cancel", "").want(404)
		t.do("POST /stop", "").want(200, "stopped.terminals=1")
		t.do("GET /work?includeFinished=1", "").want(200, "work.#=0")
		t.wantStored("user", "assistant")
	})
}

func TestATimePhraseLimitsASearch(t *testing.T) {
	// The fake clock starts on 2000-01-01.
	try(t, Options{}, func(t trial) {
		t.node.HostSays(t.id, "pears on 2000-01-04")
		time.Sleep(48 * time.Hour)
		t.node.HostSays(t.id, "pears")
		t.node.HostSays(t.id, "plums")
		time.Sleep(24 * time.Hour)
		for query, facts := range map[string][]string{
			"pears":                 {"temporal.kind=none", "results.#=2"},
			"pears today":           {"temporal.kind=range", "temporal.matched=today", "results.#=0"},
			"Yesterday pears":       {"searched=pears", "temporal.from=2000-01-03T00:00:00.000Z", "results.#=1", "results.0.ref=msg_2"},
			"hôm qua":               {"results.#=2"},
			"pears 3 days ago":      {"results.#=1", "results.0.ref=msg_1"},
			"pears tuần trước":      {"results.#=2"},
			"pears 2000-01-04":      {"temporal.matched=2000-01-04", "results.#=0"},
			"yesterdays 2000-13-45": {"temporal.kind=none"},
		} {
			t.do("POST /search/sessions", `{"query":"`+query+`"}`).want(200, facts...)
		}
	})
}

func TestSearchDropsSingleLettersAndFindsClosingCards(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("x")
		t.do("GET /search/sessions?q=x", "").want(200, "results.#=0")
		t.do("GET /search/sessions?q=answered", "").want(200, "results.#=1")
	})
}
