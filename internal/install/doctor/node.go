package doctor

import (
	"context"
	"os"
	"runtime"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/input"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/rpc"
)

// Node checks the shell's own settings, which failed to resolve if err is set,
// and the way from them to the node.
func (d *Doctor) Node(ctx context.Context, settings *discovery.Settings, err error) {
	if err == nil {
		d.settings(settings)
		err = d.Validate(settings)
	}
	if err != nil {
		d.fail("settings", err, "Correct that setting where it comes from")
		d.report(Skip, "node", "needs settings that work")
		return
	}
	d.tokenFile(settings.Token)

	steps := []struct {
		name string
		run  func(context.Context, string, *discovery.Settings) bool
	}{{"node", d.reach}, {"token", d.token}, {"handshake", d.handshake}}
	for i, step := range steps {
		if !step.run(ctx, step.name, settings) {
			for _, later := range steps[i+1:] {
				d.report(Skip, later.name, "needs the %s check to pass", step.name)
			}
			return
		}
	}
}

func (d *Doctor) settings(settings *discovery.Settings) {
	var unset []string
	for _, setting := range settings.All {
		value := strings.Join(setting.Values, ", ")
		switch {
		case value == "":
			unset = append(unset, setting.Name)
			continue
		case setting.Secret:
			value = "set, not shown"
		case setting.Name == discovery.KeyURL:
			value = settings.Address.String()
		}
		d.report(OK, setting.Name, "%s (from %s)", value, setting.Origin)
	}
	d.report(OK, "not set", "%s", strings.Join(unset, ", "))
	for _, note := range settings.Notes {
		d.report(Note, "settings", "%s", note)
	}
}

// tokenFile only takes note of a file that gives no token. That fails the token
// check, once the node is there to say which folder is right.
func (d *Doctor) tokenFile(token *discovery.Token) {
	name := "identity file"
	if !token.Identity {
		d.report(Skip, name, "not used; the token comes from %s", token.Origin)
		name = "token file"
	}
	if token.File == "" {
		return
	}
	if _, err := token.Get(""); err != nil {
		d.Show(Check{name, Note, err.Error(), "Start the node once, or name the right place with --data-dir or --token-file"})
		return
	}
	info, err := os.Stat(token.File)
	switch {
	case err != nil || runtime.GOOS == "windows": // which has no modes
		d.report(OK, name, "%s", token.File)
	case info.Mode().Perm()&0o077 != 0:
		d.Show(Check{name, Note, token.File + " is open to other users (" + info.Mode().String() + ")", "Run: chmod 600 " + input.ShellWord(token.File)})
	default:
		d.report(OK, name, "%s, for its owner only", token.File)
	}
}

func (d *Doctor) reach(ctx context.Context, name string, settings *discovery.Settings) bool {
	err := d.Prober.identify(ctx, settings)
	if err != nil && !rpc.IsFault(err, rpc.Unusable) {
		d.fail(name, err, "")
		for _, dir := range setup.DataDirs(settings, d.Env.Home, d.Dir) {
			d.report(Note, "data folder", "%s has a token, which cannot be tried while the node is off", dir)
		}
		return false
	}
	d.report(OK, name, "%s is reachable", settings.Address)
	switch {
	case err == nil:
		d.report(OK, "node kind", "it is a ClarkCant node")
	case mayBeProxy(settings, err) && !rpc.IsFault(d.Prober.authorize(ctx, settings), rpc.Unusable):
		d.report(Note, "node kind", "it does not serve a node's public document; a proxy may pass on only /mcp")
	default:
		d.fail("node kind", err, "")
		return false
	}
	return true
}

func (d *Doctor) token(ctx context.Context, name string, settings *discovery.Settings) bool {
	if err := d.Prober.authorize(ctx, settings); err != nil {
		d.fail(name, err, d.dataDirFix(ctx, settings, err, "clarkcant install"))
		return false
	}
	d.report(OK, name, "the node accepts the one from %s", settings.Token.Origin)
	return true
}

// dataDirFix names the folder whose token the node takes, if the search finds one.
func (d *Doctor) dataDirFix(ctx context.Context, settings *discovery.Settings, err error, install string) string {
	if !rpc.IsFault(err, rpc.BadToken) {
		return ""
	}
	probe := setup.Probe(func(trial *discovery.Settings) error { return d.Prober.Probe(ctx, trial) })
	dir := probe.Accepted(settings, setup.DataDirs(settings, d.Env.Home, d.Dir))
	if dir == "" {
		return ""
	}
	return "The node accepts the token in " + dir + ". Run `" + install + "` here to save that folder, or pass --data-dir " + input.ShellWord(dir)
}

func (d *Doctor) handshake(ctx context.Context, name string, settings *discovery.Settings) bool {
	ctx, cancel := limit(ctx, settings)
	defer cancel()
	seen, err := d.Handshake(ctx, settings)
	if err != nil {
		d.fail(name, err, "Run `clarkcant tools`, and look at the node's log")
		return false
	}
	d.report(OK, name, "protocol %s, %d tools, round trip %.1f ms", seen.ProtocolVersion, seen.Tools, seen.RoundTrip.Seconds()*1000)
	return true
}
