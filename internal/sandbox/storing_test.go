package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// wantStamps checks which messages share a time: equal letters stand for equal times.
func (t trial) wantStamps(want string) {
	t.Helper()
	letters, got := map[string]rune{}, ""
	for _, message := range t.node.Messages(t.id) {
		if letters[message.CreatedAt] == 0 {
			letters[message.CreatedAt] = 'a' + rune(len(letters))
		}
		got += string(letters[message.CreatedAt])
	}
	if got != want {
		t.Errorf("stamps %s, want %s", got, want)
	}
}

func TestAReplyHasTheTimeOfItsMessage(t *testing.T) {
	for restamp, want := range map[bool]string{false: "aabbccdde", true: "abcdefghi"} {
		try(t, Options{RestampReplies: restamp}, func(t trial) {
			for _, text := range []string{"slow 5s", "slow 5s fail", "park", "dispatch 1s"} {
				t.say(text)
			}
			time.Sleep(time.Minute)
			t.wantStamps(want)
			t.do("GET /conversations/$C/timeline", "").want(200, "messages.8.taskId=<nil>", "messages.8.blocks.#=1", "messages.8.blocks.0.content~task_2")
		})
	}
}

func TestTheStoppedCardHasTwoLanguages(t *testing.T) {
	for english, words := range map[bool][2]string{false: {"Đã dừng theo yêu cầu", "Kết thúc"}, true: {"Stopped on request", "Ended"}} {
		try(t, Options{English: english}, func(t trial) {
			slow := start(func() answer { return t.say("slow 1h") })
			t.node.PersonStops(t.id)
			const card = "timeline.messages.1.blocks.1."
			(<-slow).want(200, "resolution=model", card+"subject=connection", card+"status=done", card+"title="+words[0], card+"fields.1.label="+words[1])
		})
	}
}

func TestOtherWriters(t *testing.T) {
	try(t, Options{}, func(t trial) {
		ours := start(func() answer { return t.tool("ask_clark", `{"conversationId":"$C","text":"slow 1m approval pay"}`) })
		t.node.PersonSays(t.id, "mine")
		t.node.HostSays(t.id, "a result")
		<-ours
		synctest.Wait()
		if !t.node.PersonApproves(t.id, "slow 1m") || t.node.PersonDenies(t.id) || t.node.Running(t.id) != "Approved: pay" {
			t.Error("the approval was not decided exactly once, with Clark carrying on")
		}
		time.Sleep(2 * time.Minute)
		t.wantStored("user: slow", "user: mine", "assistant: a result", "assistant: Working", `assistant: You said: "mine"`,
			"assistant: [tool", "user: Approved: pay", "assistant: Working")
		t.wantStamps("abcabddd")
		t.do("GET /conversations/$C/timeline", "").want(200, "messages.0.origin=mcp", "messages.1.origin=person", "messages.2.blocks.#=1",
			"messages.3.blocks.1.decision=pending", "messages.5.blocks.0.args.approvalId=approval_1", "messages.6.hostWritten.kind=host-continuation")
		t.do("GET /inbox", "").want(200, "waiting.#=0")
	})
}

func TestWhatIsNeverStored(t *testing.T) {
	try(t, Options{}, func(t trial) {
		slow := start(func() answer { return t.say("slow 1m") })
		for _, text := range []string{"steer 1s", "background 1h", "refuse", "/new"} {
			t.say(text)
		}
		(<-slow).want(200, "timeline.messages.0.origin=cli-api", "timeline.messages.1.blocks.#=1", "timeline.messages.1.blocks.0.type=text")
		t.wantStored("user: slow", "assistant: The background queue is full", "assistant: The sandbox host", "assistant: Working")
	})
}

func TestOnlyAReplyMovesAConversationUp(t *testing.T) {
	try(t, Options{}, func(t trial) {
		other := t.node.Seed("Other", 0)
		time.Sleep(time.Second)
		began := instant(time.Now())
		slow := start(func() answer { return t.say("slow 1m") })
		t.node.HostSays(t.id, "a result")
		t.do("GET /conversations", "").want(200, "conversations.0.conversationId="+other)
		<-slow
		t.do("GET /conversations", "").want(200, "conversations.0.conversationId="+t.id, "conversations.0.updatedAt="+began)
	})
}

func TestALongTurnsQuestionLeavesTheInboxEarly(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("slow 10m question confirm")
		t.do("GET /inbox", "").want(200, "waiting.#=1")
		time.Sleep(6 * time.Minute)
		t.do("GET /inbox", "").want(200, "waiting.#=0")
		t.do("POST /conversations/$C/questions/question_1/answer", `{"confirmed":true}`).want(200, "timeline.messages.2.blocks.0.args.decision=answered")
	})
}

func TestACardStoredTwice(t *testing.T) {
	try(t, Options{DoubleCards: true}, func(t trial) {
		t.say("question").want(200, "messageIds.#=1")
		if got := fmt.Sprint(t.node.Messages(t.id)); strings.Count(got, "{question-card ") != 2 {
			t.Errorf("stored %s", got)
		}
		t.do("GET /inbox", "").want(200, "waiting.#=1")
	})
}
