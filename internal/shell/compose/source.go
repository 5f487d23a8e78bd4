package compose

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"strings"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/input"
)

// Source is something to send beside the words: text, or a file of a type that the node knows.
type Source struct {
	Name string
	// Text is set for text, and Type and Data for anything else.
	Text string
	Type string
	Data []byte
	// Note tells the user what Clark will not get of it.
	Note string
	// piped text needs no name.
	piped bool
}

// binaryTypes maps what net/http detects to the node's name for it.
var binaryTypes = map[string]string{
	"image/png": "image/png", "image/jpeg": "image/jpeg", "image/webp": "image/webp", "image/gif": "image/gif",
	pdf: pdf, "audio/wave": wav,
}

const (
	pdf = "application/pdf"
	wav = "audio/wav"
	// MaxRawText is more than a message could take, even without its colour codes and as UTF-8.
	MaxRawText = 4 << 20
)

// typeByStart returns the type that a file's first bytes show, or "" for text.
func typeByStart(data []byte) string {
	kind := binaryTypes[http.DetectContentType(data)]
	// These formats start with letters, as text may. A real one soon has a zero byte.
	startsWithLetters := bytes.HasPrefix(data, []byte("GIF")) || bytes.HasPrefix(data, []byte("RIFF"))
	if startsWithLetters && !bytes.Contains(data, []byte{0}) {
		return ""
	}
	return kind
}

// typeOf is typeByStart for a whole file. A PDF may be all ASCII, so only its end tells it from text that starts like one.
func typeOf(data []byte) string {
	kind := typeByStart(data)
	if kind == pdf && !bytes.Contains(data, []byte("%%EOF")) {
		return ""
	}
	return kind
}

// Piped returns the source that holds what came on stdin.
func Piped(data []byte) (Source, error) {
	source, err := SourceOf("stdin", data)
	source.piped = true
	return source, err
}

// SourceOf returns the source that holds data. Its bytes decide its type.
func SourceOf(name string, data []byte) (Source, error) {
	if len(data) > maxFile {
		return Source{}, tooLarge(name, "over "+Size(maxFile))
	}
	kind := typeOf(data)
	switch kind {
	case "":
		return textSource(name, data)
	case pdf:
		return pdfSource(name, data, pdfToText), nil
	case wav:
		return Source{Name: name, Type: kind, Data: data, Note: fmt.Sprintf("of %s, Clark gets only the name and the size", name)}, nil
	}
	return Source{Name: name, Type: kind, Data: data}, nil
}

func textSource(name string, data []byte) (Source, error) {
	if len(data) > MaxRawText {
		return Source{}, tooLarge(name, Size(len(data)))
	}
	text, note, err := decodeCut(name, data)
	return Source{Name: name, Text: withoutEscapes(text), Note: note}, err
}

// Empty reports whether the source holds nothing but space.
func (s Source) Empty() bool { return s.Type == "" && strings.TrimSpace(s.Text) == "" }

// section writes a text source as it stands among others.
func (s Source) section() string {
	if !s.piped {
		return s.Name + ":\n" + fenced(s.Text)
	}
	// The node trims a message. In a diff, space at the very end, or a line end unlike the others, may be the point.
	lineEnd := "\n"
	if strings.Count(s.Text, "\r\n") == strings.Count(s.Text, "\n") {
		lineEnd = "\r\n"
	}
	lines := strings.Trim(s.Text, lineEnd)
	if strings.Contains(lines, "\n") && tools.Trim(lines) != lines {
		return fenced(s.Text)
	}
	return lines
}

func tooLarge(name, size string) error {
	return input.Mistakef("%s is %s, and the node takes %s of an image or a PDF, and %s of text\n"+
		"Send a smaller copy, or a part of it (head, tail or grep can cut text down)", name, size, Size(maxFile), Size(maxAttachments*maxPart))
}

// Size writes a number of bytes for people. It rounds up, so that a size over a limit does not read as the limit.
func Size(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%g KiB", math.Ceil(float64(bytes)/(1<<10)))
	}
	tenths := math.Ceil(float64(bytes) * 10 / (1 << 20))
	return fmt.Sprintf("%g MiB", tenths/10)
}
