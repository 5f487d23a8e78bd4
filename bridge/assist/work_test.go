package assist_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// withAnyClock runs a test against nodes whose clocks are right, a little off and far off.
func withAnyClock(t *testing.T, name string, test func(t *testing.T, r *rig)) {
	for _, skew := range []time.Duration{0, -3 * time.Second, 3 * time.Second, -9 * time.Hour, 9 * time.Hour} {
		h.Fake(t, fmt.Sprint(name, "/skew=", skew), func(t *testing.T) {
			r := newRig(t, sandbox.Options{ClockSkew: skew})
			r.connect("claude-ai")
			test(t, r)
		})
	}
}

func TestWorkIsWaitedFor(t *testing.T) {
	for _, text := range []string{"task 1m ours", "job 1m ours", "/background slow 1m ours"} {
		withAnyClock(t, text, func(t *testing.T, r *rig) {
			c := r.ask("", text).conversation()
			r.wait(c).is(working, false)
			got := r.wait(c).is("new-messages", false)
			h.Contains(t, got.also(), "host-message: ")
			got.lacks("More is to come")
			h.Equal(t, "afterwards", r.collect(c), "")
		})
	}
	withQueue(t, "the reply of the turn that begins it says so", func(_ *testing.T, r *rig) {
		r.ask("", "slow 1s task 1m ours").is("model", false, "More is to come")
	})
	withQueue(t, "an open terminal is none", func(t *testing.T, r *rig) {
		got := r.ask("", "terminal")
		got.lacks("More is to come")
		h.Equal(t, "answered at", r.wait(got.conversation()).is("no-reply", false).At < time.Second, true)
	})
}

func TestWorkThatIsNoLongerListedHasEnded(t *testing.T) {
	withAnyClock(t, "its notice is dismissed", func(t *testing.T, r *rig) {
		c := r.ask("", "/background slow 5s ours").conversation()
		time.Sleep(time.Minute)
		r.practice.PersonDismissesNotices()
		time.Sleep(11 * time.Minute)
		got := r.wait(c).is("new-messages", false)
		h.Equal(t, "the rest", got.also(), "host-message: You said: \"slow 5s ours\"\n")
		h.Equal(t, "afterwards", r.collect(c), "")
	})
	withQueue(t, "the node restarts", func(_ *testing.T, r *rig) {
		c := r.ask("", "/background slow 5m ours").conversation()
		r.practice.Restart()
		r.wait(c).is("no-reply", false, "has ended").lacks("again")
	})
}

func TestFailedWorkIsToldOnce(t *testing.T) {
	for _, text := range []string{"/background slow 5s fail", "task 5s fail", "task 5s uncertain", "job 5s fail"} {
		for _, away := range []time.Duration{0, time.Hour} {
			withAnyClock(t, fmt.Sprint(text, " away ", away), func(t *testing.T, r *rig) {
				c := r.ask("", text).conversation()
				time.Sleep(away)
				news := r.collect(c)
				h.Equal(t, "times in "+news, strings.Count(news, "did not succeed"), 1)
			})
		}
	}
	withQueue(t, "again, if that result timed out", func(t *testing.T, r *rig) {
		c := r.ask("", "/background slow 5s fail").conversation()
		h.Contains(t, r.wait(c).also(), "failed-work")
		r.cancelAfter(time.Second, "Request timed out")
		h.Contains(t, r.wait(c).also(), "failed-work")
	})
	withQueue(t, "not if it is older than the conversation's last message", func(_ *testing.T, r *rig) {
		c := r.ask("", "/background slow 5s fail").conversation()
		time.Sleep(time.Minute)
		r.ask(c, "hi")
		r.connect("claude-ai")
		r.wait(c).lacks("did not succeed")
	})
	as(t, "behind a gateway that passes only /mcp", "claude-ai", func(r *rig) { r.onREST(onlyMCP) }, func(t *testing.T, r *rig) {
		h.Contains(t, r.collect(r.ask("", "/background slow 5s fail").conversation()), "did not succeed")
	})
}

func TestApprovalsAreAskedAbout(t *testing.T) {
	withAnyClock(t, "a granted command runs for a while", func(t *testing.T, r *rig) {
		c := r.ask("", "approval deploy").conversation()
		r.wait(c).is("no-reply", false, "not decided")
		r.practice.PersonApproves(c, "runs 1m")
		r.wait(c).is(working, false, "a command is running").lacks("not decided")
		r.call("read_conversation", "conversationId", c).lacks("Only the person")
		h.Contains(t, r.wait(c).is("new-messages", false).also(), "carried-on: ")
	})
	withAnyClock(t, "a granted command is refused", func(_ *testing.T, r *rig) {
		c := r.ask("", "approval deploy").conversation()
		r.practice.PersonApproves(c, "refused")
		r.wait(c).is("no-reply", false, "no longer waits").lacks("not decided")
	})
	withAnyClock(t, "a task waits for one", func(t *testing.T, r *rig) {
		c := r.ask("", "task 20s approval").conversation()
		r.wait(c).is("new-messages", false, "Only the person can give approval")
		r.wait(c).is("no-reply", false, "not decided", "Only the person can give approval")
		r.practice.PersonApproves(c, "")
		h.Contains(t, r.collect(c), "Task task_1 finished")
	})
	as(t, "a granted command cannot be seen to run", "claude-ai", func(r *rig) { r.onREST(onlyMCP) }, func(t *testing.T, r *rig) {
		c := r.ask("", "approval deploy").conversation()
		r.practice.PersonApproves(c, "runs 1m")
		r.wait(c).is(working, false, "does not show whether")
		h.Contains(t, r.wait(c).also(), "carried-on: ")
	})
}

func TestOnePollServesAllWork(t *testing.T) {
	requests := map[int]int{}
	for _, jobs := range []int{1, 10} {
		withQueue(t, fmt.Sprint(jobs), func(_ *testing.T, r *rig) {
			c := r.practice.Seed("", 0)
			for i := range jobs {
				r.ask(c, fmt.Sprint("/background slow 15m number ", i))
			}
			before := len(r.node.Posts())
			r.wait(c).is(working, false)
			requests[jobs] = len(r.node.Posts()) - before
		})
	}
	h.Equal(t, "requests for ten jobs", requests[10], requests[1])
}

func TestAClientThatMayNotReadConversationsGetsItsOwnResults(t *testing.T) {
	as(t, "", "claude-ai", ownOnly, func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.HostSays(c, "secret, before")
		r.ask(c, "slow 1s task 1m ours").lacks("secret")
		news := r.collect(c)
		r.practice.HostSays(c, "secret, after")
		news += r.wait(c).text
		h.Contains(t, news, "Task task_1 finished")
		h.Equal(t, "others' messages in "+news, strings.Contains(news, "secret"), false)
	})
}

func TestWhatEndsAWaitWhileOtherWorkRuns(t *testing.T) {
	soon := func(t *testing.T, got shown) shown {
		t.Helper()
		h.Equal(t, "within 30 s", got.At < 30*time.Second, true)
		return got
	}
	withQueue(t, "a failure that stores no message", func(t *testing.T, r *rig) {
		c := r.ask("", "/background slow 15m").conversation()
		r.ask(c, "/background slow 14m")
		time.AfterFunc(5*time.Second, func() { r.practice.PersonCancels("work_2") })
		soon(t, r.wait(c)).reading("did not succeed", "More is to come")
	})
	withQueue(t, "an approval that has no card", func(t *testing.T, r *rig) {
		c := r.ask("", "/background slow 15m").conversation()
		r.answerWith("read_inbox", `{"waiting":[{"kind":"task-approval","approvalId":"a_1","conversationId":"`+c+`","description":"Pay"}]}`)
		soon(t, r.wait(c)).reading(`approval a_1, for "Pay"`)
	})
}

func TestAReceiptComesWithWhatFollowsAMomentLater(t *testing.T) {
	withQueue(t, "", func(t *testing.T, r *rig) {
		c := r.ask("", "approval deploy").conversation()
		time.AfterFunc(5*time.Second, func() { r.practice.PersonDenies(c) })
		time.AfterFunc(6500*time.Millisecond, func() { r.practice.HostSays(c, "what follows") })
		h.Contains(t, r.wait(c).text, "denied", "what follows")
	})
}

func TestAWaitAsksAboutWorkWhenItsNewsTurnsOutToBeRead(t *testing.T) {
	withQueue(t, "", func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.ask(c, "slow 50s pay").is(working, false)
		time.Sleep(10 * time.Second)
		r.practice.PersonSays(c, "task 1h theirs")
		r.call("read_conversation", "conversationId", c)
		r.wait(c).is(working, false)
	})
}
