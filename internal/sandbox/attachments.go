package sandbox

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// The node's limits on attachments.
const (
	maxUploadBody   = 36_700_160
	maxAttachment   = 25 << 20
	defaultQuota    = 1 << 30
	maxAttachments  = 8
	maxFilename     = 200
	maxReadable     = 32 << 10
	checkedForText  = 1024
	olderFileWindow = 40
	minGIF          = 10
)

type attachment struct {
	ID        string `json:"attachmentId"`
	Filename  string `json:"filename"`
	Mime      string `json:"mime"`
	Kind      string `json:"kind"`
	SizeBytes int    `json:"sizeBytes"`
	SHA256    string `json:"sha256"`
	BlobRef   string `json:"blobRef"`

	conversation *conversation
	content      []byte
}

type uploaded struct {
	Attachment *attachment `json:"attachmentRef"`
}

func (n *Node) upload(body fields) (*uploaded, error) {
	for _, name := range []string{"conversationId", "filename", "mime", "contentBase64"} {
		if _, ok := field[string](body, name); !ok {
			return nil, invalid(name + " must be a string")
		}
	}
	c, err := n.conversation(body.text("conversationId"))
	if err != nil {
		return nil, err
	}
	a := &attachment{Filename: body.text("filename"), conversation: c}
	a.content, _ = field[[]byte](body, "contentBase64")
	switch {
	case len(a.content) == 0:
		return nil, invalid("contentBase64 must be the base64 of a file that is not empty")
	case !allowedFilename(a.Filename):
		return nil, refuse(http.StatusBadRequest, "ATTACHMENT_NAME_NOT_ALLOWED", "a name has 1 to 200 characters, and is not a path or a URL")
	case len(a.content) > maxAttachment:
		return nil, refuse(http.StatusRequestEntityTooLarge, "ATTACHMENT_TOO_LARGE", "a file has at most 25 MiB")
	}
	a.Mime, err = checkedType(body.text("mime"), a.content)
	if err != nil {
		return nil, err
	}
	a.Filename = redact(a.Filename)
	a.Kind = attachmentKind(a.Mime)
	a.SizeBytes = len(a.content)
	a.BlobRef = fmt.Sprintf("%x", sha256.Sum256(a.content))
	a.SHA256 = "sha256:" + a.BlobRef

	n.mu.Lock()
	defer n.mu.Unlock()
	if n.attachedBytes+a.SizeBytes > cmp.Or(n.options.AttachmentQuota, defaultQuota) {
		return nil, refuse(http.StatusConflict, "ATTACHMENT_QUOTA_EXCEEDED", "the node has no room for more attachments")
	}
	n.attachedBytes += a.SizeBytes
	a.ID = n.newIDLocked("att")
	n.attachments[a.ID] = a
	return &uploaded{a}, nil
}

func allowedFilename(name string) bool {
	// A drive letter has the shape of a URL scheme.
	pathOrURL := regexp.MustCompile(`[/\\]|^[A-Za-z][A-Za-z0-9+.-]*:`)
	return name != "" && tools.Length(name) <= maxFilename && !pathOrURL.MatchString(name)
}

// attachmentKind returns "" for a type that the node does not take.
func attachmentKind(mime string) string {
	switch mime {
	case "text/plain", "text/markdown", "text/csv", "text/tab-separated-values", "application/json":
		return "text"
	case "application/pdf":
		return "pdf"
	case "image/png", "image/jpeg", "image/webp", "image/gif":
		return "image"
	case "audio/wav":
		return "audio"
	}
	return ""
}

// checkedType returns a file's type. The bytes decide it, and the declared type must agree.
func checkedType(declared string, content []byte) (string, error) {
	found := detectType(content)
	declared = cmp.Or(declared, found)
	bothText := found == "text/plain" && attachmentKind(declared) == "text"
	switch {
	case found == "" || attachmentKind(declared) == "":
		return "", refuse(http.StatusUnsupportedMediaType, "ATTACHMENT_TYPE_UNSUPPORTED", "the node takes UTF-8 text, PDF, PNG, JPEG, WebP, GIF and WAV")
	case declared != found && !bothText:
		return "", refuse(http.StatusUnsupportedMediaType, "ATTACHMENT_TYPE_MISMATCH", "the file holds "+found+", not "+declared)
	}
	return declared, nil
}

func detectType(content []byte) string {
	// The node looks at only three letters of a GIF's signature.
	if len(content) >= minGIF && bytes.HasPrefix(content, []byte("GIF")) {
		return "image/gif"
	}
	found := strings.Replace(http.DetectContentType(content), "audio/wave", "audio/wav", 1)
	if attachmentKind(found) != "" {
		return found
	}
	control := func(r rune) bool { return (r < ' ' || r == 0x7f) && !strings.ContainsRune("\t\r\n", r) }
	if utf8.Valid(content) && !bytes.ContainsFunc(content[:min(len(content), checkedForText)], control) {
		return "text/plain"
	}
	return ""
}

// attachmentsOf returns the files that a message's body names.
func (n *Node) attachmentsOf(c *conversation, body fields) ([]*attachment, error) {
	unavailable := refuse(http.StatusBadRequest, "ATTACHMENT_NOT_AVAILABLE", "attachmentIds takes up to 8 ids of this conversation's attachments")
	ids, ok := field[[]string](body, "attachmentIds")
	mistyped := body.set("attachmentIds") && !ok
	if mistyped || len(ids) > maxAttachments {
		return nil, unavailable
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	var files []*attachment
	for _, id := range ids {
		a := n.attachments[id]
		if a == nil || a.conversation != c {
			return nil, unavailable
		}
		files = append(files, a)
	}
	return files, nil
}

func (n *Node) download(w http.ResponseWriter, id string) error {
	n.mu.Lock()
	a := n.attachments[id]
	n.mu.Unlock()
	if a == nil {
		return notFound("attachment")
	}
	w.Header().Set("Content-Type", a.Mime)
	_, _ = w.Write(a.content) // The node ignores a caller that has left.
	return nil
}

func (a *attachment) block() block {
	return block{Type: timeline.Attachment, Attachment: attachedFile{a.Filename}}
}

// describeAttachments gives a line for each file, with how much of it Clark can read.
// Text is inlined from one allowance a turn, and a tool reads the start of any one file.
func describeAttachments(files []*attachment) string {
	var lines strings.Builder
	allowance := maxReadable
	for _, a := range files {
		fmt.Fprintf(&lines, "\nAttached: %s (%s, %d bytes). ", a.Filename, a.Kind, a.SizeBytes)
		switch a.Kind {
		case "text":
			inlined := min(a.SizeBytes, allowance)
			allowance -= inlined
			fmt.Fprintf(&lines, "I can read %d bytes of it; %d came inline.", min(a.SizeBytes, maxReadable), inlined)
		case "pdf":
			fmt.Fprintf(&lines, "I can read the first %d characters of its text.", maxReadable)
		case "image":
			lines.WriteString("I can look at it.")
		default:
			lines.WriteString("I cannot listen to it.")
		}
	}
	return lines.String()
}

// quoteLastFile gives the first and the last line that Clark can read of the last file.
func quoteLastFile(files []*attachment) string {
	last := files[len(files)-1]
	if last.Kind != "text" {
		return "The last file is not text."
	}
	readable := strings.ToValidUTF8(string(last.content[:min(len(last.content), maxReadable)]), "")
	lines := strings.Split(strings.TrimSpace(readable), "\n")
	return "First line: " + lines[0] + "\nLast line: " + lines[len(lines)-1]
}
