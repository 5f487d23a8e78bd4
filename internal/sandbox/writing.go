package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// failure returns why the scripted model fails, or "" if it does not.
func (t *turn) failure() string {
	switch {
	case t.message.sensitive:
		return "The message holds data that may not go to a hosted model."
	case t.script.act == actFail:
		return "The sandbox was told to fail."
	case t.script.size > maxBigReply:
		return "The sandbox writes at most 32 MiB in a reply."
	}
	return ""
}

// silent reports whether the model writes no text in this turn.
func (t *turn) silent() bool {
	return t.failure() != "" || slices.Contains([]act{actCrash, actPark, actDispatch}, t.script.act)
}

// write takes that long and writes the reply's text, until stopped.
func (t *turn) write(delay time.Duration) {
	if t.ctx.Err() != nil {
		return
	}
	s := t.script
	if delay > 0 && !t.silent() && s.act != actBig {
		t.say(fmt.Sprintf("Working on it for %s.\n", delay))
	}
	pause(t.ctx, delay)
	switch {
	case t.silent():
	case s.act == actBig:
		t.say(filler(s.size))
	case s.act == actDrip:
		t.drip(t.replyText(), s.later)
	case s.act == actMarkdown && s.vietnamese:
		t.drip(vietnameseSample, s.later)
	case s.act == actMarkdown:
		t.drip(englishSample, s.later)
	case s.act == actQuote && !t.message.bare():
		t.say(quoteLastFile(t.message.attachments))
	case s.act == actReason:
		t.emit("reasoning", delta{reasoning})
		t.say(t.replyText())
	case s.act == actTool:
		t.emit("tool-start", toolStart{ToolCallID: toolCallID, Name: toolName, Label: toolLabel, Args: toolArgs{Command: "ls -la"}})
		t.emit("tool-end", toolEnd{ToolCallID: toolCallID, Status: s.toolStatus(), Result: "nothing"})
		t.say(t.replyText())
	case s.act == actCommand:
		t.emit("tool-start", toolStart{ToolCallID: toolCallID, Name: "run_command", Label: commandLabel, Args: toolArgs{Command: unaskedCommand}})
		t.emit("tool-end", toolEnd{ToolCallID: toolCallID, Status: s.toolStatus(), Result: s.commandOutput()})
		t.say(t.replyText())
	default:
		t.say(t.replyText())
	}
}

func (t *turn) replyText() string {
	return scriptedReply(t.message.text) + describeAttachments(t.message.attachments)
}

// drip writes text three characters at a time, spread over the duration.
func (t *turn) drip(text string, duration time.Duration) {
	pieces := slices.Collect(slices.Chunk([]rune(text), 3))
	began := time.Now()
	for i, piece := range pieces {
		t.say(string(piece))
		due := duration / time.Duration(len(pieces)) * time.Duration(i+1)
		pause(t.ctx, due-time.Since(began))
	}
}

const reasoning = "The script says what comes next."

// The tool that the scripted Clark pretends to use.
const (
	toolCallID = "call_1"
	toolName   = "look_around"
	toolLabel  = "Looking around"
)

func (t *turn) say(text string) {
	for line := range strings.Lines(text) {
		if t.ctx.Err() != nil {
			return
		}
		t.written.WriteString(line)
		t.emit("delta", delta{line})
	}
}

// pause waits for the delay to pass or for ctx to end.
func pause(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
