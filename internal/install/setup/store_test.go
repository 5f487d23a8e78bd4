package setup

import (
	"path/filepath"
	"testing"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/sys/private"
)

func TestATokenThatWorksIsReplacedOnlyByOneThatIsSeenTo(t *testing.T) {
	u := newUser(t)
	at := func(args ...string) []string { return append(args, "--url", "localhost:9") }
	u.node = nodeAccepting("right")
	u.install(u.target("cursor"), at("--token", "right", "--header", "X-Key: right")...)

	for _, u.node = range []Probe{nodeAccepting("right"), nodeOff} {
		for _, client := range []string{"codex", "cursor"} {
			if _, err := u.setup(at("--token", "typo")...).Install(u.target(client)); err == nil {
				t.Errorf("%s took it", client)
			}
		}
		if _, err := u.setup(at("--token", "typo")...).Print(clients.Other()); err == nil {
			t.Error("it was printed")
		}
		u.refused(u.target("cursor"), "", "--data-dir", "~/typo")
	}
	// A wrong header or proxy can make a node that is up seem off.
	u.refused(u.target("codex"), "replaced only by settings that it accepts", at("--token", "right", "--header", "X-Key: typo")...)
	u.wantGets("cursor", "http://localhost:9 right [right]")
	if exists(u.target("codex").Path) {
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
	u.wantArgs(u.install(u.target("zed"), "--header", "X-Key: k"), "mcp --node 127-0-0-1-8765 --data-dir HOME/.clarkcant")
	u.wantArgs(u.install(u.target("zed")), "mcp --node 127-0-0-1-8765 --data-dir HOME/.clarkcant")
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
	u.wantNote("clarkcant node remove 127-0-0-1-8765")
	u.wantGets("cursor", "http://127.0.0.1:8765 one []")
}
