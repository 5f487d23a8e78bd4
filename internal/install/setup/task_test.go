package setup

import (
	"fmt"
	"strings"
	"testing"
)

// argsOf returns each entry of the target as "name: arguments".
func (u *user) argsOf(t Target) string {
	u.Helper()
	contents, err := t.Read()
	u.must(err)
	var lines []string
	for _, entry := range contents.Entries {
		lines = append(lines, fmt.Sprintf("%s: %s", entry.Name, strings.Join(commandLine(entry.flags), " ")))
	}
	return strings.Join(lines, "; ")
}

func (u *user) wantEntries(t Target, want string) {
	u.Helper()
	if got := u.argsOf(t); got != want {
		u.Errorf("the entries are %q, want %q", got, want)
	}
}

func TestABareInstallUpgradesEachEntryAndAddsNone(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.addNode("home", "localhost:9", "of-home")
	u.write(target.Path, `{"mcpServers": {
		"clarkcant-home": {"command": "/old/clarkcant", "args": ["mcp", "--node", "home", "--read-only"]},
		"clark": {"command": "/old/clarkcant", "args": ["mcp", "--url", "localhost:10", "--token", "inline", "--deny-tool", "a"]},
		"practice": {"command": "/old/clarkcant", "args": ["mcp", "--sandbox"]},
		"other": {"command": "/old/other", "args": ["mcp"]}}}`)
	u.variables = map[string]string{"CLARKCANT_URL": "localhost:9", "CLARKCANT_TOKEN": "of-the-shell", "CLARKCANT_DENY_TOOL": "b"}
	u.install(target)
	u.wantEntries(target, "clarkcant-home: mcp --node home --read-only; clark: mcp --node localhost-10 --deny-tool a; practice: mcp")
	u.wantGets("cursor", "http://localhost:9 of-home []")
	if text := u.read(target.Path); strings.Count(text, "/old/") != 2 || !strings.Contains(text, "--sandbox") {
		t.Errorf("the file holds %s", text)
	}
}

func TestALimitIsNotTakenForASecondEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.addNode("home", "localhost:9", "of-home")
	u.install(target, "--node", "home", "--read-only")
	u.refused(target, "add --node home. For a second entry, add --node default", "--deny-tool", "a")
	u.install(target, "--node", "default", "--read-only")
	u.install(target, "--read-only=false")
	u.wantEntries(target, "clarkcant: mcp --read-only=false; clarkcant-home: mcp --node home --read-only")
}

func TestBothOfOpencodesListsGetALimit(t *testing.T) {
	const entry = `"clarkcant": {"type": "local", "command": ["clarkcant", "mcp"]}`
	for text, want := range map[string]string{
		`{"mcp": {"servers": {` + entry + `}}}`:                "clarkcant: mcp --read-only",
		`{"mcp": {` + entry + `, "servers": {` + entry + `}}}`: "clarkcant: mcp --read-only; clarkcant: mcp --read-only",
	} {
		u := newUser(t)
		target := u.target("opencode")
		u.write(target.Path, text)
		u.install(target, "--read-only")
		u.wantEntries(target, want)
		u.uninstall(target)
		u.want(target.Path, `{"mcp": {"servers": {}}}`)
	}
}

func TestAnEntryThatWentMeanwhileIsNotAddedWithoutItsLimits(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target, "--read-only")
	s := u.setup()
	tasks := s.Tasks(target)
	u.uninstall(target)
	if _, err := s.Install(tasks[0]); err == nil || u.entry(target) != nil {
		t.Errorf("got %v and %q", err, u.argsOf(target))
	}
}
