package talk

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rawjson"
)

// Everything is the Reading.Last for the whole conversation.
const Everything = -1

// Reading says what Read prints.
type Reading struct {
	// Last is how many messages from the end.
	Last             int
	Follow, Markdown bool
	// Message, if set, names one message to print whole, with those around it.
	Message string
}

// Read prints a conversation a page at a time, and with Follow what is stored after that, until ctx ends.
func (s *Shell) Read(ctx context.Context, id string, reading Reading) error {
	if s.JSON && !reading.Follow && reading.Message == "" {
		return rest.WriteJoined(s.Out, s.Node.Pages(ctx, id, max(reading.Last, 0)))
	}
	p := printer{Shell: s, id: id, transcript: ui.Transcript{Markdown: reading.Markdown, Suggest: s.Suggest}}
	if reading.Markdown {
		p.title = "# Conversation `" + id + "`\n\n"
	}
	if reading.Message != "" {
		return p.printAround(ctx, reading.Message)
	}
	end, err := p.printEnd(ctx, reading.Last)
	if err != nil || !reading.Follow {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	return s.follow(ctx, id, end, s.notef, func(entry conversation.Stored) {
		if s.JSON {
			err = p.printJSON(entry.Raw)
		} else {
			err = p.print(entry.Message)
		}
		if err != nil {
			fail(err)
		}
	})
}

// printer prints stored messages. It keeps no output back, so that a reader that has gone ends the paging.
type printer struct {
	*Shell
	id         string
	transcript ui.Transcript
	title      string             // printed before the first messages
	held       []timeline.Message // not yet printed
}

func (p *printer) printAround(ctx context.Context, message string) error {
	excerpt, err := conversation.ReadAround(ctx, p.turns(), p.id, message)
	switch {
	case errors.Is(err, conversation.ErrNoMessage):
		return problem.Newf("the conversation has no message %.80q", message).Fixf(`"clarkcant search" gives each match's conversation and message`)
	case err != nil:
		return err
	case p.JSON:
		return p.printJSON(excerpt.Raw...)
	}
	messages, err := excerpt.Messages()
	if err != nil {
		return err
	}
	messages[excerpt.Index] = messages[excerpt.Index].Uncut()
	return p.print(messages...)
}

// printEnd prints the last messages, and returns the position after them.
func (p *printer) printEnd(ctx context.Context, last int) (end int, _ error) {
	fetched := max(last, 1) // for none, only to learn where the end is
	if last == Everything {
		fetched = 0
	}
	for page, err := range p.Node.Pages(ctx, p.id, fetched) {
		if err == nil && last != 0 {
			err = p.printPage(page)
		}
		if err != nil {
			return 0, err
		}
		end = page.End
	}
	return end, nil
}

// printPage holds messages back while a card in them looks open, since a later page may settle it.
func (p *printer) printPage(page conversation.Page) error {
	if p.JSON {
		return p.printJSON(page.Raw...)
	}
	messages, err := page.Messages()
	p.held = append(p.held, messages...)
	if err != nil {
		return err
	}
	if !page.Last && timeline.OpenCards(p.held, p.now()) != nil {
		return nil
	}
	err = p.print(p.held...)
	p.held = nil
	return err
}

func (p *printer) print(messages ...timeline.Message) error {
	p.markShown(p.id, timeline.OpenCards(messages, p.now()))
	timeline.SettleCards(messages, p.now())
	return p.Out.Buffered(func(out ui.Screen) {
		out.Printf("%s", p.title)
		p.title = ""
		for _, message := range messages {
			p.transcript.Print(out, message)
		}
	})
}

// printJSON prints the node's JSON for each message on a line.
func (p *printer) printJSON(messages ...jsontext.Value) error {
	return p.Out.Buffered(func(out ui.Screen) {
		for _, message := range messages {
			out.Printf("%s\n", rawjson.OneLine(message.Clone()))
		}
	})
}
