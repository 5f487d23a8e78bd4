package main

import (
	"slices"
	"strings"
)

// page is a part of a conversation's timeline.
type page struct {
	Messages log
	Window   *window
}

type window struct {
	ToSequence         int
	HasOlder, HasNewer bool
	Sequences          []int
}

// log holds stored messages, oldest first.
type log []message

type message struct {
	MessageID, Role, CreatedAt, Origin string
	HostWritten                        *struct{}
	Blocks                             []block
}

type block struct {
	Type, Content, Name            string
	Subject, Status, Title, Detail string
	QuestionID, QuestionType       string
	ApprovalID                     string
	Args                           struct{ QuestionID, ApprovalID string }
	ModelNote                      struct{ Fallback any }
}

func (t *trial) log() log {
	var p page
	t.get(t.route("timeline"), &p)
	return p.Messages
}

// index returns the place of the first message that matches, or -1.
func (l log) index(matches func(message) bool) int { return slices.IndexFunc(l, matches) }

func (l log) withID(id string) (message, bool) {
	i := l.index(func(m message) bool { return m.MessageID == id })
	if i < 0 {
		return message{}, false
	}
	return l[i], true
}

// fromUser returns the user's messages.
func (l log) fromUser() log {
	return slices.DeleteFunc(slices.Clone(l), func(m message) bool { return !m.isUser() })
}

// String gives each message's role and the types of its blocks.
func (l log) String() string {
	var messages []string
	for _, m := range l {
		var types []string
		for _, b := range m.Blocks {
			types = append(types, b.Type)
		}
		messages = append(messages, m.Role+"("+strings.Join(types, ", ")+")")
	}
	return "[" + strings.Join(messages, " ") + "]"
}

func (m message) isUser() bool { return m.Role == "user" }

// isReply reports whether the message ends with the card that closes a model's turn.
func (m message) isReply() bool {
	card := m.lastBlock()
	return card.Type == "system-card" && card.Subject == "connection"
}

func (m message) wasStopped() bool {
	title := m.lastBlock().Title
	return title == "Stopped on request" || title == "Đã dừng theo yêu cầu"
}

func (m message) byFallbackModel() bool {
	fallback := m.lastBlock().ModelNote.Fallback
	return fallback != nil && fallback != false
}

func (m message) lastBlock() block {
	if len(m.Blocks) == 0 {
		return block{}
	}
	return m.Blocks[len(m.Blocks)-1]
}

// block returns the first block that matches.
func (m message) block(matches func(block) bool) (block, bool) {
	i := slices.IndexFunc(m.Blocks, matches)
	if i < 0 {
		return block{}, false
	}
	return m.Blocks[i], true
}

func (m message) has(matches func(block) bool) bool { return slices.ContainsFunc(m.Blocks, matches) }

func (m message) text() string {
	var texts []string
	for _, b := range m.Blocks {
		if b.Type == "text" {
			texts = append(texts, b.Content)
		}
	}
	return strings.Join(texts, "\n")
}
