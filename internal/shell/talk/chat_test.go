package talk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

func TestChatShowsEverythingOnce(t *testing.T) {
	for name, options := range nodes {
		withRig(t, name, options, func(t *testing.T, r *rig) {
			p := r.startChat()
			p.types("background 25s")
			p.types("question multi")
			p.types("1, sky blue")
			p.types("approval Delete it")
			r.node.PersonApproves(r.id, "")
			time.Sleep(10 * time.Second)
			r.node.PersonSays(r.id, "from the app")
			time.Sleep(10 * time.Second)
			p.types("/thinking")
			p.leaves(t)
			once(t, r.out.String(), "? Which colour?\n  1. Red", `You said: "My answer: Red, Sky blue"`, `You said: "background 25s"`, "[approval ",
				`You said: "Approved: Delete it"`, "you: ", `clark: You said: "from the app"`)
			h.Equal(t, "messages from elsewhere", strings.Count(r.out.String(), "clark: "), 4)
			once(t, r.notes.String(), "Enter alone skips", "in the ClarkCant app", "to resume: chat "+r.id)
		})
	}
}

func TestChatRepeatsAMessageThatWasInterrupted(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		r.node.PersonSays(r.id, "slow 25s")
		p.types("yes")
		p.pressesCtrlC()
		h.Equal(t, "running", r.node.Running(r.id), "slow 25s")
		time.Sleep(time.Minute)
		p.types("yes")
		p.leaves(t)
		h.Equal(t, "sent", r.said(), "slow 25s|yes|yes")
		h.Equal(t, "replies", strings.Count(r.out.String(), `You said: "yes"`), 2)
	})
}

func TestChatOutlivesARestart(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		picture := filepath.Join(t.TempDir(), "a.png")
		h.Equal(t, "error", os.WriteFile(picture, []byte("\x89PNG\r\n\x1a\n"), 0o600), nil)
		p := r.startChat()
		p.types("slow 1h")
		r.restart(2 * time.Minute)
		time.Sleep(time.Minute)
		p.types("taken back")
		p.pressesCtrlC()
		p.types("/file " + picture)
		p.types("typed while it was off")
		time.Sleep(2 * time.Minute)
		r.node.HostSays(r.id, "a result")
		time.Sleep(10 * time.Second)
		p.leaves(t)
		h.Equal(t, "sent", r.said(), "slow 1h|typed while it was off\n\nThe attachments are part of this message. Read every one of them in full with read_attachment before you answer:\n- a.png\n[attachment a.png]")
		once(t, r.out.String(), `You said: "typed while it was off`, "Attached: a.png", "clark: a result")
		once(t, r.notes.String(), "the reply has not arrived", "the message was not sent")
	})
}

func TestChatForgetsAQuestionThatClosesElsewhere(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		p.types("question text")
		time.Sleep(17 * time.Minute)
		p.types("hello")
		p.leaves(t)
		h.Equal(t, "sent", r.said(), "question text|hello")
	})
}

func TestChatDoesNotEchoWordsSaidTwiceBetweenPolls(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		p.types("hello\nhello")
		p.leaves(t)
		h.Equal(t, "stdout", r.out.String(), strings.Repeat(`You said: "hello"`+scripted+"\n", 2))
	})
}
