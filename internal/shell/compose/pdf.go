package compose

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// pdfSource sends a PDF as text if that is longer than Clark can read of an attachment.
func pdfSource(name string, data []byte, textOf func([]byte) (string, error)) Source {
	source := Source{Name: name, Type: pdf, Data: data}
	text, err := textOf(data)
	switch {
	case err != nil:
		source.Note = fmt.Sprintf("of %s, Clark gets at most the first 32,768 characters, and no pictures\n"+
			"A longer PDF is sent whole if pdftotext (from Poppler) is installed and can read it", name)
	case strings.TrimSpace(text) == "":
		source.Note = name + " has no text, and Clark does not get a PDF's pictures\nSend its pages as images"
	case len(text) > maxPart:
		return Source{Name: name, Text: text, Note: name + " is too long for the node, so its text was sent in its place"}
	}
	return source
}

func pdfToText(data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	process := exec.CommandContext(ctx, "pdftotext", "-enc", "UTF-8", "-eol", "unix", "-nopgbrk", "-", "-")
	process.Stdin = bytes.NewReader(data)
	text, err := process.Output()
	return strings.ToValidUTF8(string(text), "\ufffd"), err
}
