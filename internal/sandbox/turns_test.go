package sandbox

import (
	"strings"
	"testing"
	"time"
)

func TestEveryResolution(t *testing.T) {
	for _, c := range []struct {
		text     string
		status   int
		facts    string
		toolText string
		// now and later count the stored messages.
		now, later int
	}{
		{"slow down", 200, "resolution=model taskId=<nil> messageIds.#=1", "scripted", 2, 2},
		{"tool", 200, "timeline.messages.1.blocks.0.type=tool-activity", "[tool look_around", 2, 2},
		{"approval", 200, "timeline.messages.1.blocks.1.type=approval-card", "[approval ", 2, 2},
		{"approval 2s", 200, "timeline.messages.1.blocks.1.decision=pending", "[approval ", 2, 5},
		{"view", 200, "timeline.messages.1.blocks.1.type=surface", "A bar chart", 2, 2},
		{"form Address", 200, "timeline.messages.1.blocks.1.type=form-card", "[form-card] Address", 2, 2},
		{"credential Mail", 200, "timeline.messages.1.blocks.1.purpose=Mail", "[credential-card]", 2, 2},
		{"/background slow 2s", 200, "accepted=true", "no text", 1, 2},
		{"slow 1m fail", 200, "resolution=model-failed timeline.messages.1.blocks.0.status=blocked", "[system-card] The model", 2, 2},
		{"big 99999999999", 200, "resolution=model-failed timeline.messages.1.blocks.0.detail~most", "[system-card]", 2, 2},
		{"park", 202, "resolution=task-parked taskId=task_1 timeline.messages.1.blocks.1.subject=capability", "parked", 2, 2},
		{"dispatch 2s", 202, "resolution=task-dispatched timeline.activeTaskIds.0=task_1", "handed to a task", 2, 3},
		{"steer 2s", 202, "resolution=steered accepted=true timeline=<nil>", "still working on it (steered)", 1, 2},
		{"background 2s", 202, "resolution=background state=running sessionId=work_1", "(background)", 0, 1},
		{"refuse", 202, "resolution=background-refused messageIds.#=1", "(background-refused)", 1, 1},
		{"/new", 200, "resolution=<nil> accepted=true messageId=msg_1", "no text", 1, 1},
	} {
		t.Run(c.text, func(t *testing.T) {
			try(t, Options{}, func(t trial) {
				t.say(c.text).want(c.status, strings.Fields(c.facts)...)
				now := len(t.node.Messages(t.id))
				time.Sleep(3 * time.Second)
				if later := len(t.node.Messages(t.id)); now != c.now || later != c.later {
					t.Errorf("%d messages, then %d; want %d, then %d", now, later, c.now, c.later)
				}
				t.tool("ask_clark", `{"text":"`+c.text+`"}`).want(200, "result.isError=<nil>", "result.content.0.text~"+c.toolText)
			})
		})
	}
}

func TestSizes(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say(strings.Repeat("😀", 10_001)).want(200, "timeline.messages.0.blocks.0.content="+strings.Repeat("😀", 10_000))
		if got := len(t.say("big 100000").at("timeline.messages.3.blocks.0.content")); got != 100_000 {
			t.Errorf("the reply has %d bytes", got)
		}
	})
}

func TestASlowReplyIsStoredWhenItEnds(t *testing.T) {
	try(t, Options{}, func(t trial) {
		began := time.Now()
		slow := start(func() answer { return t.say("slow 150s hi") })
		t.wantStored("user: slow")
		(<-slow).want(200, "resolution=model")
		if took := time.Since(began); took != 150*time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestASecondMessageInterruptsTheFirst(t *testing.T) {
	try(t, Options{}, func(t trial) {
		first := start(func() answer { return t.say("slow 1h") })
		t.say("second").want(200)
		(<-first).want(200, "resolution=model")
		t.wantStored("user: slow", "user: second", "assistant: Working on it for 1h0m0s.\n\n[system-card] Đã dừng", "assistant: You said")
		t.wantStamps("abab")
	})
}

func TestAStreamSteersItsOwnOriginAndWaitsForOthers(t *testing.T) {
	try(t, Options{}, func(t trial) {
		stream := func() string { return t.do("POST /conversations/$C/messages/stream", `{"text":"more"}`).Body.String() }
		own := start(func() answer { return t.say("slow 1m") })
		if got := stream(); !strings.Contains(got, `"resolution":"steered"`) {
			t.Errorf("got %s", got)
		}
		(<-own).want(200, `timeline.messages.2.blocks.1.content=You added: "more"`)

		other := start(func() answer { return t.tool("ask_clark", `{"conversationId":"$C","text":"slow 1m"}`) })
		if got := stream(); !strings.HasPrefix(got, ": keep-alive\n\n") || !strings.Contains(got, `"resolution":"model"`) {
			t.Errorf("got %s", got)
		}
		(<-other).want(200, "result.content.0.text~Answered")
	})
}

func TestStreamEvents(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for text, want := range map[string]string{
			"hi": "delta delta done", "tool": "tool-start tool-end delta delta done", "fail": "done", "crash": "error", "/new": "delta done",
			"reason": "reasoning delta delta done", "form": "delta delta done", "drip 1s": strings.Repeat("delta ", 24) + "done",
		} {
			var names []string
			for line := range strings.Lines(t.do("POST /conversations/$C/messages/stream", `{"text":"`+text+`"}`).Body.String()) {
				if name, ok := strings.CutPrefix(line, "event: "); ok {
					names = append(names, strings.TrimSpace(name))
				}
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("%s gave %s, want %s", text, got, want)
			}
		}
		t.tool("ask_clark", `{"text":"crash"}`).want(500, "error.code=INTERNAL_ERROR")
	})
}

func TestStopping(t *testing.T) {
	try(t, Options{}, func(t trial) {
		slow := start(func() answer { return t.say("slow 1h") })
		t.do("POST /conversations/$C/stop", "").want(200, "stopped=true")
		(<-slow).want(200, "timeline.messages.1.blocks.1.title~dừng")
		t.do("POST /conversations/$C/stop", "").want(200, "stopped=false")

		t.say("background 1m")
		t.say("dispatch 1m")
		t.say("steer 1m")
		t.do("POST /stop", "").want(200, "stopped.turns=1", "stopped.background=1", "stopped.tasks=1")
		time.Sleep(time.Hour)
		t.do("GET /conversations/$C/timeline", "").want(200, "messages.#=7")
		t.do("GET /inbox", "").want(200, "notices.0.actions.0.id=retry", "notices.1.subject.kind=task")
	})
}

func TestRestartKeepsOnlyWhatIsStored(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("background 1m")
		slow := start(func() answer { return t.say("slow 1m") })
		t.node.Restart()
		t.say("again").want(200)
		(<-slow).want(500)
		time.Sleep(time.Hour)
		t.wantStored("user: slow", "user: again", "assistant: You said: \"again")
	})
}

func TestANodeWithNoModelParksEveryMessage(t *testing.T) {
	try(t, Options{NoModel: true}, func(t trial) {
		t.do("GET /node", "").want(200, "model=<nil>")
		t.say("question").want(202, "resolution=task-parked")
		t.say("/model").want(200, "accepted=true")
	})
}
