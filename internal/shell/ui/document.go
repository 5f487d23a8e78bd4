package ui

import (
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
)

// markdownOf renders a message under a heading. Only Clark's own Markdown stays Markdown.
func markdownOf(message timeline.Message) string {
	if message.ByHost() {
		return "*" + hostContinued + "*"
	}
	heading := "## Clark"
	if message.Role == timeline.User {
		heading = "## You"
	}
	if at, err := time.Parse(time.RFC3339, message.CreatedAt); err == nil {
		heading += at.Local().Format(", 2006-01-02 15:04 MST")
	}
	sections := []string{heading}
	for _, block := range message.Shown() {
		switch text := strings.Trim(block.FullText(), "\n"); {
		case text == "":
		case block.Type != timeline.TextBlock:
			sections = append(sections, "> "+strings.ReplaceAll(asMarkdownText(text), "\n", "\n> "))
		case isMarkdown(block) && message.Role != timeline.User:
			sections = append(sections, text+openFence(text))
		default:
			sections = append(sections, asMarkdownText(text))
		}
	}
	return strings.Join(sections, "\n\n")
}

// markup matches a list's number and the mark after it, or any other character that could be a mark.
var markup = lazyRegexp(`^(\d+)([.)])|(^[#+=-]|[\\*_[\]<>&~|$\x60])`)

// asMarkdownText keeps plain text from being read as markup, and keeps its lines and their indentation.
// Code fences stay, since people paste them to be read as code.
func asMarkdownText(text string) string {
	var fence string
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		before := fence
		fence = fenceAfter(fence, line)
		if before != "" || fence != "" {
			continue
		}
		words := strings.TrimLeft(line, " \t")
		lines[i] = strings.Repeat("&nbsp;", len(line)-len(words)) + markup().ReplaceAllString(words, `$1\$2$3`)
		if words != "" && i < len(lines)-1 {
			lines[i] += "  " // a line break
		}
	}
	return strings.Join(lines, "\n") + openFence(text)
}

// openFence returns the line that closes a code fence which text leaves open, as a stopped reply may.
func openFence(text string) string {
	var fence string
	for line := range strings.Lines(text) {
		fence = fenceAfter(fence, line)
	}
	if fence == "" {
		return ""
	}
	return "\n" + fence
}

// fenceAfter returns the code fence that is open after line, given the one that was open before it.
func fenceAfter(open, line string) string {
	body := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(body)]
	isFenceLine := strings.HasPrefix(body, "```") || strings.HasPrefix(body, "~~~")
	if !isFenceLine || len(indent) >= codeIndent {
		return open
	}
	run := firstRun(body)
	info := body[len(run):]
	if open != "" {
		closes := strings.HasPrefix(run, strings.TrimLeft(open, " ")) && strings.TrimSpace(info) == ""
		if closes {
			return ""
		}
		return open
	}
	if isCodeSpan := run[0] == '`' && strings.Contains(info, "`"); isCodeSpan {
		return ""
	}
	return indent + run
}
