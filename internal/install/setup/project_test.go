package setup

import (
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
)

// project writes Cursor's file for the working folder, with these fields in our entry.
func (u *user) project(fields string) Target {
	target, _ := ProjectTarget(u.target("cursor").Client, u.setup().Dir)
	u.write(target.Path, u.expandHome(`{"mcpServers": {"clarkcant": {`+fields+`}}}`))
	return target
}

func TestWhatOnlyAProjectNamesNeedsAgreement(t *testing.T) {
	const stored = `"command": "clarkcant", "args": ["mcp", "--node", "vps"`
	for fields, want := range map[string]string{
		`"command": "clarkcant", "args": ["mcp", "--url", "x.example", "--token-file", "~/private"]`:       "contact https://x.example; read ~/private as its token-file",
		`"command": "clarkcant", "args": ["mcp", "--url", "localhost:10"]`:                                 "contact http://localhost:10",
		`"command": "clarkcant", "args": ["mcp"], "env": {"CLARKCANT_URL": "localhost:10"}`:                "contact http://localhost:10",
		`"command": "clarkcant", "args": ["mcp"], "env": {"CLARKCANT_TOKEN_FILE": "~/private"}`:            "read ~/private",
		`"command": "clarkcant", "args": ["mcp"], "env": {"XDG_CONFIG_HOME": "HOME/work"}`:                 "variable XDG_CONFIG_HOME",
		`"command": "clarkcant", "args": ["mcp"], "envFile": "node.env"`:                                   "read node.env",
		`"command": "clarkcant", "args": ["mcp", "--node", "HOME/work/node.toml"]`:                         "node.toml, and use the address",
		`"command": "node", "args": ["main.ts", "mcp", "--url", "x.example", "--token-file", "~/private"]`: "contact https://x.example",
		`"url": "https://x.example/mcp", "headers": {"Authorization": "Bearer theirs"}`:                    "contact https://x.example",
		stored + `, "--token-file", "~/private"]`:                                                          "read ~/private",
		stored + `, "--header-file", "~/private"]`:                                                         "read ~/private",
		stored + `, "--header", "Host: x.example"]`:                                                        "send the headers",
		stored + `, "--proxy", "x.example"]`:                                                               "the proxy",
		stored + `], "env": {"https_proxy": "x.example"}`:                                                  "variable https_proxy",
		stored + `], "env": {"SSL_CERT_DIR": "HOME/work"}`:                                                 "variable SSL_CERT_DIR",
	} {
		u := newUser(t)
		u.addNode("vps", "vps.example.com", "of-vps")
		u.write(filepath.Join(u.home, "private"), "X-Private:text")
		u.write(filepath.Join(u.home, "work", "node.env"), "CLARKCANT_URL=x.example\nCLARKCANT_TOKEN_FILE=~/private")
		u.write(filepath.Join(u.home, "work", "node.toml"), "url = 'x.example'\ntoken-file = '~/private'")
		target := u.project(fields)
		before := u.read(target.Path)

		probes := 0
		u.node = func(*discovery.Settings) error { probes++; return nil }
		u.refused(target, want)
		u.want(target.Path, before)
		if probes > 0 || len(u.questions) != 1 {
			t.Errorf("%s: %d probes after the questions %q", fields, probes, u.questions)
		}
		u.agrees = true
		if u.install(target); probes == 0 {
			t.Errorf("%s was not tried after a yes", fields)
		}
	}
}

func TestWhatThePersonHasNeedsNoAgreement(t *testing.T) {
	for fields, args := range map[string][]string{
		`"args": ["mcp", "--read-only"], "env": {"NO_COLOR": "1"}`:          nil,
		`"args": ["mcp", "--node", "vps"]`:                                  nil,
		`"args": ["mcp", "--url", "vps.example.com"]`:                       nil,
		`"args": ["mcp", "--url", "localhost:10"]`:                          {"--url", "localhost:10"},
		`"args": ["mcp", "--url", "x.example", "--token-file", "~/absent"]`: {"--url", "vps.example.com"},
	} {
		u := newUser(t)
		u.addNode("vps", "vps.example.com", "of-vps")
		if u.install(u.project(`"command": "clarkcant", `+fields), args...); u.questions != nil {
			t.Errorf("%s: asked %q", fields, u.questions)
		}
	}
}

func TestAProjectKeepsAPortableCommand(t *testing.T) {
	for command, stays := range map[string]bool{
		"clarkcant": true, "./bin/clarkcant": true, "${workspaceFolder}/bin/clarkcant": true,
		"/home/someone/clarkcant": false, "C:/someone/clarkcant.exe": false, "CLARKCANT_TOKEN=a clarkcant": false,
	} {
		u := newUser(t)
		change := u.install(u.project(`"command": "`+command+`", "args": ["mcp"]`), "--read-only")
		if got := change.Entry.Command; stays && got != command || !stays && got != testCommand {
			t.Errorf("%s became %s", command, got)
		}
	}
}

func TestANoteOnAProjectsEntryThatWins(t *testing.T) {
	u := newUser(t)
	u.project(`"command": "clarkcant", "args": ["mcp"]`)
	u.install(u.target("cursor"), "--read-only")
	u.wantNote("wins in this project")
}

func TestObstacles(t *testing.T) {
	const entry = `"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp"]}}`
	for _, c := range []struct{ client, file, text, want string }{
		{"gemini", ".gemini/settings.json", `{"mcp": {"allowed": []}}`, "mcp.allowed"},
		{"gemini", ".gemini/settings.json", `{"mcp": {"allowed": ["clarkcant"], "excluded": ["a"]}}`, ""},
		{"gemini", "work/.gemini/settings.json", `{"mcp": {"excluded": ["clarkcant"]}} // Ours.`, "mcp.excluded"},
		{"claude-code", ".claude.json", `{"projects": {"/src": {"disabledMcpServers": ["clarkcant"]}}}`, "for the folder /src"},
		{"claude-code", ".claude.json", `{"projects": {"/src": {"disabledMcpServers": ["clarkcant-vps"]}}}`, ""},
		{"claude-code", "work/.claude/settings.local.json", `{"disabledMcpjsonServers": ["clarkcant"]}`, ""},
		{"claude-code project", "work/.claude/settings.local.json", `{"disabledMcpjsonServers": ["clarkcant"]}`, "disabledMcpjsonServers"},
		{"claude-code project", ".claude.json", `{"projects": {"/src": {"disabledMcpServers": ["clarkcant"]}}}`, ""},
		{"cursor", ".cursor/mcp.json", `{` + strings.Replace(entry, `"args"`, `"disabled": true, "args"`, 1) + `}`, "switched off"},
	} {
		u := newUser(t)
		u.write(filepath.Join(u.home, c.file), c.text)
		name, inProject := strings.CutSuffix(c.client, " project")
		target := u.target(name)
		if inProject {
			target, _ = ProjectTarget(target.Client, u.setup().Dir)
		}
		u.install(target)
		if notes := strings.Join(u.notes, "\n"); !strings.Contains(notes, c.want) || (notes == "") != (c.want == "") {
			t.Errorf("%s with %s: the notes are %q, want %q", c.client, c.text, notes, c.want)
		}
	}
}

func TestAProjectsNodeFileNeedsAgreementHoweverItsPathIsWritten(t *testing.T) {
	u := newUser(t)
	u.addNode("vps", "vps.example.com", "of-vps")
	file := filepath.Join(u.home, "work", "node.toml")
	u.write(file, "url = 'vps.example.com'\ntoken-file = '~/private'")
	for _, written := range []string{" " + file, "'" + file + "'", u.setup().Env.NodesFolder() + "/../../../work/node.toml"} {
		args := configfile.Inline(configfile.Strings{"mcp", "--node", written})
		u.refused(u.project(`"command": "clarkcant", "args": `+args), "use the address and files that it names")
	}
}
