package sandbox

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAStopPhraseEndsEveryTurn(t *testing.T) {
	for _, stop := range []func(trial){
		func(t trial) { t.say("Stop it!").want(200, "resolution=<nil>", "appIntent.kind=intent") },
		func(t trial) { t.streamAs("mcp", "dừng lại").done().want(200, "resolution=app-intent") },
	} {
		try(t, Options{English: true}, func(t trial) {
			t.node.PersonSays(t.id, "slow 1h")
			start(func() answer { return t.streamAs("mcp", "next") })
			stop(t)
			synctest.Wait()
			t.wantStored("user: slow", "user: next", "assistant: Stopping", "assistant: Working", "assistant: [system-card] Stopped")
			t.say("stop the server").want(200, "resolution=model")
		})
	}
}

func TestAFallbackModelGivesUpItsPlace(t *testing.T) {
	try(t, Options{SteerWaiting: true}, func(t trial) {
		first := start(func() answer { return t.streamAs("mcp", "slow 5s fallback 1m") })
		t.node.PersonSays(t.id, "slow 10s mine")
		time.Sleep(20 * time.Second)
		t.wantStamps("abb")
		(<-first).done().want(200, "resolution=model", "timeline.messages.3.blocks.1.modelNote.fallback=true")
		t.wantStamps("abba")
	})
}

func TestAStopMayStoreTheWaitingCardsFirst(t *testing.T) {
	for waitingFirst, want := range map[bool]string{false: "abcdabcd", true: "abcdbcad"} {
		try(t, Options{StopWaitingFirst: waitingFirst}, func(t trial) {
			t.node.PersonSays(t.id, "slow 1h")
			start(func() answer { return t.streamAs("mcp", "two") })
			start(func() answer { return t.streamAs("", "three") })
			t.say("four").want(200, "resolution=model")
			t.wantStamps(want)
		})
	}
}

func TestANodeTooOldToQueueEndsBothTurns(t *testing.T) {
	try(t, Options{NoQueue: true, English: true}, func(t trial) {
		t.node.PersonSays(t.id, "slow 1h")
		t.streamAs("mcp", "next").done().want(200, "timeline.window=<nil>",
			"timeline.messages.3.blocks.0.title=Stopped on request")
		if !t.node.Messages(t.id)[2].Stopped() {
			t.Error("the first turn was not stopped")
		}
		t.streamAs("mcp", "alone").done().want(200, "timeline.messages.5.blocks.0.content~You said")
	})
}
