package assist

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"clarkcant/internal/node/timeline"
)

// headingSize is about the most that the lines before a message's text take.
const headingSize = 40

// transcript is the run of a page's messages that one read_conversation shows.
type transcript struct {
	client       profile
	conversation string
	page         []timeline.Message
	// pageStart is the number of the message before the page.
	pageStart    int
	pageHasNewer bool

	// from is the index in the page of the first message that is shown, and texts has the text of each.
	from  int
	texts []string
	size  int
	// ruledOut is the number up to which the caller wants no message.
	ruledOut int
	// restAt, if set, is the offset at which the only message goes on.
	restAt int
}

// takeRange takes the messages that are wanted and fit.
func (t *transcript) takeRange(want wanted) {
	t.ruledOut = max(want.after, 0)
	to := min(max(want.before-1-t.pageStart, 0), len(t.page))
	from := min(max(want.after-t.pageStart, 0), to)
	if want.last > 0 {
		from = max(from, to-want.last)
	}
	switch {
	case from == to:
		t.from = from
	case want.fromOldest():
		t.takeFirst(from, 0)
		t.takeLater(to)
	default:
		t.takeFirst(to-1, 0)
		t.takeEarlier(from)
	}
}

// takeAround takes one message whole, from an offset in its text, and those next to it that fit.
func (t *transcript) takeAround(index, offset int) {
	t.page[index] = t.page[index].Uncut()
	t.takeFirst(index, offset)
	if offset == 0 {
		t.takeEarlier(0)
		t.takeLater(len(t.page))
	}
}

// takeFirst takes a message even if it is larger than a page. If the client has no room for it, it takes a part.
func (t *transcript) takeFirst(index, offset int) {
	t.from = index
	room := cmp.Or(t.client.room, math.MaxInt)
	text := t.page[index].FullText()
	if start, size := startWithin(text, room); offset == 0 && start == text {
		t.texts = []string{text}
		t.size = size + headingSize
		return
	}
	// An offset is into the uncut text, since that is what the caller reads on in.
	t.page[index] = t.page[index].Uncut()
	text = t.page[index].FullText()
	offset = min(offset, len(text))
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	part, _ := startWithin(text[offset:], room)
	t.texts = []string{part}
	t.size = t.client.pageSize()
	if end := offset + len(part); end < len(text) {
		t.restAt = end
	}
}

// takeEarlier goes back as far as an index, while there is room.
func (t *transcript) takeEarlier(from int) {
	for t.from > from {
		text, fits := t.fit(t.from - 1)
		if !fits {
			return
		}
		t.texts = slices.Insert(t.texts, 0, text)
		t.from--
	}
}

// takeLater goes on up to an index, while there is room.
func (t *transcript) takeLater(to int) {
	for t.from+len(t.texts) < to {
		text, fits := t.fit(t.from + len(t.texts))
		if !fits {
			return
		}
		t.texts = append(t.texts, text)
	}
}

// fit returns a message's text, and counts its size if it fits.
func (t *transcript) fit(index int) (text string, fits bool) {
	text = t.page[index].FullText()
	room := t.client.pageSize() - t.size - headingSize
	start, size := startWithin(text, room)
	if room < 0 || start != text {
		return "", false
	}
	t.size += size + headingSize
	return text, true
}

func (t *transcript) messages() []timeline.Message { return t.page[t.from : t.from+len(t.texts)] }

// start is the number of the message before the first.
func (t *transcript) start() int { return t.pageStart + t.from }

// end is the number of the last message, from which to read on.
func (t *transcript) end() int { return t.start() + len(t.texts) }

// text writes the transcript. How to get the rest comes first, since a client may show only the start.
func (t *transcript) text(nextStep string) string {
	var out lines
	hasNewer := t.pageHasNewer || t.from+len(t.texts) < len(t.page)
	out.add("conversationId: %s\ncursor: %d\nhasNewer: %t", word(t.conversation), t.end(), hasNewer)
	if t.restAt > 0 {
		out.add("Only a part of the message fits: read on with message=%d and offset=%d.", t.end(), t.restAt)
	}
	if t.start() > t.ruledOut {
		out.add("Older messages are not shown: read them with before=%d.", t.start()+1)
	}
	if hasNewer {
		out.add("Newer messages are not shown: read them with after=%d.", t.end())
	}
	if slices.ContainsFunc(t.messages(), timeline.Message.IsCut) {
		out.add("Where characters are cut, message=N shows message N whole.")
	}
	if nextStep != "" {
		out.add("Next step: %s", nextStep)
	}
	if len(t.texts) == 0 {
		out.add("There are no messages in this range.")
		return out.String()
	}
	out.add(aboutQuotes)
	for i, text := range t.texts {
		heading := t.heading(&out, t.from+i)
		out.add("#%d %s\n%s", t.start()+i+1, heading, blockQuote(text))
	}
	return out.String()
}

// heading says who wrote a message, and when. A reply has the time of the message that it answers, so
// it names that instead, unless it directly follows it.
func (t *transcript) heading(out *lines, index int) string {
	message := t.page[index]
	if message.Role == timeline.User {
		return userName(message) + " " + out.timeOfDay(message.CreatedAt)
	}
	name := "Clark"
	if message.Role != timeline.Assistant {
		name = word(message.Role)
	}
	for i, earlier := range slices.Backward(t.page[:index]) {
		switch answersIt := earlier.Role == timeline.User && earlier.CreatedAt == message.CreatedAt; {
		case answersIt && i == index-1 && i >= t.from:
			return name
		case answersIt && i >= t.from:
			return fmt.Sprintf("%s, to #%d", name, t.pageStart+i+1)
		case answersIt:
			return fmt.Sprintf("%s, to #%d of %s", name, t.pageStart+i+1, out.timeOfDay(message.CreatedAt))
		}
	}
	if message.Role == timeline.Assistant && !message.EndsTurn() {
		name = "the node"
	}
	return name + " " + out.timeOfDay(message.CreatedAt)
}

func userName(message timeline.Message) string {
	switch {
	case message.ByHost():
		return "the node, as user"
	case message.Origin == "person":
		return "user"
	}
	return "user" + optional(" via ", message.Origin)
}
