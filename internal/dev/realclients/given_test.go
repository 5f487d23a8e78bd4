//go:build realclients && linux

package realclients

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// headless runs each client once, without a terminal, until its model says that it is done.
var headless = map[string]func(*trial){
	"claude-code": func(r *trial) {
		r.install("claude-code")
		r.runClaude("--allowedTools", "mcp__clarkcant")
	},
	"codex": func(r *trial) {
		r.setUpCodex()
		r.install("codex")
		r.run("codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", "Ask Clark")
	},
	"copilot": func(r *trial) {
		r.install("copilot")
		r.run("COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+r.modelURL, "COPILOT_MODEL=scripted", "copilot", "--allow-all-tools", "--prompt", "Ask Clark")
	},
}

func (r *trial) runClaude(flags ...string) string {
	r.Helper()
	command := []string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_BASE_URL=" + r.modelURL, "ANTHROPIC_API_KEY=none", "ENABLE_TOOL_SEARCH=false",
		"claude", "--print", "Ask Clark",
	}
	return r.run(append(command, flags...)...)
}

// results returns what the model was given for each of its calls, in any of the three formats.
func (r *trial) results() (texts []string) {
	type item struct {
		Type, Role      string
		Content, Output json.RawMessage
	}
	for line := range strings.Lines(r.toModel.String()) {
		var request struct{ Messages, Input []item }
		_ = json.Unmarshal([]byte(line), &request) // a request of another shape holds no result
		var found []string
		for _, message := range append(request.Messages, request.Input...) {
			var blocks []item
			_ = json.Unmarshal(message.Content, &blocks)
			for _, part := range append(blocks, message) {
				if part.Type == "tool_result" || part.Type == "function_call_output" || part.Role == "tool" {
					found = append(found, plainText(append(part.Content, part.Output...)))
				}
			}
		}
		if len(found) > len(texts) {
			texts = found
		}
	}
	return texts
}

func plainText(content json.RawMessage) (text string) {
	var parts []struct{ Text string }
	if json.Unmarshal(content, &parts) != nil {
		_ = json.Unmarshal(content, &text) // it is a list or a string
	}
	for _, part := range parts {
		text += part.Text
	}
	return text
}

// cutByClient matches what each client writes when it cuts a result or moves it to a file.
var cutByClient = regexp.MustCompile(`(?i)truncated|too large|saved to|exceeds maximum`)

func TestWhatAModelIsGiven(t *testing.T) {
	const inConversation = `{"conversationId": "$conversation"`
	steps := []struct {
		step
		about string
		want  []string
	}{
		{ask("big 15000"), "a reply of 15 kB", []string{"conv_"}},
		{ask("big 150000"), "a reply of 150 kB", []string{"conv_"}},
		{ask("approval"), "an approval", []string{"rm -rf build", "Only the person"}},
		{ask("/background slow 1s fail"), "a job", []string{"More is to come"}},
		{step{"wait_for_reply", inConversation + `}`}, "its failure", []string{"did not succeed"}},
		{step{"search_conversations", `{"query": "needle"}`}, "a search", []string{"[needle]"}},
		{step{"read_conversation", inConversation + `, "message": "$message"}`}, "its hit", []string{"The needle is in message 21"}},
		{step{"read_conversation", inConversation + `}`}, "a full page", []string{"before=", "Line 300."}},
	}
	for client, run := range headless {
		t.Run(client, func(t *testing.T) {
			var script []step
			for _, s := range steps {
				script = append(script, s.step)
			}
			r := newScriptedTrial(t, script...)
			long := r.node.Seed("", 20)
			r.node.HostSays(long, "The needle is in message 21")
			for n := 22; n <= 300; n++ {
				r.node.HostSays(long, fmt.Sprintf("%sLine %d.", strings.Repeat("Some words. ", 40), n))
			}
			run(r)

			results := r.results()
			if len(results) != len(steps) {
				t.Fatalf("the model got %d results of %d: %.300q", len(results), len(steps), results)
			}
			for i, s := range steps {
				inParts := strings.Contains(results[i], "offset=")
				t.Logf("%s: %d bytes, in parts: %t", s.about, len(results[i]), inParts)
				r.want(results[i], s.want...)
				if found := cutByClient.FindString(results[i]); found != "" {
					t.Errorf("the client says %q of %s: %.600s", found, s.about, results[i])
				}
				if size := map[int]int{0: 15_000, 1: 150_000}[i]; len(results[i]) < size && !inParts {
					t.Errorf("%s is short, with no way to the rest: %.600s", s.about, results[i])
				}
			}
		})
	}
}

func TestTheBundleInClaudeCode(t *testing.T) {
	r := newTrial(t, greeting)
	bundle, err := os.ReadFile(filepath.Join(programs, "clarkcant.mcpb"))
	r.must(err)
	r.write("plugin/clarkcant.mcpb", string(bundle))
	r.write("plugin/.claude-plugin/plugin.json", `{"name": "clark", "mcpServers": "./clarkcant.mcpb"}`)
	// The bundle's own settings are left empty, so it uses the default connection.
	r.write(".config/clarkcant/config.toml", fmt.Sprintf("url = %q\ntoken-file = %q\n", r.url, filepath.Join(r.home, "token")))
	r.write("token", r.token)
	r.wantAsked(r.runClaude("--plugin-dir", filepath.Join(r.home, "plugin"), "--allowedTools", "mcp__plugin_clark_clarkcant"))
}
