package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// subject is what a group of checks is about.
type subject struct {
	// name starts the checks' names, and install is the command that mends it.
	name, install string
	// byHand is the fix for an entry that install does not write.
	byHand string
}

// fixf is advice in which %s stands for the install command.
func (s subject) fixf(format string) string { return cmp.Or(s.byHand, fmt.Sprintf(format, s.install)) }

// checkTarget checks our entries in one file. It never runs an entry's command.
func (d *Doctor) checkTarget(ctx context.Context, t setup.Target) {
	s := subject{name: t.Label(), install: t.InstallCommand()}
	contents, err := t.Read()
	switch {
	case err != nil:
		d.fail(s.name+" entry", problem.Wrapf(err, "%s: ", t.Path), cmp.Or(fixOf(err), "Correct that file"))
		return
	case contents.Unreadable != "":
		d.fail(s.name+" file", fmt.Errorf("%s cannot read %s because of its %s", t.Client.Title, t.Path, contents.Unreadable), s.fixf("To save it as plain UTF-8, run: %s"))
	case len(contents.Entries) == 0:
		fix := "Run: " + s.install
		if d.shell != nil && d.shell.Node != "" {
			fix += " --node " + d.shell.Node
		}
		d.note(s.name+" entry", "none in "+t.Path, fix)
	}
	for _, entry := range contents.Entries {
		d.checkEntry(ctx, s.forEntry(entry), entry)
	}
}

func (s subject) forEntry(entry *setup.Entry) subject {
	if entry.Name != setup.EntryName {
		s.name += " " + strings.TrimPrefix(entry.Name, setup.EntryName+"-")
	}
	switch {
	case entry.Folder != "":
		s.name += " (in " + entry.Folder + ")"
		s.byHand = "This entry wins in its folder, and install does not change it. " + entry.RemoveByHand()
	case entry.Name == setup.EntryName:
	case entry.Node() != "":
		s.install += " --node " + entry.Node()
	default:
		s.byHand = "Correct " + entry.Name + " in " + entry.Path + " by hand"
	}
	return s
}

func (d *Doctor) checkEntry(ctx context.Context, s subject, entry *setup.Entry) {
	name := s.name + " entry"
	if entry.Form == setup.Foreign {
		d.addf(Note, name, "the one in %s starts another program, so it is not checked", entry.Path)
		return
	}
	starts := true
	obstacles := entry.Obstacles(d.Machine, d.Dir)
	for _, obstacle := range obstacles {
		d.note(name, obstacle.Cause, obstacle.Fix)
		if obstacle.Folder == "" || entry.Project != "" {
			starts = false
		}
	}
	if entry.Form != setup.Bridge {
		d.note(name, "the one in "+entry.Path+" does not use this bridge", s.fixf("To upgrade it, run: %s"))
	} else if obstacles == nil {
		d.addf(OK, name, "%s", entry.Path)
	}

	failures := d.report.failures()
	if entry.Form != setup.Direct {
		d.checkBinary(s, entry)
	}
	connects := d.checkSettings(ctx, s, entry)
	if starts && connects && d.report.failures() == failures {
		d.working++
	}
}

func (d *Doctor) checkBinary(s subject, entry *setup.Entry) {
	name, command := s.name+" binary", entry.Command
	_, err := exec.LookPath(command)
	switch {
	case entry.HasPortableCommand() && entry.Client.Expands(command):
		d.addf(Skip, name, "its path is a placeholder for the client to fill in")
	case entry.HasPortableCommand() && err != nil:
		d.fail(name, fmt.Errorf("%q is missing or cannot be run", command), "Put the program there, or in a folder on your PATH if that is a bare name")
	case entry.HasPortableCommand():
		d.addf(OK, name, "%s", command)
	case err != nil && entry.HasWordsInCommand():
		// Not quoted: the options or variables in it may hold the token.
		d.fail(name, errors.New("the command is missing, or has options or variables in it"), s.fixf("Move those to args or env, and run: %s"))
	case err != nil:
		d.fail(name, fmt.Errorf("%q is missing or cannot be run", command), s.fixf("Run: %s"))
	case !filepath.IsAbs(command):
		d.note(name, command+" is not a full path, so an app that is not started from a shell may not find it", s.fixf("Run: %s"))
	default:
		d.addf(OK, name, "%s", command)
	}
}

// checkSettings reports whether the entry reaches its node.
func (d *Doctor) checkSettings(ctx context.Context, s subject, entry *setup.Entry) bool {
	name := s.name + " settings"
	if entry.Sandbox {
		d.note(name, "they use a practice node", s.fixf("For your own node, run: %s"))
		return false
	}
	if actions := entry.Unvouched(d.Env, d.shell); actions != nil && !d.TrustProject {
		d.note(name, "not tried, because that would "+strings.Join(actions, "; "), "If you trust this project, run: clarkcant doctor --project --yes")
		return false
	}
	settings, err := entry.Settings(d.Env)
	var filter bridge.Filter
	if err == nil {
		filter, err = d.Filter(settings)
	}
	if unknown, ok := errors.AsType[*setup.UnknownValueError](err); ok {
		d.addf(Skip, name, "%s", unknown.Cause)
		return false
	} else if err != nil {
		// Not wrapped: a fault in a client's file is no mistake in this command's usage.
		cause, fix := problem.Explain(err)
		d.fail(name, errors.New(cause), cmp.Or(fix, s.fixf("Correct the entry, or run `%s` with the right setting")))
		return false
	}
	if entry.Form == setup.Bridge { // the others read neither config.toml nor a filter
		d.addf(OK, s.name+" gets", "%s", describeSettings(settings))
		d.addf(OK, s.name+" tools", "%s", describeFilter(filter, settings))
		d.checkTimeout(s, entry, settings)
	}
	err = d.Prober.Probe(ctx, settings)
	switch {
	case err == nil:
		d.addf(OK, name, "they reach the node at %s", settings.Address)
	case d.noAnswerFrom == settings.Address.String() && !rpc.IsFault(err, rpc.BadToken):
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
		d.note(name, waits+", but the entry does not tell the bridge so", s.fixf("Run: %s"))
	case within >= entry.Timeout:
		d.fail(name, fmt.Errorf("%s, but answer-within lets the bridge take %v", waits, within), s.fixf("Run: %s"))
	default:
		d.addf(OK, name, "%s, and the bridge answers within %v", waits, within)
	}
}

func (d *Doctor) connectionFix(ctx context.Context, s subject, settings *discovery.Settings, err error) string {
	switch {
	case rpc.IsFault(err, rpc.BadToken):
		return cmp.Or(settings.TokenFix(), s.byHand, d.dataDirFix(ctx, settings, s.install), s.fixf("Run `%s` with the node's --data-dir or --token-file"))
	case d.shellReaches == settings.Address.String():
		return s.fixf("This shell reaches the node. Run `%s` here, which adds the shell's proxy, certificates and headers.\nTo replace the entry's own, add --proxy (or --proxy none), --ca-file or --header")
	case setup.NodeIsOff(err) && !rpc.AsFault(err).Gateway && settings.Node == "":
		return s.fixf("Start the node, or run `%s` with its --url")
	}
	return ""
}

func describeFilter(filter bridge.Filter, settings *discovery.Settings) string {
	offered := tools.All
	if settings.Assist == discovery.AssistOff {
		offered = tools.Node
	}
	var open, hidden []string
	for _, tool := range offered {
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
