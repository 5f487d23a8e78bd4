//go:build realclients && linux

package realclients

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// terminal is a client running in tmux, as a person uses it.
type terminal struct {
	*trial
	socket string
}

// openTerminal starts a client and, once it shows ready, has the model ask Clark.
func (r *trial) openTerminal(ready string, client ...string) terminal {
	t := terminal{r, filepath.Join(r.home, "tmux")}
	t.tmux(append([]string{"new-session", "-d", "-x", "120", "-y", "40", "env", "LANG=C.UTF-8"}, client...)...)
	r.Cleanup(func() { _ = exec.Command("tmux", "-S", t.socket, "kill-server").Run() })
	r.waitFor(t, ready)
	r.waitFor(&r.toNode, `"tools/list"`)
	t.press("Ask Clark", "Enter")
	return t
}

func (t terminal) tmux(words ...string) string {
	return t.run(append([]string{"tmux", "-u", "-S", t.socket}, words...)...)
}

// String returns the screen.
func (t terminal) String() string { return t.tmux("capture-pane", "-p") }

// clientState reads "open" or "closed". The screen cannot tell, since tmux
// sometimes misses the exit status, and then never writes "Pane is dead".
type clientState struct{ screen terminal }

func (c clientState) String() string {
	return c.screen.tmux("display-message", "-p", "#{?pane_dead,closed,open}")
}

// press types at a person's pace. Keys that come faster are taken for a paste.
func (t terminal) press(keys ...string) {
	for _, key := range keys {
		time.Sleep(time.Second)
		t.tmux("send-keys", key)
	}
}

// codexAsks returns once the person has allowed the call. A bare entry has neither a time-out nor a limit.
func codexAsks(t *testing.T, message, entry string) terminal {
	r := newTrial(t, message)
	r.setUpCodex()
	if entry == "bare" {
		r.run("codex", "mcp", "add", "clarkcant", "--", "clarkcant", "mcp", "--url", r.url, "--token", r.token)
	} else {
		r.install("codex")
	}
	screen := r.openTerminal("Ask Codex", "codex", "--no-daemon")
	r.waitFor(screen, "Allow for this session")
	screen.press("Enter")
	return screen
}

func claudeCodeAsks(t *testing.T, message string) terminal {
	r := newTrial(t, message)
	r.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, r.project))
	r.install("claude-code")
	return r.openTerminal("for shortcuts", "ANTHROPIC_BASE_URL="+r.modelURL, "ANTHROPIC_AUTH_TOKEN=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ENABLE_TOOL_SEARCH=true", "claude", "--permission-mode", "default", "--allowedTools", "mcp__clarkcant")
}

// With tool search on, Claude Code gives its model only the names of the other tools.
func TestClaudeCodeLoadsAskClarkAndTheInstructions(t *testing.T) {
	screen := claudeCodeAsks(t, greeting)
	screen.waitFor(screen, "Done.")
	shown := screen.toModel.String()
	screen.want(shown, "You said", "Clark is the person's own AI agent", "mcp__clarkcant__node_status")
	if strings.Contains(shown, `"name":"mcp__clarkcant__node_status"`) {
		t.Error("tool search is off, so every tool was loaded")
	}
}

func TestEnterAloneDoesNotAgreeInCodex(t *testing.T) {
	screen := codexAsks(t, "question confirm Shall I?", "installed")
	screen.waitFor(screen, "Clark asks: Shall I?")
	if shown := screen.String(); strings.Count(shown, "Shall I?") != 1 || !strings.Contains(shown, "Yes") {
		t.Errorf("want the prompt once, and Yes:\n%s", shown)
	}
	screen.press("Enter")
	screen.waitFor(&screen.toModel, "My answer: no")
}

func TestAPersonAgreesInClaudeCode(t *testing.T) {
	screen := claudeCodeAsks(t, "question confirm Shall I?")
	screen.waitFor(screen, "Clark asks: Shall I?")
	screen.press("Enter", "Enter")
	screen.waitFor(screen, "This field is required")
	screen.press("Right", "Down", "Enter", "Enter")
	screen.waitFor(&screen.toModel, "My answer: yes")
}

func TestEscStopsClarkAndClosingDoesNot(t *testing.T) {
	const message = "slow 10m"
	for name, client := range map[string]struct {
		ask  func(*testing.T) terminal
		quit string
	}{
		"Codex":                   {func(t *testing.T) terminal { return codexAsks(t, message, "installed") }, "/quit"},
		"Codex with a bare entry": {func(t *testing.T) terminal { return codexAsks(t, message, "bare") }, "/quit"},
		"Claude Code":             {func(t *testing.T) terminal { return claudeCodeAsks(t, message) }, "/exit"},
	} {
		t.Run("Esc in "+name, func(t *testing.T) {
			screen := client.ask(t)
			screen.waitFor(&screen.toNode, message)
			screen.press("Escape")
			screen.waitFor(&screen.toNode, `"stop_reply"`)
		})
		t.Run("closing "+name, func(t *testing.T) {
			screen := client.ask(t)
			screen.waitFor(&screen.toNode, message)
			screen.tmux("set-option", "remain-on-exit", "on")
			screen.press(client.quit, "Enter")
			screen.waitFor(clientState{screen}, "closed")
			time.Sleep(2 * time.Second)
			if strings.Contains(screen.toNode.String(), `"stop_reply"`) {
				t.Error("Clark was stopped")
			}
		})
	}
}
