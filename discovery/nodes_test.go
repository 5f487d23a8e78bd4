package discovery

import (
	"fmt"
	"strings"
	"testing"

	"clarkcant/internal/sys/private"
)

func addNode(t *testing.T, env Environment, name, url string, replace bool, args ...string) {
	t.Helper()
	given, err := FlagValues(parseFlags(t, args...)).ForNode(env)
	if err != nil {
		t.Fatal(err)
	}
	node, err := env.PrepareNode(name, given.With(Values{KeyURL: {url}}), replace)
	if err == nil {
		err = node.Save()
	}
	if err != nil {
		t.Fatal(err)
	}
}

// describe gives the address, the token or "none", and the headers.
func describe(settings *Settings, err error) string {
	if err != nil {
		return err.Error()
	}
	token, err := settings.Token.Get("")
	if err != nil {
		token = "none"
	}
	return fmt.Sprint(settings.Address, " ", token, " ", settings.Header)
}

// twoNodes has a node in config.toml, and the named nodes a and b. Every secret bears its node's name.
func twoNodes(t *testing.T) Environment {
	env := setup{config: "url = 'config.example'\ntoken = 'config'\nheader = ['K: config']"}.environment(t)
	addNode(t, env, "a", "a.example", false, "--token=a", "--header=K: a")
	addNode(t, env, "b", "localhost:9", false, "--token=b")
	return env
}

func TestEveryMixKeepsCredentialsWithTheirAddress(t *testing.T) {
	const a, b = "https://a.example a map[K:[a]]", "http://localhost:9 b map[]"
	env := twoNodes(t)
	for mix := range 1 << 6 {
		has := func(bit int) bool { return mix>>bit&1 == 1 }
		nodeFlag, urlFlag, nodeVariable, urlVariable, secrets, inUse := has(0), has(1), has(2), has(3), has(4), has(5)
		var args []string
		variables, use := vars{}, Unnamed
		want := "https://config.example config map[K:[config]]"
		unnamed := func(host string) string {
			if secrets {
				return "https://" + host + " variable map[V:[variable]]"
			}
			return "https://" + host + " none map[]"
		}
		// Lowest first, so that each choice overrides those before it.
		if secrets {
			variables["TOKEN"], variables["HEADER"], want = "variable", "V: variable", unnamed("config.example")
		}
		if inUse {
			use, want = "b", b
		}
		if urlVariable {
			variables["URL"], want = "variable.example", unnamed("variable.example")
		}
		if nodeVariable {
			if variables["NODE"], want = "a", a; urlVariable {
				want = "node (from CLARKCANT_NODE): CLARKCANT_URL is set too"
			}
		}
		if urlFlag {
			if args, want = append(args, "--url=flag.example"), unnamed("flag.example"); urlVariable {
				want = "https://flag.example none map[]"
			}
		}
		if nodeFlag {
			if args, want = append(args, "--node=b"), b; urlFlag {
				want = "node (from --node): --url is set too"
			}
		}

		env.Getenv = getenv(variables)
		if err := env.UseNode(use); err != nil {
			t.Fatal(err)
		}
		if got := describe(ResolveInShell(parseFlags(t, args...), env)); !strings.HasPrefix(got, want) {
			t.Errorf("%v, %v, using %s: got %s, want %s", args, variables, use, got, want)
		}
	}
}

func TestFlagsBesideANamedNode(t *testing.T) {
	env := twoNodes(t)
	if err := env.UseNode("A"); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"--node=default":                     "https://config.example config map[K:[config]]",
		"--node=a --token=flag --header=F:f": "https://a.example flag map[F:[f] K:[a]]",
		"--node=a --header=k:flag":           "https://a.example a map[K:[flag]]",
		"--node=a --data-dir=~/.clarkcant":   "data-dir (from --data-dir): the token in a data folder goes only",
		"--node=b --data-dir=~/.clarkcant":   "http://localhost:9 identity map[]",
		"--token=flag":                       "token (from --token): it may not be meant for the node a",
		"--header=F:f":                       "header (from --header): it may not be meant for the node a",
		"--data-dir=~/.clarkcant":            "https://config.example config",
	} {
		if got := describe(ResolveInShell(parseFlags(t, strings.Fields(args)...), env)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
	if got := describe(Resolve(parseFlags(t), env)); !strings.HasPrefix(got, "https://config.example") {
		t.Errorf("node use moved an entry to %s", got)
	}
}

func TestARunningBridgeFollowsANewTokenButNotANewAddress(t *testing.T) {
	env := twoNodes(t)
	settings, err := Resolve(parseFlags(t, "--node=a"), env)
	if err != nil {
		t.Fatal(err)
	}
	addNode(t, env, "a", "https://A.example/mcp", false, "--token=renewed")
	if token, err := settings.Token.Get("a"); token != "renewed" {
		t.Errorf("got %q, %v", token, err)
	}
	if got := describe(Resolve(parseFlags(t, "--node=a"), env)); got != "https://a.example renewed map[K:[a]]" {
		t.Errorf("after a new token: %s", got)
	}
	addNode(t, env, "a", "moved.example", true, "--token=moved")
	if token, err := settings.Token.Get("renewed"); err == nil {
		t.Errorf("%q would go to the old address", token)
	}
	if got := describe(Resolve(parseFlags(t, "--node=a"), env)); got != "https://moved.example moved map[]" {
		t.Errorf("after a move: %s", got)
	}
}

func TestANodeStoresItsFlagsAndNothingFromTheShell(t *testing.T) {
	env := setup{
		env:   vars{"HEADER": "V: variable", "HTTP_PROXY": "shell.example", "XDG_STATE_HOME": "elsewhere"},
		files: vars{"t": "file\n", "h": `Q: it's "quoted" \ # ü`, "p": "me:pw@proxy.example"},
	}.environment(t)
	addNode(t, env, "lan", "http://lan.example", false, "--allow-http", "--token-file=~/t", "--header-file=~/h")
	addNode(t, env, "far", "far.example", false, "--token=far", "--proxy-file=~/p")
	if readable, err := private.ReadableByOthers(env.namedFile("lan")); readable || err != nil {
		t.Errorf("others can read the token: %v", err)
	}
	for name, want := range map[string]string{
		"lan": `http://lan.example file map[Q:[it's "quoted" \ # ü]] <nil>`,
		"far": "https://far.example far map[] http://me:pw@proxy.example",
	} {
		settings, err := Resolve(parseFlags(t, "--node", env.NodeArgument(name, env.WithoutShell(nil))), env.WithoutShell(nil))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(describe(settings, nil), " ", settings.ProxyURL); got != want || settings.Node != name {
			t.Errorf("%s: got %s, want %s", settings.Node, got, want)
		}
	}
}

func TestANameMadeFromAnAddress(t *testing.T) {
	env := setup{}.environment(t)
	addNode(t, env, "localhost-9", "localhost:9", false, "--token=a")
	addNode(t, env, "a-example", "elsewhere.example", false, "--token=a")
	for url, want := range map[string]string{
		"localhost:9/mcp": "localhost-9-2", "127.0.0.1:8000": "127-0-0-1-8000", "a.example": "a-example-2", "default": "default-2",
		"[::1]:9": "1-9", "unix:///run/Node.sock": "run-node-sock", "日本": "e6-97-a5-e6-9c-ac", "unix:///日本": "node",
		"a-very-long-name.of-a-server.example/clark": "a-very-long-name-of-a-server",
	} {
		address, err := ParseAddress(url)
		if err != nil {
			t.Fatal(err)
		}
		if got := env.NameFor(address); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
