// Package compose makes one message for Clark from words, piped input and files,
// so that the node cuts nothing: what does not fit in the text goes as attachments
// that Clark can read whole.
package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/input"
)

// The node's limits on attachments.
const (
	maxAttachments = 8
	maxFile        = 25 << 20
	// maxPart is how much of a text attachment Clark can read.
	maxPart = 32 << 10
	// maxName leaves room for a part's number within the node's 200 characters.
	maxName = 150
)

// Message is ready to send: it is within every limit that can be known beforehand.
type Message struct {
	Text string
	// Title names a conversation that the message starts.
	Title       string
	Attachments []Attachment
	// Notes tell the user what Clark will not get from the attachments.
	Notes []string
}

// Attachment is one file to upload.
type Attachment struct {
	Name, Type string
	Data       []byte
}

// New puts words and sources together. Text goes in the message while there is room, shortest first.
func New(words string, sources []Source) (Message, error) {
	words, err := Decode("the message", []byte(words))
	if err != nil {
		return Message{}, err
	}
	sources = slices.DeleteFunc(slices.Clone(sources), Source.Empty)
	if words = tools.Trim(words); words == "" && len(sources) == 0 {
		return Message{}, input.Mistakef("there is nothing to ask\nGive the message as words, on stdin or with -f FILE")
	}
	d := draft{words: words, sources: slices.Clone(sources)}
	title := d.title()
	if err = d.moveUntilFits(); err != nil {
		// A text with an attachment of its own may leave most of that empty.
		d = draft{words: words, sources: withTextsJoined(sources)}
		err = d.moveUntilFits()
	}
	if err != nil {
		return Message{}, err
	}
	message := Message{Text: d.text(), Title: title, Attachments: d.attachments}
	for _, source := range sources {
		if source.Note != "" {
			message.Notes = append(message.Notes, source.Note)
		}
	}
	return message, nil
}

// withTextsJoined makes one text of several, in which each stands under its name.
func withTextsJoined(sources []Source) []Source {
	var others []Source
	var sections []string
	for _, source := range sources {
		if source.Type == "" {
			sections = append(sections, source.section())
		} else {
			others = append(others, source)
		}
	}
	if len(sections) < 2 {
		return sources
	}
	return append(others, Source{Name: "text", Text: strings.Join(sections, "\n\n")})
}

// draft is a message whose sources move, one by one, from its text to its attachments.
type draft struct {
	words   string
	sources []Source

	attachments []Attachment
	sizes       []string // what each attached source takes, for a refusal
	guide       []string // what Clark is told about each of them
}

func (d *draft) title() string {
	switch {
	case d.words != "":
		return tools.TitleFor(d.words)
	case d.sources[0].Name == Stdin && d.sources[0].Type == "":
		return tools.TitleFor(d.sources[0].Text)
	}
	return tools.TitleFor(d.sources[0].Name)
}

func (d *draft) moveUntilFits() error {
	for i := 0; i < len(d.sources); {
		if source := d.sources[i]; source.Type != "" || tools.Length(source.Text) > 2*tools.MaxText {
			d.attach(i)
		} else {
			i++
		}
	}
	for len(d.attachments) <= maxAttachments && tools.Length(d.text()) > tools.MaxText {
		longest := -1
		for i, source := range d.sources {
			if longest < 0 || len(source.Text) > len(d.sources[longest].Text) {
				longest = i
			}
		}
		if longest < 0 || tools.Length(d.words) > tools.MaxText {
			longest, d.sources, d.words = 0, slices.Insert(d.sources, 0, Source{Name: "message", Text: d.words}), ""
		}
		d.attach(longest)
	}
	if len(d.attachments) > maxAttachments {
		return input.Mistakef("this needs %d attachments, and a message takes %d: %s\n"+
			"Send at most %s of text at once (head, tail, grep or, for a PDF, pdftotext -l PAGE can cut it down), and the rest with ask --continue",
			len(d.attachments), maxAttachments, strings.Join(d.sizes, ", "), Size(maxAttachments*maxPart))
	}
	return nil
}

// attach moves the source at i out of the text.
func (d *draft) attach(i int) {
	source := d.sources[i]
	d.sources = slices.Delete(d.sources, i, i+1)
	name := d.freeName(source.Name)
	if source.Type != "" {
		d.attachments = append(d.attachments, Attachment{name, source.Type, source.Data})
		d.sizes = append(d.sizes, fmt.Sprintf("%s is %s", source.Name, Size(len(source.Data))))
		if source.Type == pdf {
			name += " (if its text is cut off or unreadable, say so first)"
		}
		d.guide = append(d.guide, name)
		return
	}
	parts := split(withControlsShown(source.Text))
	names := make([]string, len(parts))
	for n, part := range parts {
		names[n] = fmt.Sprintf("%s.part%dof%d.txt", name, n+1, len(parts))
		d.attachments = append(d.attachments, Attachment{names[n], "text/plain", []byte(part)})
	}
	d.sizes = append(d.sizes, fmt.Sprintf("%s is %s in %d part(s)", source.Name, Size(len(source.Text)), len(parts)))
	d.guide = append(d.guide, fmt.Sprintf("%s, in this order: %s", source.Name, strings.Join(names, ", ")))
}

// freeName returns a name that the node takes, and that no other attachment has.
func (d *draft) freeName(name string) string {
	base := cmp.Or(tools.Trim(tools.Cut(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:`, r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name), maxName)), "file")
	name = base
	taken := func(a Attachment) bool { return a.Name == name || strings.HasPrefix(a.Name, name+".part") }
	for n := 2; slices.ContainsFunc(d.attachments, taken); n++ {
		name = fmt.Sprintf("%d-%s", n, base)
	}
	return name
}

func (d *draft) text() string {
	sections := []string{d.words}
	for _, source := range d.sources {
		sections = append(sections, source.section())
	}
	// The node shows Clark only the start of all attachments together, and of an image only its name.
	if len(d.guide) > 0 {
		sections = append(sections, "The attachments are part of this message. Read every one of them in full with read_attachment before you answer:\n- "+strings.Join(d.guide, "\n- "))
	}
	return tools.Trim(strings.Join(sections, "\n\n"))
}
