package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
)

// subject is what a group of checks is about.
type subject struct {
	// name starts the checks' names, and install is the command that mends it.
	name, install string
}

func subjectOf(t setup.Target) subject {
	s := subject{t.Client.Name, "clarkcant install " + t.Client.Name}
	if t.Project != "" {
		s = subject{s.name + " project", s.install + " --project"}
	} else if t.Flatpak {
		s.name += " flatpak"
	}
	return s
}

// checkTarget checks our entries in one file. It never runs an entry's command.
func (d *Doctor) checkTarget(ctx context.Context, t setup.Target) {
	s := subjectOf(t)
	contents, err := t.Read()
	switch {
	case err != nil:
		d.fail(s.name+" entry", fmt.Errorf("%s: %w", t.Path, err), cmp.Or(fixOf(err), "Correct that file"))
		return
	case contents.Unreadable:
		d.fail(s.name+" file", fmt.Errorf("%s begins with a byte-order mark, which %s rejects", t.Path, t.Client.Title), "To remove it, run: "+s.install)
	case len(contents.Entries) == 0 && d.shellNode != "":
		d.note(s.name+" entry", "none in "+t.Path, "Run: "+s.install+" --node "+d.shellNode)
	case len(contents.Entries) == 0:
		d.note(s.name+" entry", "none in "+t.Path, "Run: "+s.install)
	}
	for _, entry := range contents.Entries {
		first := len(d.report.Checks)
		d.checkEntry(ctx, s.forEntry(entry), entry)
		adviseByHand(entry, d.report.Checks[first:])
	}
}

func (s subject) forEntry(entry *setup.Entry) subject {
	if node, named := strings.CutPrefix(entry.Name, setup.EntryName+"-"); named {
		s = subject{s.name + " " + node, s.install + " --node " + node}
	}
	if entry.Folder != "" {
		s.name += " (in " + entry.Folder + ")"
	}
	return s
}

// adviseByHand replaces the advice to run install, for an entry that install does not write.
func adviseByHand(entry *setup.Entry, checks []Check) {
	for i := range checks {
		switch {
		case entry.Managed() || !strings.Contains(checks[i].Fix, "clarkcant install"):
		case entry.Folder != "":
			checks[i].Fix = "This entry wins in its folder, and install does not change it. " + entry.RemoveByHand()
		default:
			checks[i].Fix = "Correct " + entry.Name + " in " + entry.Path + " by hand"
		}
	}
}

func (d *Doctor) checkEntry(ctx context.Context, s subject, entry *setup.Entry) {
	switch name := s.name + " entry"; {
	case entry.Form == setup.Foreign:
		d.addf(Note, name, "the one in %s starts another program, so it is not checked", entry.Path)
		return
	case entry.Disabled:
		d.note(name, "switched off in "+entry.Path, "Switch it on in "+entry.Client.Title)
	case entry.Form != setup.Bridge:
		d.note(name, "the one in "+entry.Path+" does not use this bridge", "To upgrade it, run: "+s.install)
	default:
		d.addf(OK, name, "%s", entry.Path)
	}
	failures := d.report.failures()
	if entry.Form != setup.Direct {
		d.checkBinary(s, entry.Command)
	}
	if d.checkSettings(ctx, s, entry) && !entry.Disabled && d.report.failures() == failures {
		d.working++
	}
}

func (d *Doctor) checkBinary(s subject, command string) {
	name := s.name + " binary"
	_, err := exec.LookPath(command)
	switch {
	case err != nil && (strings.Contains(command, " -") || strings.Contains(command, "=")):
		// Not quoted: the options or variables in it may hold the token.
		d.fail(name, errors.New("the command is missing, or has options or variables in it"), "Move those to args or env, and run: "+s.install)
	case err != nil:
		d.fail(name, fmt.Errorf("%q is missing or cannot be run", command), "Run: "+s.install)
	case !filepath.IsAbs(command):
		d.note(name, command+" is not a full path, so an app that is not started from a shell may not find it", "Run: "+s.install)
	default:
		d.addf(OK, name, "%s", command)
	}
}

// checkSettings reports whether the entry reaches its node.
func (d *Doctor) checkSettings(ctx context.Context, s subject, entry *setup.Entry) bool {
	name := s.name + " settings"
	if entry.Sandbox {
		d.note(name, "they use a practice node", "For your own node, run: "+s.install)
		return false
	}
	settings, err := entry.Settings(d.Env)
	var filter bridge.Filter
	if err == nil {
		filter, err = d.Filter(settings)
	}
	if _, unknown := errors.AsType[*setup.UnknownValueError](err); unknown {
		d.addf(Skip, name, "%v", err)
		return false
	} else if err != nil {
		// Not wrapped: a fault in a client's file is no mistake in this command's usage.
		d.fail(name, errors.New(err.Error()), cmp.Or(fixOf(err), "Correct the entry, or run `"+s.install+"` with the right setting"))
		return false
	}
	if entry.Form == setup.Bridge { // the others read neither config.toml nor a filter
		d.addf(OK, s.name+" gets", "%s", describeSettings(settings))
		d.addf(OK, s.name+" tools", "%s", describeFilter(filter))
		d.checkTimeout(s, entry, settings)
	}
	switch err = d.Prober.Probe(ctx, settings); {
	case err == nil:
		d.addf(OK, name, "they reach the node at %s", settings.Address)
	case d.noAnswer != nil && err.Error() == d.noAnswer.Error():
		d.addf(Skip, name, "needs an answer from the node")
	default:
		d.fail(name, err, d.connectionFix(ctx, s, settings, err))
	}
	return err == nil
}

// checkTimeout wants the bridge to answer a tool call before the client gives up on it.
func (d *Doctor) checkTimeout(s subject, entry *setup.Entry, settings *discovery.Settings) {
	name, waits := s.name+" time-out", fmt.Sprintf("%s waits %v for a tool call", entry.Client.Title, entry.Timeout)
	switch within := settings.AnswerWithin; {
	case entry.Timeout == 0 || settings.Assist == discovery.AssistOff:
	case within == 0:
		d.note(name, waits+", but the entry does not tell the bridge so", "Run: "+s.install)
	case within >= entry.Timeout:
		d.fail(name, fmt.Errorf("%s, but answer-within lets the bridge take %v", waits, within), "Run: "+s.install)
	default:
		d.addf(OK, name, "%s, and the bridge answers within %v", waits, within)
	}
}

func (d *Doctor) connectionFix(ctx context.Context, s subject, settings *discovery.Settings, err error) string {
	badToken := rpc.IsFault(err, rpc.BadToken)
	switch {
	case badToken && settings.Node != "":
		return fmt.Sprintf("Run: clarkcant node add %s %s", settings.Node, settings.Address)
	case badToken:
		return cmp.Or(d.dataDirFix(ctx, settings, err, s.install), "Run `"+s.install+"` with the node's --data-dir or --token-file")
	case d.shellReaches == settings.Address.String():
		return "This shell reaches the node. Run `" + s.install + "` here, which adds the shell's proxy, certificates and headers.\nTo replace the entry's own, add --proxy (or --proxy none), --ca-file or --header"
	case NodeIsOff(err) && !rpc.AsFault(err).Gateway && settings.Node == "":
		return "Start the node, or run `" + s.install + "` with its --url"
	}
	return ""
}

// describeSettings lists what the bridge starts with, and marks what is not from the entry itself.
func describeSettings(settings *discovery.Settings) string {
	var list []string
	// These are shown by their outcome, since config.toml's are not sent to another address.
	credentials := []string{discovery.KeyToken, discovery.KeyTokenFile, discovery.KeyDataDir, discovery.KeyHeader, discovery.KeyHeaderFile}
	for _, setting := range settings.All {
		if setting.Source == discovery.Default && setting.Name != discovery.KeyURL || slices.Contains(credentials, setting.Name) {
			continue
		}
		for _, part := range partsOf(setting) {
			text := part.Name + " " + shownValue(settings, part)
			switch {
			case part.Source == discovery.Default:
				text += " (default)"
			case part.Source != discovery.File:
			case settings.Node != "" && discovery.OfNode(part.Name):
				text += " (from the node's file)"
			default:
				text += " (from config.toml)"
			}
			list = append(list, text)
		}
	}
	list = append(list, "token from "+strings.Replace(settings.Token.Origin, "--token", "the entry", 1))
	if len(settings.Header) > 0 {
		list = append(list, "headers "+strings.Join(slices.Sorted(maps.Keys(settings.Header)), ", "))
	}
	return strings.Join(list, "; ")
}

func describeFilter(filter bridge.Filter) string {
	var open, hidden []string
	for _, tool := range tools.Node {
		if filter.Allows(tool.Name) {
			open = append(open, tool.Name)
		} else {
			hidden = append(hidden, tool.Name)
		}
	}
	switch {
	case len(hidden) == 0:
		return "all"
	case len(open) == 0:
		return "none"
	case len(open) < len(hidden):
		return "only " + strings.Join(open, ", ")
	}
	return "all but " + strings.Join(hidden, ", ")
}
