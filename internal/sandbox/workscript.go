package sandbox

import (
	"cmp"
	"time"
)

// readApproval reads the words after "approval".
func readApproval(text string) script {
	s := script{act: actApproval}
	word, rest := nextWord(text)
	if delay, err := time.ParseDuration(word); err == nil && delay >= 0 {
		s.later = max(delay, time.Millisecond)
		text = rest
	}
	s.grant, s.rest = readGrant(text)
	return s
}

// grantScript says what becomes of a command that the person approves.
type grantScript struct {
	runs time.Duration
	// refused makes the node refuse the command after all, so that no receipt is stored.
	refused bool
}

// readGrant reads "[runs DURATION] [refused]", and returns the text after it.
func readGrant(text string) (grantScript, string) {
	var grant grantScript
	word, rest := nextWord(text)
	argument, afterArgument := nextWord(rest)
	if runs, err := time.ParseDuration(argument); word == "runs" && err == nil {
		grant.runs = runs
		text = afterArgument
	}
	if word, rest := nextWord(text); word == "refused" {
		grant.refused = true
		text = rest
	}
	return grant, text
}

// jobScript is how a piece of work goes.
type jobScript struct {
	// duration is the time until the work ends, or asks for approval.
	duration time.Duration
	ending   act
	// A pretend person approves after approvedAfter, unless it is zero. The task then runs for afterApproval.
	approvedAfter, afterApproval time.Duration
}

// readJobScript reads the text of the message that began a job of that kind.
func readJobScript(kind, text string) jobScript {
	s := readScript(text)
	j := jobScript{duration: cmp.Or(s.delay, time.Second), ending: s.act}
	ending := readScript(s.rest)
	switch s.act {
	case actBackground, actDispatch:
		j = jobScript{duration: s.delay + s.later, ending: ending.act}
	case actTask, actJob:
		j = jobScript{duration: s.later, ending: ending.act}
	}

	half := j.duration / 2
	switch {
	case kind == backgroundJob && j.duration > maxJobTime:
		return jobScript{duration: maxJobTime, ending: actFail}
	case kind != taskJob || j.ending != actApproval:
		return j
	case s.act == actDispatch:
		return jobScript{duration: half, ending: actApproval, approvedAfter: max(half, time.Millisecond)}
	}
	return jobScript{duration: half, ending: actApproval, approvedAfter: ending.later, afterApproval: half}
}
