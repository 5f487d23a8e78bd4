package setup

import (
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/sys/files"
	"clarkcant/internal/sys/private"
)

func TestATokenThatWorksIsReplacedOnlyByOneThatIsSeenTo(t *testing.T) {
	u := newUser(t)
	at := func(args ...string) []string { return append(args, "--url", "localhost:9", "--header", "X-Key: right") }
	u.node = nodeAccepting("right")
	u.install(u.target("cursor"), at("--token", "right")...)

	for _, u.node = range []Probe{nodeAccepting("right"), nodeOff} {
		for _, client := range []string{"codex", "cursor"} {
			if _, err := u.setup(at("--token", "typo")...).installAll(u.target(client)); err == nil {
				t.Errorf("%s took it", client)
			}
		}
		if _, err := u.setup(at("--token", "typo")...).Print(clients.Other()); err == nil {
			t.Error("it was printed")
		}
		u.refused(u.target("cursor"), "", "--data-dir", "~/typo")
	}
	// A wrong header or proxy can make a node that is up seem off.
	u.refused(u.target("cursor"), "replaced only by settings that it accepts", "--header", "X-Key: typo")
	u.wantGets("cursor", "http://localhost:9 right [right]")
	if files.Exists(u.target("codex").Path) {
		t.Error("a refused entry was written")
	}

	// What is stored already needs no asking.
	u.install(u.target("codex"), at("--token", "Bearer right")...)

	u.node, u.variables = nodeAccepting("renewed"), map[string]string{"CLARKCANT_URL": "localhost:9", "CLARKCANT_TOKEN": "renewed"}
	u.install(u.target("codex"))
	u.wantGets("cursor", "http://localhost:9 renewed [right]")
}

func TestANewTokenIsStoredUnlessTheNodeRefusesIt(t *testing.T) {
	u := newUser(t)
	u.node = nodeAccepting("right")
	u.refused(u.target("cursor"), "refused the token from --token", "--token", "typo")
	if names := u.setup().Env.NodeNames(); names != nil {
		t.Errorf("stored %q", names)
	}
	u.node = nodeOff
	stored := u.install(u.target("cursor"), "--token", "unseen").Wrote[0]
	if open, err := private.ReadableByOthers(stored); open || err != nil {
		t.Errorf("open to others: %v, %v", open, err)
	}
	u.wantGets("cursor", "http://127.0.0.1:8765 unseen []")
}

func TestAnEntrysOwnTokenIsNotLostToAnUnseenOne(t *testing.T) {
	u := newUser(t)
	u.node = nodeOff
	u.write(u.target("cursor").Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--token", "works"]}}}`)
	u.refused(u.target("cursor"), "replaced only by", "--token", "typo")
	u.install(u.target("cursor"))
	u.wantGets("cursor", "http://127.0.0.1:8765 works []")
}

func TestALocalEntryKeepsReadingTheIdentityFile(t *testing.T) {
	u := newUser(t)
	identity := filepath.Join(u.home, ".clarkcant", "identity.json")
	u.write(identity, `{"localToken": "first"}`)
	u.variables["CLARKCANT_TOKEN"] = "first"
	u.wantArgs(u.install(u.target("cursor")), "mcp")
	u.wantArgs(u.install(u.target("zed"), "--header", "X-Key: k"), "mcp --node 127-0-0-1-8765")
	u.wantArgs(u.install(u.target("zed")), "mcp --node 127-0-0-1-8765")
	u.install(u.target("codex"), "--token", "another")
	u.write(identity, `{"localToken": "second"}`)
	u.wantGets("cursor", "http://127.0.0.1:8765 second []")
	u.wantGets("zed", "http://127.0.0.1:8765 second [k]")
}

func TestANodeGetsWhatItsEntryHadFromConfigFile(t *testing.T) {
	u := newUser(t)
	u.write(u.setup().Env.ConfigFile(), "url = 'http://lan.example'\nallow-http = true\ntoken = 'config'")
	u.install(u.target("cursor"), "--header", "X-Key: k")
	u.wantGets("cursor", "http://lan.example config [k]")
}

func TestUninstallLeavesTheNodeAndSaysSo(t *testing.T) {
	u := newUser(t)
	u.install(u.target("zed"), "--token", "one")
	u.install(u.target("cursor"), "--token", "one")
	_, err := u.setup().Uninstall(u.target("zed"), Selection{One: true, Node: "127-0-0-1-8765"})
	u.must(err)
	u.wantGets("cursor", "http://127.0.0.1:8765 one []")
	if strings.Contains(strings.Join(u.notes, "\n"), "node remove") {
		t.Errorf("advised to remove what Cursor uses: %q", u.notes)
	}
	u.uninstall(u.target("cursor"))
	u.wantNote("clarkcant node remove 127-0-0-1-8765")
}

func TestNamingAnEntrysOwnNodeChangesThatEntry(t *testing.T) {
	u := newUser(t)
	u.install(u.target("cursor"), "--url", "localhost:9", "--token", "one")
	change := u.install(u.target("cursor"), "--node", "localhost-9", "--read-only")
	u.wantArgs(change, "mcp --node localhost-9 --read-only")
	if change.Action != Updated || change.Names[0] != EntryName {
		t.Errorf("%s %q", change.Action, change.Names)
	}
}

func TestAnAddressIsEnoughOnceItsTokenIsStored(t *testing.T) {
	for _, address := range []string{"http://localhost:9", "https://node.example"} {
		u := newUser(t)
		u.node = nodeAccepting("right")
		u.addNode("a-stale-one", address, "stale")
		u.addNode("another", "localhost:8", "right")
		u.install(u.target("cursor"), "--url", address, "--token", "right", "--read-only")
		u.node = nodeOff
		u.install(u.target("cursor"), "--url", "localhost:7")

		u.node = nodeAccepting("right")
		for _, client := range []string{"cursor", "codex"} {
			u.install(u.target(client), "--url", address)
			u.wantGets(client, address+" right []")
		}
		if !u.settingsOf("cursor").Get(discovery.KeyReadOnly).On() {
			t.Error("read-only was lost")
		}
	}
}

func TestAnInstallChangesNoOtherClientsConnection(t *testing.T) {
	u := newUser(t)
	u.addNode("localhost-9", "localhost:9", "mine")
	mine := u.read(u.setup("--node", "localhost-9").Shell.Get("url").Origin)
	clients := []struct{ name, token, header string }{
		{"cursor", "one", "a"}, {"zed", "one", "b"}, {"codex", "one", ""}, {"kiro", "two", "a"}, {"gemini", "one", "a"},
	}
	for _, c := range clients {
		args := []string{"--url", "localhost:9", "--token", c.token}
		if c.header != "" {
			args = append(args, "--header", "X-Key: "+c.header)
		}
		u.install(u.target(c.name), args...)
	}
	u.wantArgs(u.install(u.target("gemini")), "mcp --node localhost-9-2")

	// Gemini shared Cursor's node, and now leaves it.
	u.install(u.target("gemini"), "--header", "X-Key: c")
	clients[4].header = "c"
	for _, c := range clients {
		u.wantGets(c.name, "http://localhost:9 "+c.token+" ["+c.header+"]")
	}
	u.want(u.setup("--node", "localhost-9").Shell.Get("url").Origin, mine)
}

func TestANamedNodeKeepsWhatWorks(t *testing.T) {
	u := newUser(t)
	u.addNode("vps", "vps.example.com", "mine")
	u.wantArgs(u.install(u.target("cursor"), "--node", "vps", "--token", "mine"), "mcp --node vps")
	u.install(u.target("kiro"), "--node", "vps", "--header", "X-Key: k")
	u.install(u.target("codex"), "--node", "vps", "--token", "also-accepted")
	u.wantGets("kiro", "https://vps.example.com mine [k]")
	u.wantGets("codex", "https://vps.example.com also-accepted []")
	u.wantGets("cursor", "https://vps.example.com mine []")

	u.node = nodeOff
	u.refused(u.target("zed"), "replaced only by", "--node", "vps", "--token", "unseen")

	u.node = nodeAccepting("renewed")
	u.install(u.target("zed"), "--node", "vps", "--token", "renewed")
	u.wantGets("cursor", "https://vps.example.com renewed []")
}

func TestASandboxOnANodesPortReplacesNoToken(t *testing.T) {
	u := newUser(t)
	u.install(u.target("cursor"), "--url", "localhost:9", "--token", "real")
	token := sandboxToken()
	u.node = nodeAccepting(token)
	u.install(u.target("zed"), "--url", "localhost:9", "--token", token)
	u.wantGets("cursor", "http://localhost:9 real []")
}

func TestAVariableThatTheBridgeIgnoresIsNotSent(t *testing.T) {
	for _, args := range []string{`"--node", "vps"`, `"--url", "vps.example.com", "--token-file", "~/token"`} {
		u := newUser(t)
		u.addNode("vps", "vps.example.com", "of-vps")
		u.write(filepath.Join(u.home, "token"), "of-vps")
		u.write(u.target("cursor").Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", `+args+`],
			"env": {"CLARKCANT_URL": "other.example.com", "CLARKCANT_TOKEN": "other", "CLARKCANT_HEADER": "X-Key: other"}}}}`)
		u.wantGets("cursor", "https://vps.example.com of-vps []")
		u.install(u.target("cursor"))
		u.wantGets("cursor", "https://vps.example.com of-vps []")
	}
}

func TestAFlagThatAddsToAListDropsNoPlaceholder(t *testing.T) {
	u := newUser(t)
	for flag, values := range map[string][2]string{"deny-tool": {"${env:DENY}", "a"}, "header": {"X-Key: ${env:KEY}", "X-Team: a"}} {
		u.write(u.target("cursor").Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--`+flag+`", "`+values[0]+`"]}}}`)
		u.refused(u.target("cursor"), "its "+flag+" is a placeholder", "--"+flag, values[1])
	}
	u.write(u.target("cursor").Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--header", "X-Key: ${env:KEY}", "--header", "X-Team: a"]}}}`)
	u.install(u.target("cursor"), "--header", "X-Key: k", "--token", "one")
	u.wantGets("cursor", "http://127.0.0.1:8765 one [k]")
}

func TestAFailedInstallLeavesNoToken(t *testing.T) {
	u := newUser(t)
	u.node = func(*discovery.Settings) error { u.write(u.target("cursor").Path, "{}"); return nil }
	u.refused(u.target("cursor"), "another program changed it", "--token", "one")
	if names := u.setup().Env.NodeNames(); names != nil {
		t.Errorf("stored %q", names)
	}
}
