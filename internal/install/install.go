package install

import (
	"cmp"
	"context"
	"os"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/install/doctor"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/problem"
)

// Installer is a Run that writes entries.
type Installer struct {
	*Run
	// Shell holds this command's own settings.
	Shell *discovery.Settings
	// Check refuses settings that the bridge would not start with.
	Check  func(*discovery.Settings) error
	Prober *doctor.Prober
}

func (in *Installer) start(ctx context.Context) error {
	if err := in.Run.start(ctx); err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	binary := setup.Binary{Executable: executable, Invoked: os.Args[0], SearchPath: in.Env.Getenv("PATH"), Home: in.Env.Home}
	command, note, err := binary.StablePath(ctx)
	if note != "" {
		in.Note("%s", note)
	}
	in.setup.Command, in.setup.Shell, in.setup.Check = command, in.Shell, in.Check
	in.setup.Probe = func(settings *discovery.Settings) error { return in.Prober.Probe(ctx, settings) }
	if inUse, _ := in.Env.NodeInUse(); inUse != "" && in.Shell.Get(discovery.KeyNode).Source == discovery.Default {
		in.Note("this is for %s, not for %s, which `clarkcant node use` picked for the shell\nTo add that one, pass --node %[2]s", in.Shell.Address, inUse)
	}
	return err
}

// Install writes an entry for each named client, or with no names offers to for those found.
func (in *Installer) Install(ctx context.Context, names []string) error {
	if _, err := clientsNamed(names); err != nil {
		return err
	}
	if err := in.start(ctx); err != nil {
		return err
	}
	targets, err := in.targets(names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		if len(targets) == 0 {
			return problem.Newf("found no MCP client").Fixf("%s", chooseAClient())
		}
		if targets, err = in.offer(ctx, "Add Clark to these?", targets); err != nil {
			return err
		}
	}
	in.changeEach(ctx, targets, in.setup.Install)
	if !in.DryRun {
		in.checkConnections()
	}
	in.sayWhatNext()
	return nil
}

// checkConnections tries each written entry as an app would start it.
func (in *Installer) checkConnections() {
	for i := range in.Results {
		result := &in.Results[i]
		if result.Error != "" {
			continue
		}
		settings, err := result.Entry.Settings(in.Env)
		if err == nil {
			err = in.setup.Probe(settings)
		}
		switch {
		case err == nil:
			result.Connection = "ok"
			in.Note("connected to the node at %s", settings.Address)
		case setup.NodeIsOff(err):
			result.Connection = "off"
			cause, _ := problem.Explain(err)
			in.Note("%s\nThe entry is in place; once the node is up, `clarkcant doctor` tests it", cause)
		default:
			result.Connection, result.Error, in.Failure = "failed", err.Error(), cmp.Or(in.Failure, err)
			in.Failf("the entry is in place but does not work yet: %v", err)
		}
	}
}

// Print returns an entry to paste, in the format of the named client or the commonest one.
func (in *Installer) Print(ctx context.Context, names []string, onlyJSON bool) ([]byte, error) {
	named, err := clientsNamed(names)
	if err != nil {
		return nil, err
	}
	client := append(named, clients.Other())[0]
	switch {
	case len(named) > 1:
		return nil, input.Mistakef("--print takes one client at most")
	case onlyJSON && (client.Syntax == configfile.TOML || client.Syntax == configfile.YAML):
		return nil, input.Mistakef("%s's entry is not JSON\nLeave out --json", client.Title)
	}
	if err := in.start(ctx); err != nil {
		return nil, err
	}
	text, err := in.setup.Print(client)
	if err == nil && client.PrintOnly() {
		in.Note("next: Put this into %s, under %q if that is there already. %s", client.UserFile(in.setup.Machine), client.Key+":", client.Next)
	}
	return text, err
}
