package talk

import (
	"context"
	"errors"
	"io"
	"strings"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/lineedit"
	"clarkcant/internal/shell/ui"
)

// Chatting says where a chat's lines come from.
type Chatting struct {
	Prompt Prompt
	// Person says that someone is at a terminal, so that a failure is shown and the chat goes on.
	// A script's chat ends at its first failure, since its later lines may depend on that one.
	Person bool
	// Home is the user's home folder, for ~ in /file.
	Home string
}

// chat is a conversation with a person at a prompt. Only one goroutine at a time uses it.
type chat struct {
	*Session
	Chatting
	id    string // "" until the first message
	files []compose.Source

	// news has the functions that show what others store. The prompt runs them between keys.
	news       chan func()
	following  bool
	transcript ui.Transcript
	shown      map[shown]int
	open       []timeline.Block
	asked      *timeline.Block // the question that the prompt last offered to answer
}

// Chat converses until the input ends, in a conversation or in a new one if id is "".
func (s *Session) Chat(ctx context.Context, id string, how Chatting) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.chatting = true
	c := &chat{Session: s, Chatting: how, id: id, news: make(chan func()), transcript: ui.Transcript{InChat: true}, shown: map[shown]int{}}
	if err := c.greet(ctx); err != nil {
		return err
	}
	defer c.sayHowToResume()
	for {
		c.updateAsked()
		line, err := c.Prompt.ReadLine(ctx, c.promptText, c.news)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, lineedit.ErrInterrupt):
			c.notef("Ctrl-D leaves")
			continue
		case err != nil:
			return err
		}
		c.echo(line)
		c.Prompt.While(ctx, func(turn context.Context) {
			if err = c.take(turn, line); turn.Err() != nil {
				err = nil
			}
		})
		if c.id != "" && !c.following {
			c.startFollowing(ctx, 0)
		}
		if err != nil && !c.Person {
			return err
		} else if err != nil {
			c.notef("%v", err)
		}
		if c.Person && strings.TrimSpace(line) != "" {
			c.Out.Printf("\n")
		}
	}
}

func (c *chat) greet(ctx context.Context) error {
	node, err := c.Node.Identity(ctx)
	if err != nil {
		return err
	}
	if c.Person {
		c.Notes.Paintf(ui.Dim, "Clark, on %s. Ctrl-C stops a reply, Ctrl-D leaves, /file PATH attaches.\n", ui.OneLine(node.Value.Label))
		if c.Temporary {
			c.Notes.Paintf(ui.Dim, "This is a practice node with a scripted Clark. Try: hello, question, tool, slow 10s, background 3s\n")
		}
		c.Notes.Printf("\n")
	}
	if c.id == "" {
		return nil
	}
	return c.resume(ctx)
}

func (c *chat) sayHowToResume() {
	if c.id != "" && !c.Temporary {
		c.notef("to resume: %s", c.Suggest("chat", c.id))
	}
}

// updateAsked makes the newest open question the one that the next line answers.
func (c *chat) updateAsked() {
	c.asked = nil
	if questions := timeline.OpenQuestions([]timeline.Message{{Blocks: c.open}}, c.now()); len(questions) > 0 {
		c.asked = &questions[len(questions)-1]
	}
}

func (c *chat) promptText() string {
	if c.asked != nil {
		return "answer> "
	}
	return "> "
}

// echo writes the line out in full. The editor erases its own view of it.
func (c *chat) echo(line string) {
	if _, edited := c.Prompt.(*lineedit.Editor); edited {
		c.Out.Paintf(ui.Green, "%s", c.promptText())
		c.Out.Printf("%s\n", line)
	}
}
