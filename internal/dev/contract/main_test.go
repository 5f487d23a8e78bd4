package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/internal/sandbox"
)

const testToken = "0123456789abcdef0123456789abcdef"

// variables is an environment.
type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func runProgram(t *testing.T, env variables, args ...string) (status int, printed string) {
	var out strings.Builder
	status = run(t.Context(), args, env.get, &out)
	if strings.Contains(out.String(), testToken[:8]) {
		t.Errorf("it printed the token:\n%s", &out)
	}
	return status, out.String()
}

func serve(t *testing.T, options sandbox.Options, b bend) (*sandbox.Node, string) {
	options.Token = testToken
	node := sandbox.New(options)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b(node, w, r) }))
	t.Cleanup(node.Close)
	t.Cleanup(server.Close)
	return node, server.URL
}

func TestNoTurnIsSpentUnlessAskedFor(t *testing.T) {
	node, url := serve(t, usual, straight)
	dataDir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dataDir, "identity.json"), fmt.Appendf(nil, `{"localToken":%q}`, testToken), 0o600); err != nil {
		t.Fatal(err)
	}
	status, printed := runProgram(t, nil, "-url", url+"/", "-data-dir", dataDir)
	if status != 0 || !strings.Contains(printed, "7 passed, 0 failed") || !strings.Contains(printed, "add -turns") {
		t.Errorf("exit %d:\n%s", status, printed)
	}
	for _, id := range node.ConversationIDs() {
		for _, m := range node.Messages(id) {
			if m.Role == "user" {
				t.Errorf("Clark was sent %+v", m.Blocks)
			}
		}
	}
}

func TestTheTokenIsNeverPrinted(t *testing.T) {
	// At some length of the padding, the cut of a long answer falls inside the token.
	for padding := maxDetail - 80; padding < maxDetail; padding += 8 {
		echo := fixed(http.StatusBadGateway, "\x1b[2J"+strings.Repeat("x", padding)+testToken)
		for path, want := range map[string]int{"/node": 2, "/mcp": 1} {
			_, url := serve(t, usual, on(path, echo))
			status, printed := runProgram(t, variables{"CLARKCANT_TOKEN": testToken}, "-url", url, "-only", "tools")
			if status != want || !strings.Contains(printed, "502") || strings.Contains(printed, "\x1b") {
				t.Errorf("exit %d:\n%q", status, printed)
			}
		}
	}
}

func TestAMisplacedTokenIsNotPrinted(t *testing.T) {
	for _, argument := range []string{testToken, "-turns=" + testToken, "-only=" + testToken, "-url=" + testToken} {
		if status, printed := runProgram(t, nil, argument); status != 2 || printed == "" {
			t.Errorf("exit %d:\n%s", status, printed)
		}
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	const local = "http://127.0.0.1:1"
	withToken := variables{"CLARKCANT_TOKEN": testToken}
	for _, c := range []struct {
		address, dataDir string
		env              variables
		says             string
	}{
		{"", "", variables{"CLARKCANT_TOKEN": testToken, "CLARKCANT_URL": local}, "give the address"},
		{testToken, "", withToken, "give the address"},
		{"127.0.0.1:1", "", withToken, "give the address"},
		{"https://me:" + testToken + "@node.invalid", "", withToken, "no password"},
		{"http://node.invalid", "", withToken, "plain http"},
		{local, "", nil, "no token"},
		{local, "", variables{"CLARKCANT_TOKEN": testToken, "CLARKCANT_URL": "https://other.invalid"}, "belongs to CLARKCANT_URL"},
		{local, t.TempDir(), withToken, "identity.json"},
	} {
		_, err := findTarget(c.address, c.dataDir, c.env.get)
		if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), testToken) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
