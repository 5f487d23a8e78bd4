package talk

import (
	"bufio"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
)

// Everything is the Reading.Last for the whole conversation.
const Everything = -1

// Reading says what Read prints.
type Reading struct {
	// Last is how many messages from the end.
	Last             int
	Follow, Markdown bool
}

// Read prints a conversation a page at a time, and with Follow what is stored after that, until ctx ends.
func (s *Session) Read(ctx context.Context, id string, reading Reading) error {
	if s.JSON && !reading.Follow {
		return rest.WriteJoined(s.Out, s.Node.Pages(ctx, id, max(reading.Last, 0)))
	}
	printer := s.newPrinter(id)
	if printer.transcript.Markdown = reading.Markdown; reading.Markdown {
		printer.title = "# Conversation `" + id + "`\n\n"
	}
	end, err := printer.printEnd(ctx, reading.Last)
	if err != nil || !reading.Follow {
		return err
	}
	for entry, err := range s.follow(ctx, id, end, s.notef) {
		if err == nil {
			err = printer.print([]timeline.Message{entry.Message}, []jsontext.Value{entry.Raw})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// printer prints stored messages, or under --json one line of the node's JSON for each.
type printer struct {
	*Session
	id         string
	buffer     *bufio.Writer
	transcript ui.Transcript
	title      string // printed before the first messages
}

func (s *Session) newPrinter(id string) *printer {
	return &printer{Session: s, id: id, buffer: bufio.NewWriterSize(s.Out.Out, 64<<10), transcript: ui.Transcript{Suggest: s.Suggest}}
}

// printEnd prints the last messages, and returns the position after them.
func (p *printer) printEnd(ctx context.Context, last int) (end int, _ error) {
	fetched := last
	switch last {
	case Everything:
		fetched = 0
	case 0:
		fetched = 1 // only to learn where the end is
	}
	var held []timeline.Message
	for page, err := range p.Node.Pages(ctx, p.id, fetched) {
		if err == nil && last != 0 {
			held, err = p.printPage(page, held)
		}
		if err != nil {
			return 0, err
		}
		end = page.End
	}
	return end, nil
}

// printPage holds messages back while a card in them looks open, since a later page may settle it.
func (p *printer) printPage(page conversation.Page, held []timeline.Message) (stillHeld []timeline.Message, _ error) {
	if p.JSON {
		return nil, p.print(nil, page.Raw)
	}
	messages, err := page.Messages()
	if held = append(held, messages...); err != nil || (!page.Last && timeline.OpenCards(held, p.now()) != nil) {
		return held, err
	}
	return nil, p.print(held, nil)
}

// print flushes, so that a reader that has gone ends the paging.
func (p *printer) print(messages []timeline.Message, raw []jsontext.Value) error {
	out := p.Out
	out.Out = p.buffer
	if p.JSON {
		for _, message := range raw {
			line := message.Clone()
			if err := line.Compact(rawjson.Lenient...); err != nil {
				return err
			}
			out.Printf("%s\n", []byte(line))
		}
		return p.buffer.Flush()
	}
	out.Printf("%s", p.title)
	p.title = ""
	p.markShown(p.id, timeline.OpenCards(messages, p.now()))
	timeline.SettleCards(messages, p.now())
	for _, message := range messages {
		p.transcript.Print(out, message)
	}
	return p.buffer.Flush()
}
