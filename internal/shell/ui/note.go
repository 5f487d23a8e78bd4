package ui

import "fmt"

// command matches what a person may copy from a note: an indented line, or a command of ours.
var command = lazyRegexp("(?m)^  .*|[\"`]clarkcant [^\"`\n]*|(?:^|: )(clarkcant .*)")

// Notef writes a note of ours and ends the line. A terminal gets it wrapped at words, with its commands whole.
func (s Screen) Notef(style Style, format string, args ...any) {
	note := EscapeControls(fmt.Sprintf(format, args...))
	var spans []span
	end := 0 // of the last command
	for _, match := range command().FindAllStringSubmatchIndex(note, -1) {
		start := max(match[0], match[2]) // the group, where there is one, leaves out the colon before a command
		spans = append(spans, span{text: note[end:start], style: style}, span{text: note[start:match[1]], style: style, whole: true})
		end = match[1]
	}
	s.printSpans("", append(spans, span{text: note[end:], style: style})...)
}

// printLine is printSpans for text from the node, which must not pass for further lines.
func (s Screen) printLine(indent string, spans ...span) {
	for i := range spans {
		spans[i].text = OneLine(spans[i].text)
	}
	s.printSpans(indent, spans...)
}

// printSpans writes spans and ends the line. A terminal wraps them at words, with indent before each further row.
func (s Screen) printSpans(indent string, spans ...span) {
	w := s.newWrapper()
	if s.Terminal {
		w.hangUnder(indent)
		w.write(spans...)
	} else {
		for _, span := range spans {
			w.out.WriteString(span.text)
		}
	}
	fmt.Fprintln(s.Out, w.take())
}
