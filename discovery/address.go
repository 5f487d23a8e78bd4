package discovery

import (
	"encoding/binary"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"clarkcant/internal/wire/problem"
)

// Address is where a node listens.
type Address struct {
	// URL is the base that routes are appended to: no trailing slash and no /mcp.
	URL *url.URL
	// Socket is the path of a Unix socket to dial in place of the URL's host.
	Socket string
	// Local is true for loopback and Unix sockets, which never leave this machine.
	Local bool
}

// String returns the address in a form that ParseAddress reads back.
func (a Address) String() string {
	if a.Socket != "" {
		return "unix://" + a.Socket
	}
	return a.URL.String()
}

// isExposed reports whether requests would cross the network unencrypted.
func (a Address) isExposed() bool { return a.URL.Scheme == "http" && !a.Local }

// ParseAddress reads an address as people paste it. Its errors never quote the
// text, which may hold a password.
func ParseAddress(text string) (Address, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "${") {
		return Address{}, problem.Newf("it holds a ${...} placeholder that nothing expanded").Fixf("Write the address in full")
	}
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme = ""
		rest = text
	}
	scheme = strings.ToLower(scheme)
	if scheme == "unix" {
		return socketAddress(rest)
	}

	u, err := url.Parse("http://" + rest)
	switch {
	case hasScheme && scheme != "http" && scheme != "https":
		return Address{}, problem.Newf("its scheme is not one that a node speaks").Fixf("Start it with http://, https:// or unix://")
	case err != nil || !validHost(u):
		return Address{}, problem.Newf("it is not an address").Fixf("Write it like %s or https://node.example.com", DefaultURL)
	case u.User != nil:
		return Address{}, problem.Newf("it holds a user name or password").Fixf("Remove that, and give credentials as token or header")
	case u.RawQuery != "" || u.Fragment != "":
		return Address{}, problem.Newf("it has a ?query or #fragment").Fixf("Remove that, and give credentials as token or header")
	}

	host := canonicalHost(u.Hostname())
	local := isThisMachine(host)
	if !hasScheme {
		scheme = "https"
		if local {
			scheme = "http"
		}
	}
	port := u.Port()
	if port == usualPorts[scheme] {
		port = ""
	}
	u.Scheme = scheme
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	u.ForceQuery = false
	withoutMCP := strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/mcp")
	u.RawPath = strings.TrimRight(withoutMCP, "/")
	u.Path, err = url.PathUnescape(u.RawPath)
	return Address{URL: u, Local: local}, err
}

var usualPorts = map[string]string{"http": "80", "https": "443"}

func isThisMachine(host string) bool {
	ip, _ := netip.ParseAddr(host)
	isPlainLoopback := ip.IsLoopback() && !ip.Is4In6() && ip.Zone() == ""
	return host == "localhost" || isPlainLoopback
}

// CleanAddress returns the one spelling of a pasted address, or "" if it is none.
func CleanAddress(text string) string {
	address, err := ParseAddress(unwrap(text))
	if err != nil {
		return ""
	}
	return address.String()
}

func sameAddress(text string, address Address) bool { return CleanAddress(text) == address.String() }

func socketAddress(path string) (Address, error) {
	// On Windows, both unix://C:/node.sock and unix:///C:/node.sock name a drive.
	if onDrive := strings.TrimPrefix(path, "/"); len(filepath.VolumeName(onDrive)) == len("C:") {
		path = filepath.FromSlash(onDrive)
	}
	if !strings.HasPrefix(path, "/") && !filepath.IsAbs(path) {
		return Address{}, problem.Newf("a socket needs its full path").Fixf("Write unix:///path/to/socket")
	}
	return Address{URL: &url.URL{Scheme: "http", Host: "localhost"}, Socket: path, Local: true}, nil
}

func validHost(u *url.URL) bool {
	host := u.Hostname()
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	if isPort := err == nil && port > 0; u.Port() != "" && !isPort {
		return false
	}
	if strings.HasPrefix(u.Host, "[") {
		ip, err := netip.ParseAddr(host)
		return err == nil && ip.Is6()
	}
	// A bare port would otherwise pass for an IPv4 address, and "http:/x" for a host.
	if _, err := strconv.ParseUint(host, 10, 16); err == nil || strings.HasSuffix(u.Host, ":") {
		return false
	}
	return host != "" && !strings.ContainsAny(host, `:<>"'%[]`)
}

// canonicalHost also expands the short IPv4 forms that browsers and the
// upstream CLI accept, such as 127.1.
func canonicalHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.String()
	}
	host = strings.ToLower(host)
	parts := strings.Split(strings.TrimSuffix(host, "."), ".")
	if len(parts) > 4 {
		return host
	}
	var number uint32
	for i, part := range parts {
		bitsLeft := 32 - 8*i
		bits := 8
		if i == len(parts)-1 { // the last part fills the rest
			bits = bitsLeft
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return host
		}
		number |= uint32(n) << (bitsLeft - bits)
	}
	return net.IP(binary.BigEndian.AppendUint32(nil, number)).String()
}
