package install

import (
	"cmp"
	"context"
	"os"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/problem"
)

// startInstall also finds the binary that entries start.
func (r *Run) startInstall(ctx context.Context) error {
	if err := r.start(ctx); err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	binary := setup.Binary{Executable: executable, Invoked: os.Args[0], SearchPath: r.Env.Getenv("PATH"), Home: r.Env.Home}
	command, note, err := binary.StablePath(ctx)
	if note != "" {
		r.Note("%s", note)
	}
	r.Command = command
	if inUse, _ := r.Env.NodeInUse(); inUse != "" && r.Shell.Get(discovery.KeyNode).Source == discovery.Default {
		r.Note("this is for %s, not for %s, which `clarkcant node use` picked for the shell\nTo add that one, pass --node %[2]s", r.Shell.Address, inUse)
	}
	return err
}

// Install writes an entry for each named client, or with no names offers to for those found.
func (r *Run) Install(ctx context.Context, names []string) error {
	if err := r.startInstall(ctx); err != nil {
		return err
	}
	targets, err := r.targets(names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		if len(targets) == 0 {
			return problem.Newf("found no MCP client").Fixf("%s", chooseAClient())
		}
		if targets, err = r.offer(ctx, "Add Clark to these?", targets); err != nil {
			return err
		}
	}
	r.changeEach(ctx, targets, r.Setup.Install)
	if !r.DryRun {
		r.checkConnections()
	}
	r.sayWhatNext()
	return nil
}

// checkConnections tries each written entry as an app would start it.
func (r *Run) checkConnections() {
	for i := range r.Results {
		result := &r.Results[i]
		if result.Error != "" {
			continue
		}
		settings, err := result.Entry.Settings(r.Env)
		if err == nil {
			err = r.Probe(settings)
		}
		switch {
		case err == nil:
			result.Connection = "ok"
			r.Note("connected to the node at %s", settings.Address)
		case setup.NodeIsOff(err):
			result.Connection = "off"
			cause, _ := problem.Explain(err)
			r.Note("%s\nThe entry is in place; once the node is up, `clarkcant doctor` tests it", cause)
		default:
			result.Connection, result.Error, r.Failure = "failed", err.Error(), cmp.Or(r.Failure, err)
			r.Failf("the entry is in place but does not work yet: %v", err)
		}
	}
}

// Print returns an entry to paste, in the format of the named client or the commonest one.
func (r *Run) Print(ctx context.Context, names []string, onlyJSON bool) ([]byte, error) {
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
	if err := r.startInstall(ctx); err != nil {
		return nil, err
	}
	text, err := r.Setup.Print(client)
	if err == nil && client.PrintOnly() {
		r.Note("next: Put this into %s, under %q if that is there already. %s", client.UserFile(r.Machine), client.Key+":", client.Next)
	}
	return text, err
}
