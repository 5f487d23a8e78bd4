package setup

import (
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/sys/files"
	"clarkcant/internal/sys/private"
)

func (u *user) addNode(name, url, token string) {
	u.Helper()
	node, err := u.setup().Env.PrepareNode(name, discovery.Values{"url": {url}, "token": {token}}, false)
	u.must(err)
	u.must(node.Save())
}

func sandboxToken() string {
	node := sandbox.New(sandbox.Options{})
	defer node.Close()
	return node.Token()
}

func TestVariablesMoveNoEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target)
	u.variables = map[string]string{"CLARKCANT_URL": "localhost:9", "CLARKCANT_TOKEN": "two"}
	if change := u.install(target); change.Action != Unchanged || change.Wrote != nil {
		t.Errorf("%+v", change)
	}
	u.wantNote("To move it, run install with --url http://localhost:9")
	u.refused(target, "may be meant for either", "--token", "three")
	u.wantArgs(u.install(target, "--url", "localhost:10"), "mcp --node localhost-10")
	u.wantGets("cursor", "http://localhost:10  []")
	u.wantArgs(u.install(target, "--url", "localhost:9"), "mcp --node localhost-9")
}

func TestASandboxNeedsAFlag(t *testing.T) {
	u := newUser(t)
	u.install(u.target("zed"), "--url", "localhost:9", "--token", "real")
	u.variables = map[string]string{"CLARKCANT_URL": "localhost:9", "CLARKCANT_TOKEN": sandboxToken()}
	u.refused(u.target("cursor"), "is a sandbox")
	if _, err := u.setup().Print(clients.Other()); err == nil {
		t.Error("it was printed")
	}
	// Even on the real node's port, it replaces no token.
	u.install(u.target("zed"))
	u.wantGets("zed", "http://localhost:9 real []")

	u.variables["CLARKCANT_URL"] = "localhost:10"
	u.wantArgs(u.install(u.target("cursor"), "--url", "localhost:10"), "mcp --node localhost-10")
	if change := u.install(u.target("cursor")); change.Action != Unchanged {
		t.Errorf("a sandbox's own entry was %s", change.Action)
	}
}

func TestOnlyAFlagWidensTheFilter(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--deny-tool", "a", "--read-only"], "env": {"CLARKCANT_DENY_TOOL": "b"}}}}`)
	u.variables = map[string]string{"CLARKCANT_DENY_TOOL": "c", "CLARKCANT_READ_ONLY": "no"}
	u.wantArgs(u.install(target), "mcp --read-only --deny-tool b --deny-tool a --deny-tool c")
	u.wantArgs(u.install(target, "--deny-tool", "d", "--read-only=false"), "mcp --read-only=false --deny-tool b --deny-tool a --deny-tool c --deny-tool d")
}

func TestAnEntryReadsTheShellsConfigFile(t *testing.T) {
	u := newUser(t)
	u.variables["XDG_CONFIG_HOME"] = filepath.Join(u.home, "elsewhere")
	for _, client := range []string{"codex", "opencode"} {
		u.install(u.target(client))
		u.write(u.setup().Env.ConfigFile(), "deny-tool = ['a']")
		if got := u.settingsOf(client).Get("deny-tool").Value(); got != "a" {
			t.Errorf("%s gets %s", client, got)
		}
	}
}

func TestNamedNodesHaveEntriesOfTheirOwn(t *testing.T) {
	for _, client := range []string{"cursor", "codex"} {
		u := newUser(t)
		target := u.target(client)
		u.addNode("vps", "https://vps.example.com", "of-vps")
		u.install(target, "--token", "first")
		first := u.read(target.Path)

		u.must(u.setup().Env.UseNode("vps"))
		u.install(target)
		u.want(target.Path, first)

		u.variables = map[string]string{"CLARKCANT_URL": "localhost:9", "CLARKCANT_TOKEN": "of-the-shell"}
		vps := u.install(target, "--node", "vps", "--read-only")
		u.wantArgs(vps, "mcp --node vps --read-only")
		if settings, err := vps.Entry.Settings(u.setup().Env); err != nil || vps.Entry.Name != "clarkcant-vps" || settings.Token.Value() != "of-vps" {
			t.Errorf("%s: %+v, %v", vps.Entry.Name, settings, err)
		}
		u.node = nodeAccepting("of-vps")
		u.refused(target, "refused the token", "--node", "vps", "--token", "other")

		_, err := u.setup().Uninstall(target, Selection{One: true, Node: "vps"})
		u.must(err)
		u.want(target.Path, first)

		u.install(target, "--node", "vps")
		if change := u.uninstall(target); len(change.Names) != 2 || files.Exists(target.Path) {
			t.Errorf("%+v", change)
		}
	}
}

// nodeBehindProxy is off for all that does not come through a proxy.
func nodeBehindProxy(settings *discovery.Settings) error {
	if settings.ProxyURL == nil {
		return nodeOff(settings)
	}
	return nil
}

func TestANewConnectionGetsTheShellsProxyAndAuthorities(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.home, "token"), "one")
	remote := []string{"--url", "https://node.example.com", "--token-file", "~/token"}
	u.variables = map[string]string{"HTTPS_PROXY": "proxy.example.com:3128", "SSL_CERT_FILE": filepath.Join(u.home, "ca.pem"), "SSL_CERT_DIR": u.home}
	change := u.install(u.target("cursor"), remote...)
	u.wantArgs(change, "mcp --node node-example-com")
	got := u.settingsOf("cursor")
	if got.ProxyURL.Host != "proxy.example.com:3128" || got.Get("ssl-cert-file").Value() != u.variables["SSL_CERT_FILE"] || got.Get("ssl-cert-dir").Value() != u.home {
		t.Errorf("it gets %+v", got.All)
	}
	if len(change.Entry.env) > 0 {
		t.Errorf("its variables are %v", change.Entry.env)
	}
	u.wantArgs(u.install(u.target("kiro")), "mcp")

	u.variables = map[string]string{"https_proxy": "proxy.example.com:3128", "NO_PROXY": ".example.com"}
	if u.install(u.target("gemini"), remote...); u.settingsOf("gemini").ProxyURL != nil {
		t.Error("NO_PROXY was not followed")
	}

	target := u.target("zed")
	u.node = nodeBehindProxy
	u.variables = map[string]string{"HTTPS_PROXY": "http://me:p%40ss@proxy.example.com:3128"}
	change = u.install(target, remote...)
	if proxy := u.settingsOf("zed").ProxyURL; proxy.String() != u.variables["HTTPS_PROXY"] {
		t.Errorf("its proxy is %v", proxy)
	}
	open, _ := private.ReadableByOthers(change.Wrote[0])
	if shown := u.read(target.Path) + strings.Join(change.Edits, "") + strings.Join(u.notes, ""); open || strings.Contains(shown, "p%40ss") {
		t.Errorf("the password can be seen: %v, %s", open, shown)
	}
	// The user's own file is named, not copied.
	u.write(filepath.Join(u.home, "token"), "rotated")
	u.wantGets("zed", "https://node.example.com rotated []")

	u.node = nodeAccepting("rotated")
	u.install(target, "--proxy", "none")
	if u.install(target); u.settingsOf("zed").ProxyURL != nil {
		t.Error("it has a proxy again")
	}
}

func TestTheShellsProxyChangesNoStoredNode(t *testing.T) {
	u := newUser(t)
	u.addNode("vps", "vps.example.com", "of-vps")
	file := filepath.Join(u.setup().Env.NodesFolder(), "vps.toml")
	stored := u.read(file)
	u.variables["HTTPS_PROXY"] = "me:secret@proxy.example.com"
	u.wantArgs(u.install(u.target("codex"), "--node", "vps"), "mcp --node vps")

	// Only an entry that cannot do without the proxy gets it, in a node of its own.
	u.node = nodeBehindProxy
	change := u.install(u.target("cursor"), "--node", "vps")
	u.wantArgs(change, "mcp --node vps-example-com")
	u.wantNote("is stored as the node vps-example-com")
	u.want(file, stored)

	u.variables = nil
	u.wantArgs(u.install(u.target("cursor"), "--node", "vps", "--read-only"), "mcp --node vps-example-com --read-only")
	if removed, err := u.setup().Uninstall(u.target("cursor"), Selection{One: true, Node: "vps"}); err != nil || removed.Action != Removed {
		t.Errorf("%+v, %v", removed, err)
	}
}

func TestEnvFile(t *testing.T) {
	u := newUser(t)
	target := u.target("vscode")
	u.write(filepath.Join(u.home, "node.env"), "\ufeff# Mine.\r\nexport CLARKCANT_URL=localhost:9\r\nCLARKCANT_TOKEN=\"from-file\"\r\nCLARKCANT_DENY_TOOL=a\r\n")
	entry := `{"servers": {"clarkcant": {"command": "clarkcant", "args": ["mcp"], "envFile": "${userHome}/node.env", "env": {"CLARKCANT_DENY_TOOL": "b"}}}}`
	u.write(target.Path, entry)
	u.wantGets("vscode", "http://localhost:9 from-file []")
	u.wantArgs(u.install(target), "mcp --deny-tool b")
	u.install(target, "--url", "localhost:10")
	u.wantGets("vscode", "http://localhost:10  []")

	u.write(filepath.Join(u.home, "node.env"), "the-secret alone\n")
	if _, err := u.entry(target).Settings(u.setup().Env); err == nil || strings.Contains(err.Error(), "the-secret") {
		t.Errorf("got %v", err)
	}
}
