package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/dev/harness"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/wire/rpc"
)

const testCommand = "/opt/bin/clarkcant"

// user is somebody with an empty home. Nothing here opens a connection.
type user struct {
	*testing.T
	home, os  string
	variables map[string]string
	notes     []string
	// questions are those that were asked, and agrees is the answer to each.
	questions []string
	agrees    bool
	// node answers each probe. At first it accepts any token.
	node Probe
}

func newUser(t *testing.T) *user {
	return &user{T: t, home: t.TempDir(), os: "linux", variables: map[string]string{}, node: nodeAcceptingAnyToken}
}

func nodeAcceptingAnyToken(settings *discovery.Settings) error {
	if settings.Token.Value() == "" && !settings.Token.FromIdentity() {
		return &rpc.Fault{Code: rpc.BadToken, Cause: "no token"}
	}
	return nil
}

func nodeOff(*discovery.Settings) error { return &rpc.Fault{Code: rpc.NotSent, Cause: "it is off"} }

func nodeAccepting(token string) Probe {
	return func(settings *discovery.Settings) error {
		if settings.Token.Value() != token {
			return &rpc.Fault{Code: rpc.BadToken, Cause: "refused the token from " + settings.Token.Origin}
		}
		return nil
	}
}

func (u *user) setup(args ...string) *Setup {
	u.Helper()
	getenv := func(name string) string { return u.variables[name] }
	env := discovery.Environment{Getenv: getenv, Home: u.home, ConfigHome: cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(u.home, ".config")), StateHome: filepath.Join(u.home, "state")}
	flags := newFlags()
	u.must(flags.Parse(args))
	shell, err := discovery.Resolve(flags, env)
	u.must(err)
	return &Setup{
		Env: env, Machine: clients.Machine{OS: u.os, Home: u.home, Getenv: getenv}, Dir: filepath.Join(u.home, "work"),
		Command: testCommand, Shell: shell, Probe: u.node,
		Agree: func(question string) bool { u.questions = append(u.questions, question); return u.agrees },
		Check: func(*discovery.Settings) error { return nil },
		Note:  func(format string, args ...any) { u.notes = append(u.notes, fmt.Sprintf(format, args...)) },
	}
}

func (u *user) target(name string) Target {
	client, _ := clients.Find(name)
	return UserTargets(client, u.setup().Machine)[0]
}

// installAll does every task for the target, and returns the last change or the first error.
func (s *Setup) installAll(t Target) (change *Change, err error) {
	for _, task := range s.Tasks(t) {
		if change, err = s.Install(task); err != nil {
			return nil, err
		}
	}
	return change, nil
}

func (u *user) install(t Target, args ...string) *Change {
	u.Helper()
	change, err := u.setup(args...).installAll(t)
	u.must(err)
	return change
}

// refused wants install to fail with an error that holds part.
func (u *user) refused(t Target, part string, args ...string) {
	u.Helper()
	if _, err := u.setup(args...).installAll(t); err == nil || !strings.Contains(err.Error(), part) {
		u.Errorf("install %q: got %v, want %q", args, err, part)
	}
}

// wantArgs compares with HOME in place of the home, and without the limit that fits the client's time-out.
func (u *user) wantArgs(change *Change, want string) {
	u.Helper()
	got := strings.Join(commandLine(change.Entry.flags), " ")
	got = strings.NewReplacer(" --answer-within 3570s", "", " --answer-within 570s", "").Replace(got)
	if got = filepath.ToSlash(strings.ReplaceAll(got, u.home, "HOME")); got != want {
		u.Errorf("args are %q, want %q", got, want)
	}
}

// wantGets compares the address, token and X-Key header that the client's entry would start the bridge with.
func (u *user) wantGets(client, want string) {
	u.Helper()
	s := u.settingsOf(client)
	if got := fmt.Sprint(s.Address, " ", s.Token.Value(), " ", s.Header["X-Key"]); got != want {
		u.Errorf("%s gets %q, want %q", client, got, want)
	}
}

func (u *user) settingsOf(client string) *discovery.Settings {
	u.Helper()
	settings, err := u.entry(u.target(client)).Settings(u.setup().Env)
	u.must(err)
	return settings
}

func (u *user) wantNote(part string) {
	u.Helper()
	if !strings.Contains(strings.Join(u.notes, "\n"), part) {
		u.Errorf("no note says %q: %q", part, u.notes)
	}
}

func (u *user) uninstall(t Target) *Change {
	u.Helper()
	change, err := u.setup().Uninstall(t, Selection{})
	u.must(err)
	return change
}

// entry returns the target's first entry, or nil.
func (u *user) entry(t Target) *Entry {
	u.Helper()
	contents, err := t.Read()
	u.must(err)
	return append(contents.Entries, nil)[0]
}

func (u *user) write(path, text string) {
	u.Helper()
	harness.WriteFile(u.T, path, text)
}

func (u *user) read(path string) string {
	u.Helper()
	data, err := os.ReadFile(path)
	u.must(err)
	return string(data)
}

func (u *user) want(path, text string) {
	u.Helper()
	if got := u.read(path); got != text {
		u.Fatalf("%s holds\n%q\nwant\n%q", path, got, text)
	}
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}
