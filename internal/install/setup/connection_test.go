package setup

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/wire/rpc"
)

func TestATokenFromConfigFileIsCopiedByValue(t *testing.T) {
	for _, args := range [][]string{nil, {"--token-file", "~/token"}} {
		u := newUser(t)
		config, token := u.setup().Env.ConfigFile(), filepath.Join(u.home, "token")
		u.write(config, "url = 'a.example'\ntoken-file = '~/token'")
		u.write(token, "of-a")
		u.install(u.target("cursor"), append(args, "--header", "X-Key: k")...)
		u.write(config, "url = 'b.example'\ntoken-file = '~/token'")
		u.write(token, "of-b")
		u.wantGets("cursor", "https://a.example of-a [k]")
	}
}

// The third release left the token's file in such an entry.
func TestAnOlderEntryGetsNoTokenThatConfigFileHasForAnotherNode(t *testing.T) {
	u := newUser(t)
	config, token := u.setup().Env.ConfigFile(), filepath.Join(u.home, "token")
	u.write(filepath.Join(u.setup().Env.NodesFolder(), "a.toml"), "url = 'https://a.example'\nheader = ['X-Key: k']")
	u.write(u.target("cursor").Path, u.expandHome(`{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--node", "a", "--token-file", "HOME/token"]}}}`))
	u.write(config, "url = 'a.example'\ntoken-file = '~/token'")
	u.write(token, "of-a")
	u.wantGets("cursor", "https://a.example of-a [k]")

	u.write(config, "url = 'b.example'\ntoken-file = '~/token'")
	u.write(token, "of-b")
	u.wantGets("cursor", "https://a.example  [k]")
	u.refused(u.target("cursor"), "goes only to the url in")
}

func TestAnEntryKeepsFollowingItsOwnFiles(t *testing.T) {
	u := newUser(t)
	write := func(version string) {
		u.write(filepath.Join(u.home, "token"), version)
		u.write(filepath.Join(u.home, "headers"), "X-Key: "+version)
		u.write(filepath.Join(u.home, "proxy"), version+".example")
	}
	write("first")
	args := []string{"--url", "a.example", "--token-file", "~/token", "--header-file", "~/headers", "--header", "X-Team: t", "--proxy-file", "~/proxy"}
	u.install(u.target("cursor"), args...)
	write("second")
	u.wantGets("cursor", "https://a.example second [second]")
	if got := u.settingsOf("cursor"); got.ProxyURL.Host != "second.example" || got.Header.Get("X-Team") != "t" {
		t.Errorf("it gets %v and %v", got.ProxyURL, got.Header)
	}
	u.wantArgs(u.install(u.target("zed"), args...), "mcp --node a-example")
}

func TestInstallMendsAnEntryWithATokenThatAnotherGot(t *testing.T) {
	forEachRelease(t, func(u *user, _ string) {
		u.node = nodeAccepting("renewed")
		u.install(u.target("kiro"), "--url", "127.0.0.1:9100", "--token", "renewed")
		u.install(u.target("zed"))
		u.install(u.target("windsurf"))
		u.wantGets("zed", "http://127.0.0.1:9100 renewed []")
		u.wantGets("windsurf", "http://127.0.0.1:9100 renewed [own-header]")
		u.want(filepath.Join(u.home, "my.token"), "other-token\n")
	})
}

func TestAnAddressAndATokenAreEnoughBehindAKnownGateway(t *testing.T) {
	u := newUser(t)
	behindGateway := func(token string) Probe {
		return func(settings *discovery.Settings) error {
			if settings.Header.Get("X-Key") != "k" {
				return &rpc.Fault{Code: rpc.Refused, Gateway: true, Cause: "the gateway said no"}
			}
			return nodeAccepting(token)(settings)
		}
	}
	u.node = behindGateway("first")
	u.install(u.target("cursor"), "--url", "a.example", "--token", "first", "--header", "X-Key: k")
	u.wantArgs(u.install(u.target("codex"), "--url", "a.example"), "mcp --node a-example")

	u.node = behindGateway("second")
	u.refused(u.target("zed"), "refused the token", "--url", "a.example", "--token", "typo")
	u.wantArgs(u.install(u.target("zed"), "--url", "a.example", "--token", "second"), "mcp --node a-example")
	u.wantGets("cursor", "https://a.example second [k]")
}

func TestThisMachinesTokenIsNotTriedOnAStoredTunnel(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.home, ".clarkcant", "identity.json"), `{"localToken": "of-this-machine"}`)
	u.addNode("tunnel", "localhost:9", "far")
	u.node = func(settings *discovery.Settings) error {
		if settings.Token.Value() != "far" {
			t.Errorf("%s was sent", settings.Token.Value())
		}
		return nil
	}
	u.wantArgs(u.install(u.target("cursor"), "--url", "localhost:9"), "mcp --node tunnel")
}

// writeCertificate writes a client certificate and its key into one file, and returns the flags that name it.
func (u *user) writeCertificate(name string) []string {
	u.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	u.must(err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	u.must(err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	u.must(err)
	path := filepath.Join(u.home, name)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	u.must(os.WriteFile(path, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})...), 0o600))
	return []string{"--cert-file", path, "--key-file", path}
}

func TestAClientCertificateIsNotLostToAnUnseenOne(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target, "--url", "a.example", "--token", "one")
	u.node = nodeOff
	u.install(target, u.writeCertificate("first.pem")...)
	u.refused(target, "replaced only by settings that it accepts", u.writeCertificate("second.pem")...)
	if got := u.settingsOf("cursor").Get(discovery.KeyCertFile).Value(); filepath.Base(got) != "first.pem" {
		t.Errorf("its certificate is %s", got)
	}

	u.node = nodeAccepting("one")
	u.install(target, u.writeCertificate("second.pem")...)
	if got := u.settingsOf("cursor").Get(discovery.KeyCertFile).Value(); filepath.Base(got) != "second.pem" {
		t.Errorf("once accepted, its certificate is %s", got)
	}
}

func TestAnEntryWhoseSecretFilesWereDeletedCanBeSetUpAgain(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--url", "a.example", "--header-file", "~/gone", "--read-only"]}}}`)
	u.refused(target, "header-file")
	u.wantArgs(u.install(target, "--url", "a.example", "--token", "one", "--header", "X-Key: k"), "mcp --node a-example --read-only")
	u.wantGets("cursor", "https://a.example one [k]")
}

func TestADamagedNodeIsNamedWhenNothingWorks(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.setup().Env.NodesFolder(), "vps.toml"), "url = a.example")
	u.refused(u.target("cursor"), "there is no token", "--url", "a.example")
	u.wantNote("the node vps was not tried")
}
