// Package compose makes one message for Clark from words, piped input and files,
// so that the node cuts nothing: what does not fit in the text goes as attachments
// that Clark can read whole.
package compose

import (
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
	// maxName leaves room for the numbers within the node's 200 characters.
	maxName = 150
)

// Message is ready to send: it is within every limit that can be known beforehand.
type Message struct {
	Text string
	// Title names a conversation that the message starts.
	Title       string
	Attachments []Attachment
	// HasFiles says that files go with the words, in Text or as Attachments.
	HasFiles bool
	// Notes tell the user which files Clark gets, and what it will not get from them.
	Notes []string
}

// Attachment is one file to upload.
type Attachment struct {
	Name, Type string
	Data       []byte
	// From names the source for the user.
	From string
}

// New puts words and sources together. Text goes in the message while there is room, shortest first.
func New(words string, sources []Source) (Message, error) {
	if err := checkText("the message", words); err != nil {
		return Message{}, err
	}
	sources = slices.DeleteFunc(slices.Clone(sources), Source.Empty)
	if tools.Trim(words) == "" && len(sources) == 0 {
		return Message{}, input.Mistakef("there is nothing to ask\nGive the message as words, on stdin or with -f FILE")
	}
	message := Message{Title: titleOf(tools.Trim(words), sources), HasFiles: hasFiles(words, sources)}
	for _, source := range sources {
		if source.Note != "" {
			message.Notes = append(message.Notes, source.Note)
		}
	}
	words = keepingIndent(words)
	if tools.Length(words) > tools.MaxText {
		sources = slices.Insert(sources, 0, Source{Name: "message", Text: words})
		words = ""
	}
	// The first arrangement that fits is taken. Joining the texts, and then filling
	// each part to its limit, saves attachments but is harder for Clark to read.
	var err error
	for _, fill := range []bool{false, true} {
		for _, arranged := range [][]Source{sources, withTextsJoined(sources)} {
			d := draft{words: words, sources: slices.Clone(arranged), fill: fill}
			err = d.moveUntilFits()
			if err == nil {
				message.Text = d.text()
				message.Attachments = d.attachments
				return message, nil
			}
		}
	}
	return Message{}, err
}

// hasFiles is false for piped text that is itself the whole message.
func hasFiles(words string, sources []Source) bool {
	if words == "" && len(sources) == 1 {
		return !sources[0].piped
	}
	return len(sources) > 0
}

// keepingIndent trims words, as the node will. Several lines of which the first is indented go in a fence, which keeps that indent.
func keepingIndent(words string) string {
	trimmed := tools.Trim(words)
	before, _, _ := strings.Cut(words, trimmed)
	indent := before[strings.LastIndexByte(before, '\n')+1:]
	if indent != "" && strings.Contains(trimmed, "\n") {
		return fenced(indent + trimmed)
	}
	return trimmed
}

func titleOf(words string, sources []Source) string {
	switch {
	case words != "":
		return tools.TitleFor(words)
	case sources[0].piped && sources[0].Type == "":
		return tools.TitleFor(sources[0].Text)
	}
	return tools.TitleFor(sources[0].Name)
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
	fill    bool // parts may end inside a line

	attachments []Attachment
	sizes       []string // what each attached source takes, for a refusal
	guide       []string // what Clark is told about each of them
}

func (d *draft) moveUntilFits() error {
	for i := 0; i < len(d.sources); {
		if neverInText(d.sources[i]) {
			d.attach(i)
		} else {
			i++
		}
	}
	for len(d.attachments) <= maxAttachments && tools.Length(d.text()) > tools.MaxText {
		if len(d.sources) == 0 { // the words leave no room for the list of attachments
			d.sources = []Source{{Name: "message", Text: d.words}}
			d.words = ""
		}
		d.attach(d.longestSource())
	}
	if len(d.attachments) > maxAttachments {
		return input.Mistakef("this needs %d attachments, and a message takes %d: %s\n"+
			"Send at most %s of text at once (head, tail, grep or, for a PDF, pdftotext -l PAGE can cut it down), and the rest with ask --continue",
			len(d.attachments), maxAttachments, strings.Join(d.sizes, ", "), Size(maxAttachments*maxPart))
	}
	return nil
}

// neverInText reports whether a source is no text, or is far longer than a message.
func neverInText(source Source) bool {
	return source.Type != "" || tools.Length(source.Text) > 2*tools.MaxText
}

func (d *draft) longestSource() (longest int) {
	for i, source := range d.sources {
		if len(source.Text) > len(d.sources[longest].Text) {
			longest = i
		}
	}
	return longest
}

// attach moves the source at i out of the text.
func (d *draft) attach(i int) {
	source := d.sources[i]
	d.sources = slices.Delete(d.sources, i, i+1)
	if source.Type != "" {
		line := source.Name + ": " + d.add(Attachment{safeName(source.Name), source.Type, source.Data, source.Name})
		if source.Type == pdf {
			line += " (if its text is cut off or unreadable, say so first)"
		}
		d.guide = append(d.guide, line)
		d.sizes = append(d.sizes, fmt.Sprintf("%s is %s", source.Name, Size(len(source.Data))))
		return
	}
	parts := split(withControlsShown(source.Text), d.fill)
	numbers := make([]string, len(parts))
	for n, part := range parts {
		name := fmt.Sprintf("part %d of %d, %s.txt", n+1, len(parts), strings.TrimSuffix(safeName(source.Name), ".txt"))
		numbers[n] = d.add(Attachment{name, "text/plain", []byte(part), source.Name})
	}
	d.guide = append(d.guide, fmt.Sprintf("%s, in parts that join with nothing between: %s", source.Name, strings.Join(numbers, ", ")))
	d.sizes = append(d.sizes, fmt.Sprintf("%s is %s in %d part(s)", source.Name, Size(len(source.Text)), len(parts)))
}

// add attaches a file, and returns the number by which the text refers to it. The node's redactor may swallow a
// name such as api_handlers.go and all that is joined to it, so the number stands first, and a comma sets it off.
func (d *draft) add(file Attachment) (number string) {
	number = fmt.Sprintf("file %d", len(d.attachments)+1)
	file.Name = number + ", " + file.Name
	d.attachments = append(d.attachments, file)
	return number
}

// safeName returns a name that the node takes.
func safeName(name string) string {
	return tools.Cut(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:`, r) || unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name), maxName)
}

func (d *draft) text() string {
	sections := []string{d.words}
	for _, source := range d.sources {
		sections = append(sections, source.section())
	}
	// The node shows Clark only the start of all attachments together, and of an image only its name.
	if len(d.guide) > 0 {
		sections = append(sections, "The attachments are part of this message, and each one's name starts with its number. "+
			"Read every one of them in full with read_attachment before you answer:\n- "+strings.Join(d.guide, "\n- "))
	}
	return tools.Trim(strings.Join(sections, "\n\n"))
}
