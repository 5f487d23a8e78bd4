package doctor

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"clarkcant/bridge/mcpclient"
	"clarkcant/discovery"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/private"
	"clarkcant/internal/wire/rpc"
)

// checkShell checks the shell's own settings, and the way from them to the node.
func (d *Doctor) checkShell(ctx context.Context, settings *discovery.Settings, err error) {
	if err == nil {
		d.showSettings(settings)
		_, err = d.Filter(settings)
	}
	if err != nil {
		d.fail("settings", err, cmp.Or(fixOf(err), "Correct that setting where it comes from"))
		d.addf(Skip, "node", "needs settings that work")
		return
	}
	d.checkTokenFile(settings.Token)

	found := d.Prober.try(ctx, settings)
	if found.node != nil {
		d.noAnswerFrom = settings.Address.String()
	}
	switch {
	case !d.checkNode(settings, found):
		d.addf(Skip, "token", "needs an answer from the node")
		d.addf(Skip, "handshake", "needs an answer from the node")
	case found.token != nil:
		d.fail("token", found.token, d.dataDirFix(ctx, settings, "clarkcant install"))
		d.addf(Skip, "handshake", "needs a token that the node accepts")
	default:
		d.shellReaches = settings.Address.String()
		d.addf(OK, "token", "the node accepts the one from %s", settings.Token.Origin)
		if err := d.checkHandshake(ctx, settings); err != nil {
			d.fail("handshake", err, "Run `clarkcant tools`, and look at the node's log")
		}
	}
}

func (d *Doctor) showSettings(settings *discovery.Settings) {
	for _, setting := range listSettings(settings) {
		if setting.name == discovery.KeyNode {
			setting.name = "node name" // "node" is the check that it answers
		}
		d.addf(OK, setting.name, "%s (from %s)", setting.value, setting.origin)
	}
	for _, note := range settings.Notes {
		d.addf(Note, "settings", "%s", note)
	}
}

// checkTokenFile only takes note of a file that gives no token. That fails the token
// check, once the node is there to say which folder is right.
func (d *Doctor) checkTokenFile(token *discovery.Token) {
	if token.File == "" {
		return
	}
	name := "token file"
	if token.FromIdentity() {
		name = "identity file"
	}
	if _, err := token.Get(""); err != nil {
		d.note(name, err.Error(), "Start the node once, or name the right place with --data-dir or --token-file")
		return
	}
	switch open, err := private.ReadableByOthers(token.File); {
	case err != nil:
		d.addf(OK, name, "%s", token.File)
	case !open:
		d.addf(OK, name, "%s, for its owner only", token.File)
	case runtime.GOOS == "windows":
		d.note(name, token.File+" is open to other users", "Remove them on the Security tab of its properties")
	default:
		d.note(name, token.File+" is open to other users", "Run: chmod 600 "+input.ShellWord(token.File))
	}
}

// checkNode reports whether the node itself answered.
func (d *Doctor) checkNode(settings *discovery.Settings, found findings) bool {
	switch {
	case found.node == nil:
		d.addf(OK, "node", "%s is reachable", settings.Address)
	case rpc.AsFault(found.node).Gateway:
		d.fail("gateway", found.node, "")
	case rpc.IsFault(found.node, rpc.Unusable):
		d.addf(OK, "node", "%s is reachable", settings.Address)
		d.fail("node kind", found.node, "")
	default:
		d.fail("node", found.node, "")
	}
	if found.onlyMCP {
		d.note("node kind", "the address does not serve a node's public document, so a gateway may pass on only /mcp", "That is enough for clients. For the shell's commands, let it pass every path")
	} else if found.node == nil {
		d.addf(OK, "node kind", "it is a ClarkCant node")
	}
	return found.node == nil
}

// dataDirFix names the folder whose token the node takes, if the search finds one.
func (d *Doctor) dataDirFix(ctx context.Context, settings *discovery.Settings, install string) string {
	probe := setup.Probe(func(trial *discovery.Settings) error { return d.Prober.Probe(ctx, trial) })
	dir := probe.AcceptedDataDir(settings, d.Env, d.Dir)
	if dir == "" {
		return ""
	}
	return "The node accepts the token in " + dir + ". Run `" + install + "` here to save that folder, or pass --data-dir " + input.ShellWord(dir)
}

// checkHandshake runs a session through the real bridge.
func (d *Doctor) checkHandshake(ctx context.Context, settings *discovery.Settings) error {
	ctx, cancel := limit(ctx, settings)
	defer cancel()
	node := d.Prober.Connect(settings)
	defer node.Close()
	client, err := mcpclient.Open(ctx, node, d.Version)
	if err != nil {
		return err
	}
	defer client.Close()
	listed, err := client.Tools(ctx)
	if err != nil {
		return err
	} else if len(listed) == 0 {
		return errors.New("the node lists no tools")
	}
	start := time.Now()
	if err := client.Ping(ctx); err != nil {
		return err
	}
	d.addf(OK, "handshake", "protocol %s, %d tools, round trip %.1f ms", client.ProtocolVersion, len(listed), time.Since(start).Seconds()*1000)
	return nil
}
