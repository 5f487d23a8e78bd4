package talk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/compose"
	"clarkcant/internal/conversation"
	"clarkcant/internal/input"
	"clarkcant/internal/lineedit"
	"clarkcant/internal/rest"
	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
	"clarkcant/internal/ui"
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
	shown      map[string]bool // see keysOf
	open       []timeline.Block
	asked      *timeline.Block // the question that the prompt last offered to answer
}

// Chat converses until the input ends, in a conversation or in a new one if id is "".
func (s *Session) Chat(ctx context.Context, id string, how Chatting) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.chatting = true
	c := &chat{Session: s, Chatting: how, id: id, news: make(chan func()), transcript: ui.Transcript{InChat: true}, shown: map[string]bool{}}
	if err := c.greet(ctx); err != nil {
		return err
	}
	defer c.sayHowToResume()
	for {
		c.promptText() // a prompt that draws nothing must know the question too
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

// promptText shows whether the next line answers a question.
func (c *chat) promptText() string {
	c.asked = nil
	if questions := timeline.OpenQuestions([]timeline.Message{{Blocks: c.open}}, time.Now()); len(questions) > 0 {
		c.asked = &questions[len(questions)-1]
	}
	return c.promptAsDrawn()
}

func (c *chat) promptAsDrawn() string {
	if c.asked != nil {
		return "answer> "
	}
	return "> "
}

// echo writes the line out in full. The editor shows only what fits the window, and erases it.
func (c *chat) echo(line string) {
	if _, edited := c.Prompt.(*lineedit.Editor); edited {
		c.Out.Paintf(ui.Green, "%s", c.promptAsDrawn())
		c.Out.Printf("%s\n", line)
	}
}

// take acts on one line.
func (c *chat) take(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	switch command, path, _ := strings.Cut(line, " "); {
	case line == "" && c.asked != nil:
		c.notef("left the question open; to answer it later: %s", c.Suggest("answer", c.asked.QuestionID))
		c.close(*c.asked)
		return nil
	case line == "":
		return nil
	case command == "/file" && !strings.Contains(line, "\n"):
		return c.attach(path)
	case c.asked != nil && !isCommand(line):
		return c.answer(ctx, *c.asked, line)
	}
	return c.say(ctx, line)
}

func (c *chat) close(question timeline.Block) {
	c.open = slices.DeleteFunc(c.open, func(card timeline.Block) bool { return card.QuestionID == question.QuestionID })
}

func (c *chat) attach(typed string) error {
	if typed = strings.TrimSpace(typed); typed == "" {
		return input.Mistakef("/file needs a file\nFor example: /file notes.md")
	}
	source, err := compose.ReadFile(compose.TypedPath(typed, c.Home))
	if err == nil {
		_, err = compose.New("", append(slices.Clone(c.files), source))
	}
	if err != nil {
		return err
	}
	c.files = append(c.files, source)
	c.notef("%s (%s) goes with your next message", source.Name, compose.Size(len(source.Text)+len(source.Data)))
	return nil
}

func (c *chat) answer(ctx context.Context, question timeline.Block, line string) error {
	answer, err := input.AnswerByNumber(question, line)
	if err != nil {
		return input.Mistakef("%v\nAnswer again, or press Enter alone to write something else", err)
	}
	end, err := c.deliver(ctx, func() (conversation.Message, error) { return rest.AnswerTo(question.QuestionID, answer), nil })
	if end.Outcome != conversation.NotSent || rpc.IsFault(err, rpc.Refused) {
		c.close(question)
	}
	return err
}

func (c *chat) say(ctx context.Context, line string) error {
	files := c.files
	if isCommand(line) {
		files = nil // the node would drop them
	}
	message, err := compose.New(line, files)
	if err != nil {
		return err
	}
	end, err := c.deliver(ctx, func() (_ conversation.Message, err error) {
		if c.id == "" {
			c.id, err = c.start(ctx, message.Title)
		} else {
			err = c.checkReach(ctx, c.id, message)
		}
		if err != nil {
			return conversation.Message{}, err
		}
		attachments, err := c.upload(ctx, c.id, message)
		return rest.Words(message.Text, attachments), err
	})
	if err == nil {
		err = droppedFiles(end, len(message.Attachments))
	}
	// Files stay for another try, unless Clark has them or the node will never take them.
	if _, hopeless := errors.AsType[input.Mistake](err); files != nil && (err == nil || hopeless || rpc.IsFault(err, rpc.Refused) || end.Outcome == conversation.Stopped) {
		c.files = nil
	} else if files != nil {
		c.notef("the files go with your next message")
	}
	return err
}

// isCommand reports whether the line is a slash command, which a path is not.
func isCommand(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return strings.LastIndexByte(word, '/') == 0 && !strings.Contains(word, "\n")
}

// deliver sends the message that prepare makes, and shows the reply. While the node is off, a person's message waits for it.
func (c *chat) deliver(ctx context.Context, prepare func() (conversation.Message, error)) (result, error) {
	for pace, told := (conversation.Backoff{Longest: time.Second}), false; ; told = true {
		end := result{Turn: conversation.Turn{State: conversation.Ended, Outcome: conversation.NotSent}}
		message, err := prepare()
		if err == nil {
			if end, err = c.send(ctx, c.id, message, false); err == nil {
				err = c.failure(end)
			}
		}
		if !c.Person || end.Outcome != conversation.NotSent || !rpc.IsFault(err, rpc.NotSent) {
			c.afterTurn(end, message.Question)
			return end, err
		}
		if !told {
			c.notef("%s\nYour message will be sent when the node is back; Ctrl-C takes it back", rpc.AsFault(err).Cause)
		}
		if !pace.Wait(ctx) {
			c.notef("the message was not sent; the Up key brings it back")
			return end, fmt.Errorf("not sent: %w", context.Cause(ctx))
		}
	}
}
