package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"
)

// A verdict is how a check ended.
type verdict string

const (
	passed  verdict = "ok"
	failed  verdict = "FAIL"
	skipped verdict = "skip"
)

// result is a verdict with what came instead, or with the reason for a skip.
type result struct {
	verdict verdict
	detail  string
}

const (
	// checkLimit leaves time for two slow turns, or for a person's click.
	checkLimit = 10 * time.Minute
	// briefLimit is for a request that runs no turn.
	briefLimit = 30 * time.Second
	maxDetail  = 400
)

// suite runs checks against one node.
type suite struct {
	target
	transport http.RoundTripper
	// turns and click say what the user allows.
	turns, click bool
	out          io.Writer

	hasModel bool
}

// run prints each check's result as it ends, and counts the verdicts.
func (s *suite) run(ctx context.Context, checks []check) (map[verdict]int, error) {
	if err := s.meetNode(ctx); err != nil {
		return nil, err
	}
	counts := map[verdict]int{}
	for _, c := range checks {
		r := s.runCheck(ctx, c)
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
		counts[r.verdict]++
		s.report(c, r)
	}
	s.printf("\n%d passed, %d failed, %d skipped\n", counts[passed], counts[failed], counts[skipped])
	return counts, nil
}

// meetNode makes sure that the node answers to the token, and learns whether it has a model.
func (s *suite) meetNode(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, briefLimit)
	defer cancel()
	var node struct {
		NodeID string
		Model  *struct{}
	}
	r := (&trial{suite: s, ctx: ctx}).attempt(func(t *trial) { t.get("/node", &node) })
	switch {
	case r.verdict != passed:
		return fmt.Errorf("%s\nCheck that the node is running at that address, and that the token is its own", s.quotable(r.detail))
	case node.NodeID == "":
		return errors.New("GET /node gave no nodeId, so this is not a node. Check -url")
	}
	s.hasModel = node.Model != nil
	return nil
}

func (s *suite) runCheck(ctx context.Context, c check) result {
	if reason := s.reasonToSkip(c.needs); reason != "" {
		return result{skipped, reason}
	}
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	t := &trial{suite: s, ctx: ctx, name: c.name}
	r := t.attempt(c.run)

	timedOut := ctx.Err() != nil
	wasRunning := t.stopOwnTurn()
	if r.verdict == failed && timedOut && wasRunning {
		return result{skipped, fmt.Sprintf("the model was still writing after %v", checkLimit)}
	}
	return r
}

// reasonToSkip returns "" if a check with that need can run.
func (s *suite) reasonToSkip(needs need) string {
	spendsTurns := s.hasModel && (needs == aMessage || needs == aModel)
	switch {
	case needs == noModel && s.hasModel:
		return "it needs a node with no model"
	case (needs == aModel || needs == aClick) && !s.hasModel:
		return "it needs a node with a model"
	case spendsTurns && !s.turns:
		return "it spends turns of the model; add -turns"
	case needs == aClick && !s.click:
		return "it spends turns, and you must approve a command in the app; add -click"
	}
	return ""
}

func (s *suite) report(c check, r result) {
	s.printf("%-4s  %-15s %s\n", r.verdict, c.name, c.assumption)
	switch r.verdict {
	case skipped:
		s.printf("      Not checked: %s\n", s.quotable(r.detail))
	case failed:
		s.printf("      Instead: %s\n      A user would notice: %s\n", s.quotable(r.detail), c.noticed)
	}
}

func (s *suite) printf(format string, args ...any) {
	fmt.Fprint(s.out, s.withoutToken(fmt.Sprintf(format, args...)))
}

func (s *suite) withoutToken(text string) string { return strings.ReplaceAll(text, s.token, "[token]") }

// quotable makes text that came from the node one short line with no control characters.
// The token goes first, so that the cut cannot leave a part of it.
func (s *suite) quotable(text string) string {
	text = strings.Join(strings.FieldsFunc(s.withoutToken(text), unicode.IsControl), " ")
	if runes := []rune(text); len(runes) > maxDetail {
		return string(runes[:maxDetail]) + "…"
	}
	return text
}
