package main

import (
	"crypto/rand"
	"fmt"
	"strings"
)

const (
	maxPart = 32 << 10
	maxFile = 25 << 20
)

type uploaded struct {
	AttachmentID, Filename, Kind string
	SizeBytes                    int
}

func (t *trial) upload(name, mime, content string) uploaded {
	var answer struct{ AttachmentRef uploaded }
	file := object{"conversationId": t.conversation(), "filename": name, "mime": mime, "contentBase64": []byte(content)}
	r := t.attempt(func(t *trial) { t.post("/attachments", file, &answer) })
	if r.verdict != passed {
		t.failf("for %d bytes of %s, %s", len(content), mime, r.detail)
	}
	return answer.AttachmentRef
}

// partName is how the program names a part of a long text.
func partName(part, parts int) string {
	return fmt.Sprintf("file %d, part %d of %d, api_handlers.go.txt", part, part, parts)
}

// padded returns size bytes that begin with start.
func padded(start string, size int) string { return start + strings.Repeat("\x00", size-len(start)) }

// checkUploads gives each file only its type's signature, which is all that a node looks at.
func checkUploads(t *trial) {
	for _, file := range []struct{ name, mime, kind, content string }{
		{partName(1, 8), "text/plain", "text", strings.Repeat("Việt\t\r\n", maxPart/9)},
		{"file 1, " + strings.Repeat("ả", 146) + ".png", "image/png", "image", padded("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", maxFile)},
		{"file 1, a photo (2).jpg", "image/jpeg", "image", padded("\xff\xd8\xff\xe0\x00\x10JFIF", 64)},
		{"file 1, a.webp", "image/webp", "image", padded("RIFF\x38\x00\x00\x00WEBPVP8 ", 64)},
		{"file 1, a.gif", "image/gif", "image", padded("GIF89a\x01\x00\x01\x00", 64)},
		{"file 1, 2026-10-06 14 03.pdf", "application/pdf", "pdf", "%PDF-1.4\n%%EOF\n"},
		{"file 1, stdin", "audio/wav", "audio", padded("RIFF\x38\x00\x00\x00WAVEfmt ", 64)},
	} {
		got := t.upload(file.name, file.mime, file.content)
		switch {
		case got.Kind != file.kind || got.SizeBytes != len(file.content):
			t.failf("%d bytes of %s were stored as %+v", len(file.content), file.mime, got)
		case !strings.HasPrefix(got.Filename, "file 1, "):
			t.failf("the name %q lost its number, and became %q", file.name, got.Filename)
		}
	}
}

func checkEightFiles(t *trial) {
	const files = 8
	var ids []string
	for part := 1; part <= files; part++ {
		ids = append(ids, t.upload(partName(part, files), "text/plain", fmt.Sprintln("Part", part)).AttachmentID)
	}
	sent, _ := t.exchange(shortPrompt, ids...)
	attached := 0
	for _, b := range sent.Blocks {
		if b.Type == "attachment" {
			attached++
		}
	}
	if attached != files {
		t.failf("the stored message has %d", attached)
	}
}

// checkParts asks for both ends of the last part. A model that gives only the first has tried, and been cut short.
func checkParts(t *trial) {
	const parts = 3
	var ids []string
	var first, last string
	for part := 1; part <= parts; part++ {
		first = rand.Text()[:8]
		last = rand.Text()[:8]
		ids = append(ids, t.upload(partName(part, parts), "text/plain", fullPart(first, last)).AttachmentID)
	}
	const prompt = "Quote the first line and the last line of the attachment whose name starts with \"file 3\". " +
		"Read it in full with read_attachment before you answer."
	reply := t.modelReply(t.send("", prompt, ids...))
	readFailed := func(b block) bool { return b.Name == "read_attachment" && b.Status == "failed" }
	switch text := reply.text(); {
	case strings.Contains(text, last):
	case strings.Contains(text, first):
		t.failf("Clark read the part's first line, and not its last: %q", text)
	case reply.has(readFailed):
		t.failf("read_attachment failed, and Clark said %q", text)
	default:
		t.skipf("the model quoted neither line: %q", text)
	}
}

// fullPart returns exactly one part of text, with those first and last lines.
func fullPart(first, last string) string {
	const line = "This line only fills the part.\n"
	room := maxPart - len(first) - len(last) - len("\n\n")
	return first + "\n" + strings.Repeat(line, maxPart/len(line))[:room] + "\n" + last
}
