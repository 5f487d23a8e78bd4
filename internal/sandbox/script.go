package sandbox

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"clarkcant/internal/node/timeline"
)

// act is what the scripted Clark does with a message. Each but the first two is
// also the word that asks for it.
type act string

const (
	actReply       act = ""
	actHostCommand act = "/"

	actQuestion   act = "question" // question [expired] [text|confirm|single|multi] [prompt]
	actApproval   act = "approval" // approval [DURATION] [runs DURATION] [refused] [description]
	actTool       act = "tool"     // tool [fail]
	actCommand    act = "command"  // command [fail] [BYTES]
	actReason     act = "reason"
	actView       act = "view"
	actForm       act = "form"
	actCredential act = "credential"
	actArtifact   act = "artifact"
	actQuote      act = "quote"
	actCard       act = "card"
	actTerminal   act = "terminal"
	actPeer       act = "peer"
	actFallback   act = "fallback" // fallback [DURATION]
	actWithheld   act = "withheld"
	actMarkdown   act = "markdown" // markdown [vi] [DURATION]
	actDrip       act = "drip"     // drip DURATION
	actBig        act = "big"      // big BYTES
	actFail       act = "fail"
	actCrash      act = "crash"

	// These begin work inside an ordinary turn.
	actTask act = "task" // task DURATION [fail|uncertain|linger|approval [DURATION]]
	actJob  act = "job"  // job DURATION [fail|silent]

	actPark     act = "park"
	actDispatch act = "dispatch" // dispatch DURATION [fail|approval|linger]

	// These get an answer at once, without a turn of their own.
	actRefuse     act = "refuse"
	actSteer      act = "steer"      // steer DURATION
	actBackground act = "background" // background DURATION

	// actSilent ends background work with no result.
	actSilent act = "silent"
	// actUncertain ends a task without knowing whether it worked.
	actUncertain act = "uncertain"
	// actLinger makes a task run on for a while after it is cancelled.
	actLinger act = "linger"
)

// maxBigReply bounds the memory that one message can ask for.
const maxBigReply = 32 << 20

// script is what the words at the start of a message ask for.
type script struct {
	act act
	// delay is how long the turn takes, and later how long what follows it does.
	delay, later time.Duration
	size         int
	questionType string
	expired      bool
	vietnamese   bool
	command      string
	grant        grantScript
	// rest is the text after the script's words.
	rest string
}

// readScript reads an act, which "slow DURATION" may precede. A word without
// the argument that it needs is ordinary text.
func readScript(text string) script {
	word, rest := nextWord(text)
	argument, afterArgument := nextWord(rest)
	delay, err := time.ParseDuration(argument)
	hasDelay := err == nil && delay >= 0

	switch asked := act(word); asked {
	case "slow":
		if hasDelay {
			s := readScript(afterArgument)
			s.delay += delay
			return s
		}
	case actTask, actJob, actDispatch, actSteer, actBackground, actDrip:
		if hasDelay {
			return script{act: asked, later: delay, rest: afterArgument}
		}
	case actBig:
		if size, err := strconv.Atoi(argument); err == nil && size > 0 {
			return script{act: asked, size: size}
		}
	case actQuestion:
		return readQuestion(rest)
	case actMarkdown:
		return readMarkdown(rest)
	case actApproval:
		return readApproval(rest)
	case actCommand:
		return readCommand(rest)
	case actFallback:
		return script{act: asked, later: max(delay, 0)}
	case actTool, actReason, actView, actForm, actCredential, actArtifact, actQuote, actCard, actTerminal, actPeer, actWithheld,
		actFail, actCrash, actPark, actRefuse, actSilent, actLinger, actUncertain:
		return script{act: asked, rest: rest}
	case "/new", "/sessions", "/login", "/logout", "/thinking", "/background", "/settings", "/report", "/changelog", "/develop", "/model":
		return script{act: actHostCommand, command: word, rest: rest}
	}
	return script{}
}

// readQuestion reads the words after "question".
func readQuestion(text string) script {
	s := script{act: actQuestion, questionType: timeline.SingleChoice, rest: text}
	if word, rest := nextWord(s.rest); word == "expired" {
		s.expired = true
		s.rest = rest
	}
	types := map[string]string{
		"text": timeline.TextQuestion, "confirm": timeline.Confirm,
		"single": timeline.SingleChoice, "multi": timeline.MultiChoice,
	}
	if word, rest := nextWord(s.rest); types[word] != "" {
		s.questionType = types[word]
		s.rest = rest
	}
	return s
}

// readCommand reads the words after "command".
func readCommand(text string) script {
	s := script{act: actCommand, rest: text}
	word, rest := nextWord(text)
	if act(word) == actFail {
		word, _ = nextWord(rest)
	}
	s.size, _ = strconv.Atoi(word) // Without a size the output is one line.
	return s
}

// readMarkdown reads the words after "markdown".
func readMarkdown(text string) script {
	s := script{act: actMarkdown}
	word, rest := nextWord(text)
	if word == "vi" {
		s.vietnamese = true
		word, _ = nextWord(rest)
	}
	s.later, _ = time.ParseDuration(word) // Without a duration the reply comes at once.
	return s
}

// toolStatus returns how the scripted tool ends.
func (s script) toolStatus() string {
	if word, _ := nextWord(s.rest); act(word) == actFail {
		return "failed"
	}
	return "done"
}

// commandOutput returns what the scripted command prints.
func (s script) commandOutput() string {
	switch {
	case s.size > 0:
		return filler(s.size)
	case s.toolStatus() == "failed":
		return "! [remote rejected] main -> main (protected branch)"
	}
	return "+ 4f2a9c1...b7e03d8 main -> main (forced update)"
}

// nextWord splits off the first word, in lower case.
func nextWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return strings.ToLower(text), ""
	}
	return strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
}

// scriptedReply is what Clark says to any message.
func scriptedReply(message string) string {
	return "You said: \"" + message + "\"\nThis is the sandbox, and its Clark is scripted."
}

// filler returns exactly size bytes of text, in lines.
func filler(size int) string {
	const line = "This is the sandbox, and its scripted Clark is filling a reply.\n"
	return strings.Repeat(line, size/len(line)+1)[:size-1] + "."
}
