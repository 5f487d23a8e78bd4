package install

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/stdio"
)

type answer int

const (
	noAnswer answer = iota
	no
	yes
)

// offer lists what the run would do, and reports whether the user agrees.
func (r *Run) offer(ctx context.Context, question string, rows [][]string) (bool, error) {
	if r.Yes || r.DryRun {
		return true, nil
	}
	ui.PrintAligned(ui.NewScreen(r.Stderr, r.Env.Getenv), make([]ui.Column, len(rows[0])), rows)
	switch r.confirm(ctx, question) {
	case noAnswer:
		return false, input.Mistakef("there was no answer\nName the clients, or pass --yes")
	case no:
		r.Note("nothing was changed; name the clients that you want")
		return false, nil
	}
	return true, nil
}

func (r *Run) confirm(ctx context.Context, question string) answer {
	if in, ok := r.Stdin.(*os.File); ok {
		stdio.DiscardTyped(in)
	}
	if r.answers == nil {
		r.answers = bufio.NewReader(r.Stdin)
	}
	fmt.Fprintf(r.Stderr, "%s [y/N] ", ui.EscapeControls(question))
	lines := make(chan string, 1)
	go func() {
		line, _ := r.answers.ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
		return noAnswer
	case line := <-lines:
		if line == "" || !ui.IsTerminal(r.Stdin) {
			fmt.Fprintln(r.Stderr)
		}
		return readAnswer(line)
	}
}

func readAnswer(line string) answer {
	if line == "" {
		return noAnswer
	}
	if word := strings.ToLower(strings.TrimSpace(line)); word == "y" || word == "yes" {
		return yes
	}
	return no
}
