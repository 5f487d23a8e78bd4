package sandbox

import (
	"encoding/json"
	"strings"
	"testing"
)

func (t trial) upload(name, mime, content string) answer {
	body, _ := json.Marshal(map[string]any{"conversationId": t.id, "filename": name, "mime": mime, "contentBase64": []byte(content)})
	return t.do("POST /attachments", string(body))
}

func TestUploads(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n..."
	try(t, Options{AttachmentQuota: 5000}, func(t trial) {
		for _, c := range []struct {
			name, mime, content string
			status              int
			fact                string
		}{
			{"a.md", "text/markdown", "<html>Việt\r\n", 201, "attachmentRef.kind=text"},
			{"a", "", png, 201, "attachmentRef.mime=image/png"},
			{"a", "", "%PDF-1.4", 201, "attachmentRef.kind=pdf"},
			{"a", "", "RIFF....WAVEfmt ", 201, "attachmentRef.kind=audio"},
			{"a", "", strings.Repeat("x", 1024) + "\x1b[0m", 201, "attachmentRef.sizeBytes=1028"},
			{"a", "text/plain", "\x1b[0m", 415, "code=ATTACHMENT_TYPE_UNSUPPORTED"},
			{"a", "text/plain", "caf\xe9", 415, "code=ATTACHMENT_TYPE_UNSUPPORTED"},
			{"a", "text/x-go", "package a", 415, "code=ATTACHMENT_TYPE_UNSUPPORTED"},
			{"a", "image/jpeg", png, 415, "code=ATTACHMENT_TYPE_MISMATCH"},
			{"a", "text/plain", png, 415, "code=ATTACHMENT_TYPE_MISMATCH"},
			{"a", "text/plain", "GIFts to buy", 415, "code=ATTACHMENT_TYPE_MISMATCH"},
			{"a", "text/plain", "%PDF- is how it starts", 415, "code=ATTACHMENT_TYPE_MISMATCH"},
			{"a", "", "GIFts to b", 201, "attachmentRef.kind=image"},
			{"a", "text/plain", "GIFts to ", 201, "attachmentRef.kind=text"},
			{"a", "", "", 400, "code=INVALID_SCHEMA"},
			{"a", "", strings.Repeat("x", 5000), 409, "code=ATTACHMENT_QUOTA_EXCEEDED"},
			{"a", "", strings.Repeat("x", 25<<20+1), 413, "code=ATTACHMENT_TOO_LARGE"},
		} {
			t.upload(c.name, c.mime, c.content).want(c.status, c.fact)
		}
		for _, name := range []string{"", "a/b", `a\b`, "C:a", "data:x", strings.Repeat("😀", 101)} {
			t.upload(name, "", "x").want(400, "code=ATTACHMENT_NAME_NOT_ALLOWED")
		}
		t.do("POST /attachments", strings.Repeat(" ", 36_700_161)).want(413, "error.code=PAYLOAD_TOO_LARGE")
		if got := t.do("GET /attachments/att_2/content", "").Body.String(); got != png {
			t.Errorf("downloaded %q", got)
		}
		t.id = "none"
		t.upload("a", "", "x").want(404, "code=RESOURCE_NOT_FOUND")
	})
}

func TestMessagesWithAttachments(t *testing.T) {
	try(t, Options{}, func(t trial) {
		send := func(ids string) answer {
			return t.do("POST /conversations/$C/messages", `{"text":"background 1s","attachmentIds":[`+ids+`]}`)
		}
		t.upload("small.txt", "", strings.Repeat("x", 768))
		t.upload("large.txt", "", strings.Repeat("x", 40000))
		send(`"att_1","att_2"`).want(200, "timeline.messages.0.blocks.2.attachment.filename=large.txt",
			"timeline.messages.1.blocks.0.content~small.txt (text, 768 bytes). I can read 768 bytes",
			"timeline.messages.1.blocks.0.content~large.txt (text, 40000 bytes). I can read 32768 bytes of it; 32000 came inline")
		send(`"att_3"`).want(400, "code=ATTACHMENT_NOT_AVAILABLE")
		send(strings.Repeat(`"att_1",`, 8)+`"att_1"`).want(400, "code=ATTACHMENT_NOT_AVAILABLE")
		t.id = t.node.Seed("Other", 0)
		send(`"att_1"`).want(400, "code=ATTACHMENT_NOT_AVAILABLE")
	})
}

func TestClarkQuotesOnlyWhatItCanRead(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.upload("a.txt", "", "first\n"+strings.Repeat("x", 32768-12)+"\nlast\nbeyond")
		t.do("POST /conversations/$C/messages", `{"text":"quote","attachmentIds":["att_1"]}`).
			want(200, "timeline.messages.1.blocks.0.content=First line: first\nLast line: last")
	})
}
