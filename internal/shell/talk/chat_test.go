package talk

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/prompt"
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

func TestAPlainChatNamesNoKey(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.node.Restart)
		time.AfterFunc(2*time.Second, func() { r.node.PersonSays(r.id, "mine") }) // its reply shows that ours will get none
		err := r.Chat(t.Context(), r.id, Chatting{Prompt: prompt.NewPlain(strings.NewReader("slow 1h\n"))})
		fails(t, err, "there is no reply")
		h.Equal(t, "a key is named in "+err.Error(), strings.Contains(err.Error(), "Up key"), false)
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
		sent, _, _ := strings.Cut(r.said(), "\n")
		h.Equal(t, "sent", sent, "slow 1h|typed while it was off")
		once(t, r.out.String(), `You said: "typed while it was off`, "a.png (image, 8 bytes)", "clark: a result")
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

func TestChatHoldsBackAnAnswerWhoseQuestionChanged(t *testing.T) {
	for name, change := range map[string]func(*rig){
		"closed":   func(*rig) { time.Sleep(17 * time.Minute) },
		"replaced": func(r *rig) { r.node.PersonSays(r.id, "question confirm Delete the old backups?") },
	} {
		withRig(t, name, sandbox.Options{}, func(t *testing.T, r *rig) {
			p := r.startChat()
			p.types("question confirm")
			_, _ = io.WriteString(p.keyboard, "ye")
			change(r)
			time.Sleep(10 * time.Second)
			p.types("s")
			p.leaves(t)
			h.Equal(t, "sent a yes", strings.Contains(r.said(), "yes"), false)
			once(t, r.notes.String(), `"yes" was not sent`)
		})
	}
}

func TestChatShowsAnOlderQuestionAgainBeforeItTakesTheAnswer(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		p.types("question confirm")
		r.node.PersonSays(r.id, "question single")
		time.Sleep(10 * time.Second)
		p.types("2")
		_, after, _ := strings.Cut(r.out.String(), "My answer: Green")
		once(t, after, "? Shall I go ahead?")
		p.types("no")
		p.leaves(t)
		h.Equal(t, "sent", r.said(), "question confirm|question single|My answer: Green|My answer: no")
	})
}

func TestChatKeepsTheQuestionAboveThePrompt(t *testing.T) {
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		p.types("question confirm")
		r.node.HostSays(r.id, "a long result")
		time.Sleep(10 * time.Second)
		p.leaves(t)
		_, after, _ := strings.Cut(r.out.String(), "a long result")
		once(t, after, "? Shall I go ahead?")
	})
}

func TestChatOnlyHintsAtAPathInAMessage(t *testing.T) {
	t.Chdir(t.TempDir())
	h.Equal(t, "error", os.WriteFile("notes.md", []byte("private"), 0o600), nil)
	withRig(t, "", sandbox.Options{}, func(t *testing.T, r *rig) {
		p := r.startChat()
		p.types("what's in notes.md?")
		h.Equal(t, "sent", r.said(), "what's in notes.md?")
		p.types("/file notes.md")
		p.types("here is notes.md")
		p.leaves(t)
		once(t, r.notes.String(), "To attach it: /file notes.md")
	})
}

func TestChatCompletesItsCommands(t *testing.T) {
	for typed, want := range map[string]string{"/n": "/new [] true", "/": "/[/answer /copy /exit /file /help /inbox /new /quit /resume /search /work] true", "/model": "[] false", "": "[] false"} {
		completed, choices, ok := CompleteChat(typed)
		h.Equal(t, typed, completed+fmt.Sprint(choices, ok), want)
	}
}

// person is someone at a chat's prompt.
type person struct {
	*prompt.Plain
	keyboard *io.PipeWriter
	ended    chan error
	// interrupts has the way to interrupt the line that is being acted on.
	interrupts chan context.CancelFunc
}

func (r *rig) startChat() *person {
	typed, keyboard := io.Pipe()
	p := &person{Plain: prompt.NewPlain(typed), keyboard: keyboard, ended: make(chan error, 1), interrupts: make(chan context.CancelFunc, 1)}
	go func() { p.ended <- r.Chat(r.t.Context(), r.id, Chatting{Prompt: p, Person: true}) }()
	time.Sleep(time.Second)
	return p
}

func (p *person) While(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p.interrupts <- cancel
	work(ctx)
	select {
	case <-p.interrupts:
	default:
	}
}

// types enters a line, and lets ten seconds pass.
func (p *person) types(line string) {
	_, _ = io.WriteString(p.keyboard, line+"\n")
	time.Sleep(10 * time.Second)
}

func (p *person) pressesCtrlC() {
	(<-p.interrupts)()
	time.Sleep(10 * time.Second)
}

func (p *person) leaves(t *testing.T) {
	p.keyboard.Close()
	h.Equal(t, "the chat's end", <-p.ended, nil)
}
