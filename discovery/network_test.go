package discovery

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"clarkcant/internal/dev/harness"
)

func TestProxy(t *testing.T) {
	remote := []string{"--url=b.example"}
	for _, c := range []struct {
		setup
		want string
	}{
		{setup{args: remote}, "<nil>"},
		{setup{args: remote, env: vars{"https_proxy": "p:1", "HTTP_PROXY": "q"}}, "http://p:1"},
		{setup{args: []string{"--url=http://b.example", "--allow-http"}, env: vars{"HTTPS_PROXY": "p", "HTTP_PROXY": "socks5://q"}}, "socks5://q"},
		{setup{args: remote, env: vars{"HTTPS_PROXY": "p", "no_proxy": "x, .example"}}, "<nil>"},
		{setup{env: vars{"HTTP_PROXY": "p", "PROXY": "q"}}, "<nil>"},
		{setup{args: remote, env: vars{"HTTPS_PROXY": "p"}, config: "proxy = 'None'"}, "<nil>"},
		{setup{args: append(remote, "--proxy-file=~/p"), env: vars{"PROXY": "q", "NO_PROXY": "*"}, files: vars{"p": utf16("https://me:pw@p\r\n")}}, "https://me:pw@p"},
	} {
		if settings, _, err := c.resolve(t); err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if got := fmt.Sprint(settings.ProxyURL); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTrustComesFromTheEnvironmentThatIsGiven(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	folder := t.TempDir()
	file := filepath.Join(folder, "authority.pem")
	harness.WriteFile(t, file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("SSL_CERT_FILE", file)
	t.Setenv("HTTPS_PROXY", "process.example")

	for _, c := range []struct {
		setup
		trusted bool
	}{
		{setup{}, false},
		{setup{env: vars{"SSL_CERT_FILE": file}}, true},
		{setup{env: vars{"SSL_CERT_FILE": file + ".gone"}}, false},
		{setup{env: vars{"SSL_CERT_DIR": t.TempDir() + string(filepath.ListSeparator) + folder}}, true},
		{setup{args: []string{"--ssl-cert-file", file}}, true},
		{setup{args: []string{"--ca-file", file}}, true},
		{setup{}, false},
	} {
		c.args = append(c.args, "--url=b.example")
		settings, _, err := c.resolve(t)
		if err != nil {
			t.Fatal(err)
		}
		_, err = server.Certificate().Verify(x509.VerifyOptions{Roots: settings.TLS.RootCAs})
		if (err == nil) != c.trusted || settings.ProxyURL != nil {
			t.Errorf("%+v: got %v, through %v", c, err, settings.ProxyURL)
		}
	}
}
