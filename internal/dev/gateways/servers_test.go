//go:build gateways && unix

package gateways

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"clarkcant/internal/sandbox"
)

// gateway is one kind of reverse proxy. Its config has placeholders in capitals.
type gateway struct {
	name, config string
	// start and reload are command lines. With no reload, SIGHUP does it.
	start, reload string
	// logged matches the access log's line for a compressed answer over the intended protocol.
	logged string
}

const nginxConfig = `
user USER;
daemon off;
pid DIR/pid;
events {}
http {
	client_body_temp_path DIR/body;
	proxy_temp_path DIR/proxy;
	fastcgi_temp_path DIR/fastcgi;
	uwsgi_temp_path DIR/uwsgi;
	scgi_temp_path DIR/scgi;
	log_format brief '$server_protocol $status $sent_http_content_encoding';
	access_log DIR/access.log brief;
	limit_req_zone $server_name zone=calls:1m rate=2r/s;
	server {
		listen 127.0.0.1:PORT ssl http2;
		server_name node;
		ssl_certificate DIR/cert.pem;
		ssl_certificate_key DIR/key.pem;
		gzip on;
		gzip_types application/json;
		location = /generation { return 200 "GENERATION"; }
		location / { proxy_pass http://NODE; }
		EXTRA
	}
}`

const caddyConfig = `{
	admin 127.0.0.1:ADMIN
	auto_https off
	ocsp_stapling off
	servers {
		protocols h1 h2
	}
}
https://127.0.0.1:PORT {
	bind 127.0.0.1
	tls DIR/cert.pem DIR/key.pem
	log {
		output file DIR/access.log
	}
	encode zstd gzip
	respond /generation "GENERATION"
	reverse_proxy NODE
	EXTRA
}`

var (
	caddy = gateway{name: "Caddy", config: caddyConfig, logged: `"proto":"HTTP/2.0".*"Content-Encoding":\["gzip"\]`,
		start: "caddy run --adapter caddyfile --config DIR/config", reload: "caddy reload --adapter caddyfile --config DIR/config"}
	nginx = gateway{name: "nginx", config: nginxConfig, logged: `HTTP/2.0 200 gzip`, start: "nginx -e stderr -p DIR -c DIR/config"}
	// nginxHTTP1 is nginx as it comes, without HTTP/2.
	nginxHTTP1 = gateway{name: "nginx HTTP1", config: strings.Replace(nginxConfig, " http2", "", 1), logged: `HTTP/1.1 200 gzip`, start: nginx.start}
)

// site is a practice node behind a running gateway.
type site struct {
	*testing.T
	gateway
	node     *sandbox.Node
	server   *sandbox.Server
	dir, url string
	process  *os.Process
	probe    *http.Client

	// places are the placeholders and their values, but for GENERATION, which counts the reloads.
	places     []string
	generation int
}

// behind runs test in parallel behind each of the gateways, with extra in its config.
func behind(t *testing.T, extra string, test func(*site), gateways ...gateway) {
	t.Parallel()
	for _, g := range gateways {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			test(newSite(t, g, extra))
		})
	}
}

func newSite(t *testing.T, g gateway, extra string) *site {
	s := &site{T: t, gateway: g, node: sandbox.New(sandbox.Options{}), dir: t.TempDir()}
	s.server = must(sandbox.Serve(s.node, 0))(t)
	t.Cleanup(s.server.Close)
	s.writeCertificate()
	port := freePort(t)
	s.url = "https://127.0.0.1:" + port
	s.places = []string{"DIR", s.dir, "PORT", port, "ADMIN", freePort(t), "USER", must(user.Current())(t).Username,
		"NODE", strings.TrimPrefix(s.server.URL, "http://"), "EXTRA", extra}

	s.write("config", s.fill(s.config))
	command := s.gatewayCommand(s.start)
	log := must(os.Create(filepath.Join(s.dir, "gateway.log")))(t)
	command.Stderr, command.SysProcAttr = log, &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatalf("these tests need %s installed: %v", g.name, err)
	}
	s.process = command.Process
	t.Cleanup(func() {
		_ = syscall.Kill(-s.process.Pid, syscall.SIGKILL) // with its workers
		_ = command.Wait()
		if log.Close(); t.Failed() {
			t.Logf("the gateway said:\n%.3000s", s.read("gateway.log"))
		}
	})
	s.awaitGeneration()
	return s
}

// writeCertificate borrows httptest's, which is for 127.0.0.1 and signs itself.
func (s *site) writeCertificate() {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key := must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))(s.T)
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	s.probe = lender.Client()
	s.probe.Transport.(*http.Transport).DisableKeepAlives = true
}

func (s *site) fill(text string) string {
	return strings.NewReplacer(append([]string{"GENERATION", strconv.Itoa(s.generation)}, s.places...)...).Replace(text)
}

func (s *site) gatewayCommand(line string) *exec.Cmd {
	words := strings.Fields(line)
	for i := range words {
		words[i] = s.fill(words[i])
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		words[0] = "/usr/sbin/" + words[0]
	}
	command := exec.Command(words[0], words[1:]...)
	command.Env = s.scratchHome()
	return command
}

func (s *site) scratchHome() []string {
	return []string{"HOME=" + s.dir, "XDG_CONFIG_HOME=" + s.dir + "/.config", "XDG_DATA_HOME=" + s.dir + "/.data", "XDG_STATE_HOME=" + s.dir + "/.state"}
}

// reloadGateway returns once the gateway serves a changed config.
func (s *site) reloadGateway() {
	s.generation++
	s.write("config", s.fill(s.config))
	if s.reload == "" {
		_ = s.process.Signal(syscall.SIGHUP)
	} else if output, err := s.gatewayCommand(s.reload).CombinedOutput(); err != nil {
		s.Fatalf("reloading: %v\n%s", err, output)
	}
	s.awaitGeneration()
}

func (s *site) awaitGeneration() {
	s.await("the gateway to serve its config", func() bool {
		response, err := s.probe.Get(s.url + "/generation")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		var served int
		_, err = fmt.Fscan(response.Body, &served)
		return err == nil && served == s.generation
	})
}

func (s *site) await(what string, done func() bool) {
	s.Helper()
	for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			s.Fatal("gave up waiting for " + what)
		}
	}
}

func (s *site) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

// nextPort counts through ports below those that the system hands out, so that
// no other test's connection takes one before the gateway listens on it.
var nextPort atomic.Int32

func freePort(t *testing.T) string {
	for range 1000 {
		port := strconv.Itoa(20000 + (os.Getpid()*100+int(nextPort.Add(1)))%10000)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
