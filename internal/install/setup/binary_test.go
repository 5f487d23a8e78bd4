//go:build unix

package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (u *user) script(name, body string) string {
	path := filepath.Join(u.home, name)
	u.write(path, "#!/bin/sh\n"+body+"\n")
	u.must(os.Chmod(path, 0o700))
	return path
}

func TestStablePath(t *testing.T) {
	u := newUser(t)
	versioned, link := u.script("Cellar/1.0/clarkcant", ""), filepath.Join(u.home, "clarkcant")
	u.script("upstream/clarkcant", "")
	u.must(os.Symlink(versioned, link))
	for _, tt := range []struct{ executable, invoked, path, want string }{
		{versioned, "clarkcant", u.home + "/upstream:" + u.home, link},
		{versioned, link, "", link},
		{versioned, "clarkcant", u.home + "/upstream", versioned},
		{"/tmp/go-build1/b001/exe/clarkcant", "", "", ""},
		{"/cache/ab/" + strings.Repeat("a", 64) + "-d/clarkcant", "", "", ""},
	} {
		got, _, err := Binary{tt.executable, tt.invoked, tt.path, u.home}.StablePath(t.Context())
		if got != tt.want || (tt.want == "" && !strings.Contains(err.Error(), "go install")) {
			t.Errorf("%+v: got %q, %v", tt, got, err)
		}
	}
}

func TestBinaryBehindAShim(t *testing.T) {
	u := newUser(t)
	versioned := u.script("manager/installs/clarkcant/1.0/bin/clarkcant", "echo version 1.0")
	want := func(path string, noted bool) {
		t.Helper()
		got, note, err := Binary{versioned, versioned, filepath.Dir(versioned), u.home}.StablePath(t.Context())
		if got != path || (note != "") != noted || err != nil {
			t.Errorf("got %q, %q, %v; want %q", got, note, err, path)
		}
	}
	u.script("manager/shims/clarkcant", `exec manager-on-the-shells-path exec clarkcant "$@"`)
	want(versioned, true)
	want(u.script("manager/shims/clarkcant", `exec "$HOME"/manager/installs/clarkcant/*/bin/clarkcant "$@"`), false)
	u.must(os.Symlink("1.0", filepath.Join(u.home, "manager/installs/clarkcant/latest")))
	want(filepath.Join(u.home, "manager/installs/clarkcant/latest/bin/clarkcant"), false)
}
