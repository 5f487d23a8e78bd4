package talk

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/prompt"
	"clarkcant/internal/shell/ui"
)

// Prompt is where chat's lines come from: a *prompt.Editor or a *prompt.Plain.
type Prompt interface {
	// ReadLine runs what arrives on between until it has a line. It returns io.EOF at the end.
	ReadLine(ctx context.Context, label prompt.Label, between <-chan func()) (prompt.Line, error)
	// While runs work with a context that the user can end without leaving.
	While(ctx context.Context, work func(context.Context))
	// Pause gives a person time to notice what was just shown.
	Pause()
	// Remember adds a message to the history.
	Remember(text string)
}

// Chatting says who a chat is with.
type Chatting struct {
	Prompt Prompt
	// Person says that someone is at a terminal, so that a failure is shown and the chat goes on.
	// A script's chat ends at its first failure, since its later lines may depend on that one.
	Person bool
	// RunCommand runs the shell's inbox, search or work, which prints on the chat's screens.
	RunCommand func(ctx context.Context, name string, args []string) error
}

// chat is a conversation with a person at a prompt. Only one goroutine at a time uses it.
type chat struct {
	*Shell
	Chatting
	current
	stopKey string // tells the person how to stop a reply
	// files go with the next message, and were read from paths.
	paths []string
	files []compose.Source
}

// current is what a chat knows of its conversation. /new replaces it.
type current struct {
	id string // "" until the first message

	// news has the functions that show what others store. The prompt runs them between keys.
	news          chan func()
	stopFollowing func() // nil until the conversation is followed
	transcript    ui.Transcript
	shown         map[shown]int

	choices []rest.Conversation // what /resume has listed, of which the next line picks one

	open       []timeline.Block
	asked      *timeline.Block    // the question that the next line answers
	askedSince time.Time          // when the person could first know that
	justShown  []timeline.Message // since the last prompt
	raised     map[string]bool    // the ids of the questions in replies to our own messages
}

// Chat converses until the input ends, in a conversation or in a new one if id is "".
func (s *Shell) Chat(ctx context.Context, id string, how Chatting) error {
	s.chatting = true
	c := &chat{Shell: s, Chatting: how, stopKey: "Ctrl-C stops a reply"}
	if _, plain := how.Prompt.(*prompt.Plain); !plain {
		s.recall = "\nThe Up key brings your words back"
		c.stopKey = "Esc stops a reply"
	}
	c.enter(id)
	if err := c.greet(ctx); err != nil {
		return err
	}
	defer c.leave()
	for {
		c.offerQuestion()
		line, err := c.Prompt.ReadLine(ctx, c.label, c.news)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, prompt.ErrInterrupt) && c.choices != nil:
			c.choices = nil
			continue
		case errors.Is(err, prompt.ErrInterrupt):
			c.notef("Ctrl-D leaves")
			continue
		case err != nil:
			return err
		}
		c.Prompt.While(ctx, func(turn context.Context) {
			err = c.take(turn, line)
			if turn.Err() != nil { // what came of Ctrl-C has been said
				err = nil
			}
		})
		switch {
		case errors.Is(err, errExit):
			return nil
		case err != nil && !c.Person:
			return err
		case err != nil:
			c.notef("%v", err)
		}
		if c.id != "" && c.stopFollowing == nil {
			c.startFollowing(ctx, 0)
		}
		if c.Person && strings.TrimSpace(line.Text) != "" {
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
		c.Notes.Notef(ui.Dim, "Clark, on %s. %s, Ctrl-D leaves, /help says more.", ui.OneLine(node.Value.Label), c.stopKey)
		if c.Temporary {
			c.Notes.Notef(ui.Dim, "This is a practice node with a scripted Clark. Try: hello, markdown 5s, question, tool, slow 10s, background 3s")
		}
		c.Notes.Printf("\n")
	}
	if c.id == "" {
		return nil
	}
	return c.resume(ctx)
}

func (c *chat) enter(id string) {
	c.current = current{
		id:         id,
		news:       make(chan func()),
		transcript: ui.Transcript{InChat: true, Suggest: c.Suggest},
		shown:      map[shown]int{},
		raised:     map[string]bool{},
	}
}

func (c *chat) leave() {
	if c.stopFollowing != nil {
		c.stopFollowing()
	}
	if c.id != "" && !c.Temporary {
		c.notef("to resume: %s", c.Suggest("chat", c.id))
	}
}
