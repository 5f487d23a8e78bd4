package discovery

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"clarkcant/internal/dev/harness"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
)

// setup is a scratch home. In all its text, HOME stands for that folder.
type setup struct {
	args   []string
	env    map[string]string
	config string
	files  map[string]string
}

func (s setup) resolve(t *testing.T) (*Settings, string, error) {
	env := s.environment(t)
	settings, err := Resolve(parseFlags(t, s.args...), env)
	return settings, env.Home, err
}

// getenv finds our own variables without their CLARKCANT_.
func getenv(variables vars) func(string) string {
	return func(name string) string {
		if strings.HasPrefix(name, "CLARKCANT_SSL_") {
			return ""
		}
		return variables[strings.TrimPrefix(name, "CLARKCANT_")]
	}
}

func (s setup) environment(t *testing.T) Environment {
	home := t.TempDir()
	env := Environment{Home: home, ConfigHome: filepath.Join(home, ".config"), StateHome: filepath.Join(home, "state"), Getenv: getenv(s.env)}
	harness.WriteFile(t, filepath.Join(home, ".clarkcant", "identity.json"), `{"localToken":"identity"}`)
	harness.WriteFile(t, env.ConfigFile(), s.config)
	for name, text := range s.files {
		harness.WriteFile(t, filepath.Join(home, name), text)
	}
	return env
}

func parseFlags(t *testing.T, args ...string) *pflag.FlagSet {
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	AddFlags(flags)
	AddBridgeFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return flags
}

func utf16(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

type vars = map[string]string

func TestAddressAndToken(t *testing.T) {
	const remote = "url = 'node.example'\ntoken = 'config'\nheader = ['X-Key: k']\n"
	for name, c := range map[string]struct {
		setup
		want string // the address, the token or "none", and the headers
	}{
		"defaults":                      {setup{}, "http://127.0.0.1:8765 identity map[]"},
		"config":                        {setup{config: remote}, "https://node.example config map[X-Key:[k]]"},
		"config as Windows saves it":    {setup{config: utf16(strings.ReplaceAll(remote, "\n", "\r\n"))}, "https://node.example config map[X-Key:[k]]"},
		"variables beat the config":     {setup{config: remote, env: vars{"URL": "b.example", "TOKEN": "env"}}, "https://b.example env map[]"},
		"flags beat variables":          {setup{env: vars{"URL": "b.example", "TOKEN": "env"}, args: []string{"--url=c.example", "--token=flag"}}, "https://c.example flag map[]"},
		"variables stay with their url": {setup{config: remote, env: vars{"URL": "b.example", "TOKEN": "env", "HEADER": "A: b"}, args: []string{"--url=node.example"}}, "https://node.example config map[X-Key:[k]]"},
		"or go with a flag for it":      {setup{env: vars{"URL": "b.example", "TOKEN": "env"}, args: []string{"--url=https://b.example/mcp"}}, "https://b.example env map[]"},
		"a higher token-file wins":      {setup{env: vars{"TOKEN": "env"}, args: []string{"--token-file=~/t"}, files: vars{"t": "\uFEFFBearer file\r\n"}}, "http://127.0.0.1:8765 file map[]"},
		"token beats an equal file":     {setup{env: vars{"TOKEN": "env", "TOKEN_FILE": "~/t"}, files: vars{"t": "file"}}, "http://127.0.0.1:8765 env map[]"},
		"a path in the config":          {setup{config: "token_file = 't'", files: vars{".config/clarkcant/t": utf16("file\r\n")}}, "http://127.0.0.1:8765 file map[]"},
		"pasted values":                 {setup{env: vars{"URL": ` "LOCALHOST:9/pre/mcp/" `, "TOKEN": " Authorization: bearer  env\n"}}, "http://localhost:9/pre env map[]"},
		"empty and unexpanded values":   {setup{env: vars{"URL": " ", "TOKEN": "Bearer ${env:T}", "DATA_DIR": "${user_config.dir}"}, args: []string{"--token="}}, "http://127.0.0.1:8765 identity map[]"},
		"data-dir":                      {setup{env: vars{"DATA_DIR": "~/d/identity.json"}, files: vars{"d/identity.json": "\uFEFF{\r\n\"localToken\": \"other\"}"}}, "http://127.0.0.1:8765 other map[]"},
		"identity goes to a socket":     {setup{env: vars{"URL": "unix:///run/node.sock"}}, "unix:///run/node.sock identity map[]"},
		"identity stays at home":        {setup{env: vars{"URL": "https://127.0.0.1.evil.example"}}, "https://127.0.0.1.evil.example none map[]"},
		"config's stays with its url":   {setup{config: remote, env: vars{"URL": "b.example"}}, "https://b.example none map[]"},
		"also from loopback":            {setup{config: remote, env: vars{"URL": "127.0.0.1:9"}}, "http://127.0.0.1:9 identity map[]"},
		"config without a url":          {setup{config: "token-file = '~/t'", files: vars{"t": "file"}, env: vars{"URL": "b.example"}}, "https://b.example none map[]"},
		"its url, spelt another way":    {setup{config: remote, env: vars{"URL": "HTTPS://Node.example:443/mcp"}}, "https://node.example config map[X-Key:[k]]"},
		"allowed http":                  {setup{env: vars{"URL": "http://b.example", "TOKEN": "env", "ALLOW_HTTP": "Yes"}}, "http://b.example env map[]"},
		"a missing token is no mistake": {setup{env: vars{"TOKEN_FILE": "~/missing"}}, "http://127.0.0.1:8765 none map[]"},
		"headers": {setup{args: []string{"--header-file=~/h", "--header=a: 1, 2", "--header=x-clarkcant-surface: composer", "--header=C: ${C}"}, files: vars{"h": "A: 0\r\n# note\rB: x:y\r\n"}},
			"http://127.0.0.1:8765 identity map[A:[1, 2] B:[x:y]]"},
	} {
		settings, _, err := c.resolve(t)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		token, err := settings.Token.Get("")
		if err != nil {
			token = "none"
		}
		if got := fmt.Sprint(settings.Address, " ", token, " ", settings.Header); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	for want, s := range map[string]setup{
		"url (from CLARKCANT_URL): plain http to b.example":         {env: vars{"URL": "http://b.example"}},
		"proxy (from HTTPS_PROXY): it is not a proxy's":             {env: vars{"URL": "b.example", "HTTPS_PROXY": "http://me:SECRET#@p"}},
		"node (from --node): there is no node named vps":            {args: []string{"--node=VPS"}},
		"node (from --node): it is not a node's name":               {args: []string{"--node=../SECRET"}},
		"config.toml): a node cannot be picked in this file":        {config: "node = 'vps'"},
		"allow-tool (from --allow-tool): it names no tool":          {args: []string{"--allow-tool=,"}},
		"allow-tool (from --allow-tool): it has no tool in common":  {config: "allow-tool = 'a'", args: []string{"--allow-tool=b"}},
		"url (from --url): it is empty":                             {args: []string{"--url="}},
		"url (from --url): it holds a user name":                    {args: []string{"--url=https://me:SECRET@b.example"}},
		"url (from --url): it has a ?query":                         {args: []string{"--url=b.example/?token=SECRET"}},
		"token (from --token): it has a space":                      {args: []string{"--token=SECRET\r\nX: y"}},
		"token (from --token): it is still a <placeholder>":         {args: []string{"--token=Bearer <token>"}},
		"data-dir (from CLARKCANT_DATA_DIR): the path holds a ${":   {env: vars{"DATA_DIR": "${HOME}/data"}},
		"allow-http (from CLARKCANT_ALLOW_HTTP): it is neither":     {env: vars{"ALLOW_HTTP": "maybe"}},
		"header (from --header): entry 2 is not a header":           {args: []string{"--header=A: b", "--header=SECRET"}},
		"header (from --header): entry 1 is not a header":           {args: []string{"--header=A: SECRET\r\nB: c"}},
		"header (from --header): Authorization carries":             {args: []string{"--header=authorization: SECRET"}},
		"ca-file (from --ca-file): HOME/ca holds no certificate":    {args: []string{"--ca-file=~/ca"}, files: vars{"ca": "SECRET"}},
		"ca-file (from --ca-file): open HOME/ca":                    {args: []string{"--ca-file=~/ca"}},
		"cert-file (from --cert-file): a client certificate needs":  {args: []string{"--cert-file=c"}},
		"config.toml): line 2 is not valid TOML":                    {config: "\ntoken = 1SECRET"},
		"tokn (from HOME/.config/clarkcant/config.toml): there is":  {config: "tokn = 'SECRET'"},
		"config.toml): it is over the limit":                        {config: strings.Repeat("#\n", 40_000)},
		"config.toml): its value is not text":                       {config: "token = 0x10"},
		`answer-within (from --answer-within): "soon" is not a`:     {args: []string{"--answer-within=soon"}},
		"answer-within (from --answer-within): it needs assist":     {args: []string{"--answer-within=45s", "--assist=off"}},
		`assist (from CLARKCANT_ASSIST): "sometimes" is not a mode`: {env: vars{"ASSIST": "sometimes"}},
	} {
		_, home, err := s.resolve(t)
		got := filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(err), home, "HOME"))
		if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(got, want) || strings.Contains(got, "SECRET") || strings.Count(got, "\n") != 1 {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestABrokenLinkIsNotAMissingConfigFile(t *testing.T) {
	for _, link := range []string{"clarkcant/config.toml", "clarkcant"} {
		env := setup{}.environment(t)
		path := filepath.Join(env.ConfigHome, link)
		if err := errors.Join(os.RemoveAll(path), os.Symlink("dotfiles", path)); err != nil {
			t.Skip(err)
		}
		if _, err := os.Lstat(path); err != nil {
			t.Skip("this system makes no links")
		}
		_, err := Resolve(parseFlags(t), env)
		if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(err.Error(), "is a link to dotfiles, which does not exist") {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

func TestTheGuidedSetupsToken(t *testing.T) {
	const guided = "clarkcant/.data/identity.json"
	for want, s := range map[string]setup{
		"http://127.0.0.1:8765 guided": {},
		"http://localhost:9 identity":  {args: []string{"--url=localhost:9"}, files: vars{".clarkcant/identity.json": `{"localToken":"identity"}`}},
		"http://localhost:10 none":     {args: []string{"--url=localhost:10", "--data-dir=~/.clarkcant"}},
		"http://localhost:11 own":      {args: []string{"--url=localhost:11", "--token=own"}},
		"https://b.example none":       {args: []string{"--url=b.example"}},
	} {
		env := s.environment(t)
		if s.files == nil {
			os.RemoveAll(filepath.Join(env.Home, ".clarkcant"))
		}
		// A bridge may start before the node's first boot.
		early, err := Resolve(parseFlags(t, s.args...), env)
		harness.WriteFile(t, filepath.Join(env.Home, guided), `{"localToken":"guided"}`)
		for _, got := range []string{describe(early, err), describe(Resolve(parseFlags(t, s.args...), env))} {
			if got != want+" map[]" {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestABareNumberIsSeconds(t *testing.T) {
	for _, s := range []setup{{args: []string{"--answer-within=30"}}, {config: "answer-within = 30"}, {env: vars{"ANSWER_WITHIN": "0.5 min"}}} {
		if settings, _, err := s.resolve(t); err != nil || settings.AnswerWithin != 30*time.Second {
			t.Errorf("%+v: got %+v, %v", s, settings, err)
		}
	}
}

func TestTokenFileIsReadAgain(t *testing.T) {
	folder := t.TempDir()
	token := IdentityToken(folder)
	for _, step := range []struct{ file, refused, want string }{
		{`{"localTo`, "", ""}, {`{"localToken":"one"}`, "", "one"}, {`{"localToken":"two"}`, "", "one"},
		{`{"localToken":"two"}`, "one", "two"}, {`{"localToken":"three"}`, "one", "two"},
	} {
		harness.WriteFile(t, token.File, step.file)
		if got, err := token.Get(step.refused); got != step.want || (err != nil) != (got == "") {
			t.Errorf("%+v: got %q and %v", step, got, err)
		}
	}
}

// addresses maps what people paste to what it means; "local" marks this machine, and "" a refusal.
var addresses = map[string]string{
	"localhost": "local http://localhost", "127.9.9.9:1/": "local http://127.9.9.9:1", "[0:0:0:0:0:0:0:1]:1": "local http://[::1]:1",
	"127.1:1": "local http://127.0.0.1:1", "http://2130706433": "local http://127.0.0.1", "0x7f.1": "local http://127.0.0.1", "127.0.0.1.": "local http://127.0.0.1",
	"localhost.": "https://localhost.", "a.localhost": "https://a.localhost", "0.0.0.0": "https://0.0.0.0", "[::ffff:127.0.0.1]": "https://[::ffff:127.0.0.1]",
	"h.example/a b/mcp": "https://h.example/a%20b", "h.example/a%2Fb/": "https://h.example/a%2Fb", "h.example/xmcp": "https://h.example/xmcp",
	"127.0.0.1@other.example": "", "8765": "", ":8765": "", "ws://h": "", "http:/h": "", "h:99999": "", "unix://relative": "", "http://${HOST}:1": "", "a b": "",
}

func TestParseAddress(t *testing.T) {
	for text, want := range addresses {
		got := ""
		if address, err := ParseAddress(text); err == nil && address.Local {
			got = "local " + address.String()
		} else if err == nil {
			got = address.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestSocketOnADrive(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("only Windows has drives")
	}
	for _, text := range []string{`unix://C:\run\node.sock`, "unix://C:/run/node.sock", "unix:///C:/run/node.sock"} {
		if address, err := ParseAddress(text); address.Socket != `C:\run\node.sock` {
			t.Errorf("%s: got %q, %v", text, address.Socket, err)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := ParseAddress(text)
		if err != nil {
			return
		}
		host := address.URL.Hostname()
		if address.Local && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			t.Fatalf("%q counts as this machine", host)
		}
		if strings.ContainsAny(address.URL.Host+address.URL.EscapedPath(), " \r\n?#") {
			t.Fatalf("%q would break the request", address)
		}
		if again, err := ParseAddress(address.String()); err != nil || again.String() != address.String() || again.Local != address.Local {
			t.Fatalf("%q reads back as %+v, %v", address, again.URL, err)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add("url = 'node.example'\ntoken = 'a'\nheader = ['A: b']\nverbose = true", "Bearer x", "A: b\nC: d")
	f.Fuzz(func(t *testing.T, config, token, header string) {
		// Paths are pinned, so that no input names a file outside the scratch home.
		pinned := []string{"--data-dir=~/.clarkcant", "--token-file=~/t", "--header-file=~/h"}
		if strings.Contains(strings.ToLower(config), "file") || strings.Contains(config, `\`) {
			return
		}
		settings, _, err := setup{config: config, args: pinned, env: vars{"HEADER": header}, files: vars{"t": token, "h": header}}.resolve(t)
		if err != nil {
			if _, typed := errors.AsType[*Error](err); !typed {
				t.Fatalf("%v names no setting", err)
			}
			return
		}
		sent, _ := settings.Token.Get("")
		for name, values := range settings.Header {
			sent += name + strings.Join(values, "")
		}
		if strings.ContainsAny(sent, "\r\n\x00") {
			t.Fatalf("%q would break the request", sent)
		}
	})
}
