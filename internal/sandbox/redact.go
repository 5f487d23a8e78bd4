package sandbox

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"clarkcant/internal/node/tools"
)

const (
	maxNoticeTitle = 120
	maxNoticeBody  = 500
)

// credentialPattern is a quoted password, a password in a URL, or a bearer token.
const credentialPattern = `(?i:password"?\s*[:=]\s*["'][^"'\n]+["']|bearer\s+[\w.~+/-]{16,})|://[^\s/:@]+:[^\s/@]+@`

// The patterns are compiled on first use, so that they add nothing to the program's launch.
var (
	credential = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(credentialPattern) })
	private    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			credentialPattern,
			`(?:/home/|/Users/|[A-Z]:\\Users\\)\S+`,
			`[\w.+-]+@[\w-]+\.[\w.-]+`,
			`[0-9a-fA-F]{32,}`,
			`\d(?:[ .-]?\d){8,}`,
			`\b(?:sk|api|key|token|secret)[_-][\w.-]{8,}`,
		}, "|"))
	})
)

// redact hides what the node keeps out of notices and the names of attachments.
func redact(text string) string { return private().ReplaceAllString(text, "[redacted]") }

// noticeText redacts text, puts it on one line and cuts it with an ellipsis.
func noticeText(text string, limit int) string {
	text = strings.Join(strings.Fields(redact(text)), " ")
	if tools.Length(text) > limit {
		return tools.Cut(text, limit-1) + "…"
	}
	return text
}

// holdsCredential reports whether the node would keep the message from a hosted model.
func holdsCredential(message incoming) bool {
	return credential().MatchString(message.text) || slices.ContainsFunc(message.attachments, func(a *attachment) bool {
		return a.Kind == "text" && credential().Match(a.content[:min(len(a.content), maxReadable)])
	})
}
