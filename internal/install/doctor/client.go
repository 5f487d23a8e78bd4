package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"clarkcant/internal/install/setup"
	"clarkcant/internal/rpc"
)

// Client checks our entry in one file. It never runs the entry's command.
func (d *Doctor) Client(ctx context.Context, t setup.Target) {
	name, install := t.Client.Name, "clarkcant install "+t.Client.Name
	if t.Project {
		name, install = name+" project", install+" --project"
	}
	entry, err := t.Entry()
	switch {
	case err != nil:
		d.fail(name+" entry", fmt.Errorf("%s: %w", t.Path, err), "Correct that file")
		return
	case entry == nil:
		d.Show(Check{name + " entry", Note, "none in " + t.Path, "Run: " + install})
		return
	case entry.Form == setup.Foreign:
		d.report(Note, name+" entry", "the one in %s starts another program, so it is not checked", t.Path)
		return
	case entry.Disabled:
		d.Show(Check{name + " entry", Note, "switched off in " + t.Path, "Switch it on in " + t.Client.Title})
	case entry.Form != setup.Bridge:
		d.Show(Check{name + " entry", Note, "the one in " + t.Path + " does not use this bridge", "To upgrade it, run: " + install})
	default:
		d.report(OK, name+" entry", "%s", t.Path)
	}
	if entry.Form != setup.Direct {
		d.binary(name+" binary", entry.Command, install)
	}
	d.entrySettings(ctx, name+" settings", entry, install)
}

func (d *Doctor) binary(name, command, install string) {
	_, err := exec.LookPath(command)
	switch {
	case err != nil && (strings.Contains(command, " -") || strings.Contains(command, "=")):
		// Not quoted: the options or variables in it may hold the token.
		d.fail(name, errors.New("the command is missing, or has options or variables in it"), "Move those to args or env, and run: "+install)
	case err != nil:
		d.fail(name, fmt.Errorf("%q is missing or cannot be run", command), "Run: "+install)
	case !filepath.IsAbs(command):
		d.Show(Check{name, Note, command + " is not a full path, so an app that is not started from a shell may not find it", "Run: " + install})
	default:
		d.report(OK, name, "%s", command)
	}
}

func (d *Doctor) entrySettings(ctx context.Context, name string, entry *setup.Entry, install string) {
	if entry.Sandbox {
		d.Show(Check{name, Note, "they use a practice node", "For your own node, run: " + install})
		return
	}
	settings, err := entry.Settings(d.Env)
	if err == nil {
		err = d.Validate(settings)
	}
	if _, unknown := errors.AsType[*setup.UnknownValueError](err); unknown {
		d.report(Skip, name, "%v", err)
		return
	} else if err != nil {
		// Not wrapped: a fault in a client's file is no mistake in this command's usage.
		d.fail(name, errors.New(err.Error()), "Correct the entry, or run `"+install+"` with the right setting")
		return
	}
	switch err := d.Prober.Probe(ctx, settings); {
	case err == nil:
		d.report(OK, name, "they reach the node at %s", settings.Address)
	case rpc.IsFault(err, rpc.BadToken):
		fix := d.dataDirFix(ctx, settings, err, install)
		if fix == "" {
			fix = "Run `" + install + "` with the node's --data-dir or --token-file"
		}
		d.fail(name, err, fix)
	default:
		d.fail(name, err, "Start the node, or run `"+install+"` with its --url")
	}
}
