//go:build realclients && linux

package realclients

import (
	"fmt"
	"regexp"
	"testing"
)

// greeting is what the scripted model asks Clark, who quotes it.
const greeting = "Hello from the model"

// wantAsked checks that Clark was asked, and that the model then saw the conversation's id.
func (r *trial) wantAsked(output string) {
	r.Helper()
	ids := regexp.MustCompile(`conv_\w+`).FindAllString(r.run("clarkcant", "conversations", "--url", r.url, "--token", r.token), -1)
	if len(ids) != 1 {
		r.Fatalf("the node has the conversations %q, and the client wrote:\n%s", ids, output)
	}
	r.want(r.toModel.String(), "You said", ids[0])
}

func TestClaudeCode(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("claude")
	r.write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, r.project))
	r.install("claude-code")
	r.want(r.run("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "claude", "mcp", "list"), "clarkcant", "Connected")
	r.want(r.toNode.String(), `"claude-code"`, `"tools/list"`)

	// doctor finds the entry that Claude Code keeps for one folder, and its advice removes it.
	r.run("claude", "mcp", "add", "clarkcant", "--", "clarkcant", "mcp", "--sandbox")
	doctor := []string{"clarkcant", "doctor", "--url", r.url, "--token", r.token}
	r.want(r.run(doctor...), "claude-code (in "+r.project+") settings", "claude mcp remove clarkcant -s local")
	r.run("claude", "mcp", "remove", "clarkcant", "-s", "local")
	r.want(r.run(doctor...), "the shell and 1 client entry connect")
}

func TestGemini(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("gemini")
	r.write(".gemini/settings.json", "{\n  // Offline.\n  \"privacy\": {\"usageStatisticsEnabled\": false},\n  \"general\": {\"enableAutoUpdate\": false}\n}\n")
	r.write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, r.project))
	r.install("gemini")
	r.want(r.run("gemini", "mcp", "list"), "clarkcant", "Connected")
	r.want(r.toNode.String(), `"initialize"`)
}

func TestCopilot(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("copilot")
	r.install("copilot")
	r.want(r.run("copilot", "mcp", "get", "clarkcant"), "3600000")
	r.wantAsked(r.run("COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+r.modelURL, "COPILOT_MODEL=scripted",
		"copilot", "--allow-all-tools", "--prompt", "Ask Clark"))
}

func TestOpencode(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("opencode")
	r.write(".config/opencode/opencode.jsonc", `{
  // Offline.
  "autoupdate": false,
  "model": "offline/scripted",
  "provider": {"offline": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "`+r.modelURL+`"}, "models": {"scripted": {}}}},
}`)
	r.install("opencode")
	r.wantAsked(r.run("OPENCODE_DISABLE_MODELS_FETCH=true", "opencode", "run", "--pure", "Ask Clark"))
}

func TestCline(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("cline")
	r.run("cline", "auth", "--provider", "openai-compatible", "--apikey", "none", "--modelid", "scripted", "--baseurl", r.modelURL)
	// install upgrades the entry that Cline itself writes.
	r.run("cline", "mcp", "install", "clarkcant", "--yes", "--", "clarkcant", "mcp", "--sandbox")
	r.install("cline")
	r.wantAsked(r.run("cline", "--act", "--auto-approve", "true", "Ask Clark"))
}

func TestContinue(t *testing.T) {
	r := newTrial(t, greeting)
	r.logVersion("cn")
	entry, err := r.command("clarkcant", "install", "--print", "continue", "--url", r.url, "--token", r.token).Output()
	r.must(err)
	r.write(".continue/config.yaml", `name: offline
version: 1.0.0
schema: v1
models:
  - {name: scripted, provider: openai, model: scripted, apiKey: none, apiBase: "`+r.modelURL+`"}
`+string(entry))
	r.wantAsked(r.run("cn", "--config", r.home+"/.continue/config.yaml", "--auto", "--print", "Ask Clark"))
}
