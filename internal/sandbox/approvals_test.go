package sandbox

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAGrantedCommandRunsBeforeItsReceipt(t *testing.T) {
	for name, approve := range map[string]func(trial){
		"by a test": func(t trial) {
			t.say("approval")
			t.node.PersonApproves(t.id, "runs 1m")
		},
		"by the pretend person": func(t trial) {
			t.say("approval 1s runs 1m")
			t.do("GET /inbox", "").want(200, "waiting.0.kind=command-approval", "waiting.0.command=rm -rf build")
			time.Sleep(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			try(t, Options{}, func(t trial) {
				approve(t)
				time.Sleep(59 * time.Second)
				t.do("GET /inbox", "").want(200, "waiting.#=0")
				t.do("GET /work?conversationId=$C", "").want(200, "work.#=1", "work.0.kind=command", "work.0.state=running")
				t.wantStored("user", "assistant")

				time.Sleep(2 * time.Second)
				t.do("GET /work?includeFinished=1", "").want(200, "work.#=0")
				t.do("POST /work/command_1/cancel", "").want(404, "code=WORK_NOT_FOUND")
				t.wantStored("user", "assistant", "assistant: [tool run_command", "user: Approved", "assistant: You said")
				t.do("GET /conversations/$C/timeline", "").want(200, "messages.2.blocks.0.args.approvalId=approval_1",
					"messages.2.blocks.0.args.command=rm -rf build", "messages.2.blocks.1.type=evidence")
			})
		})
	}
}

func TestADenialIsStoredAtOnce(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("approval runs 1m")
		t.node.PersonDenies(t.id)
		t.do("GET /conversations/$C/timeline", "").want(200, "messages.#=3", "messages.2.blocks.0.args.decision=denied")
		t.do("GET /work", "").want(200, "work.#=0")
	})
}

func TestARefusedCommandLeavesNoReceipt(t *testing.T) {
	for _, text := range []string{"approval 1s refused", "approval 1s runs 5s refused"} {
		try(t, Options{}, func(t trial) {
			t.say(text)
			time.Sleep(time.Minute)
			t.do("GET /inbox", "").want(200, "waiting.#=0")
			t.do("GET /work", "").want(200, "work.#=0")
			t.wantStored("user", "assistant")
		})
	}
}

func TestACancelledCommandHasAFailedReceipt(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("approval runs 1h")
		t.node.PersonApproves(t.id, "")
		if got := t.node.Working(t.id); !slices.Equal(got, []string{"rm -rf build"}) {
			t.Errorf("working on %q", got)
		}
		t.do("POST /work/command_1/cancel", "").want(200, "outcome=stopped")
		time.Sleep(2 * time.Hour)
		t.do("GET /conversations/$C/timeline", "").want(200, "messages.#=5", "messages.2.blocks.0.status=failed")
	})
}

func TestATaskWaitsForThePerson(t *testing.T) {
	for ending, decide := range map[string]func(trial){
		"finished":            func(t trial) { t.node.PersonApproves(t.id, "") },
		"failed.\nThe person": func(t trial) { t.node.PersonDenies(t.id) },
		"failed.\nNobody":     func(trial) { time.Sleep(waitingLife) },
		"was stopped":         func(t trial) { t.node.PersonCancels("task_1") },
	} {
		try(t, Options{}, func(t trial) {
			t.say("task 10s approval")
			time.Sleep(10 * time.Minute)
			t.do("GET /inbox", "").want(200, "waiting.0.kind=task-approval", "waiting.0.taskId=task_1", "waiting.0.conversationId="+t.id)
			t.do("GET /work", "").want(200, "work.0.state=running")
			decide(t)
			t.do("GET /inbox", "").want(200, "waiting.#=0")
			time.Sleep(5 * time.Second)
			synctest.Wait()
			t.wantStored("user", "assistant", "assistant: Task task_1 is waiting", "assistant: Task task_1 "+ending)
		})
	}
}

func TestThePretendPersonApprovesATask(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.say("task 10s approval 3s")
		time.Sleep(9 * time.Second)
		t.do("GET /inbox", "").want(200, "waiting.#=0")
		t.do("GET /work", "").want(200, "work.#=1")
		time.Sleep(5 * time.Second)
		t.do("GET /work?includeFinished=1", "").want(200, "work.0.state=done")
	})
}
