package install

import (
	"context"
	"os"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/problem"
)

// startInstall also finds the binary that entries start.
func (r *Run) startInstall(ctx context.Context) error {
	if err := r.startWithHome(ctx); err != nil {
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
	r.Agree = func(question string) bool { return r.Yes || r.confirm(ctx, question) == yes }
	return err
}

// noteNodeInUse is for a new entry that the person may expect to reach the node that their shell does.
func (r *Run) noteNodeInUse() {
	inUse, _ := r.Env.NodeInUse()
	isChosen := r.Shell.Get(discovery.KeyNode).Source != discovery.Default || r.Shell.Get(discovery.KeyURL).Source == discovery.Flag
	if inUse != "" && !isChosen {
		r.Note("a new entry is for %s, not for %s, which `clarkcant node use` picked for the shell\nTo add that one, pass --node %[2]s", r.Shell.Address, inUse)
	}
}

// Install writes the entries of each named client, or with no names offers to for those found.
func (r *Run) Install(ctx context.Context, names []string) error {
	if err := r.startInstall(ctx); err != nil {
		return err
	}
	targets, err := r.targets(names)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		return problem.Newf("found no MCP client").Fixf("%s", chooseAClient())
	}
	var tasks []setup.Task
	for _, target := range targets {
		tasks = append(tasks, r.Tasks(target)...)
	}
	if slices.ContainsFunc(tasks, func(task setup.Task) bool { return !task.Exists }) {
		r.noteNodeInUse()
	}
	if len(names) == 0 {
		if agreed, err := r.offerTasks(ctx, tasks); !agreed {
			return err
		}
	}
	for _, task := range tasks {
		r.change(ctx, task.Target, func() (*setup.Change, error) { return r.Setup.Install(task) })
	}
	r.reportConnections()
	r.sayWhatNext()
	return nil
}

// offerTasks says of each entry whether it would be added or upgraded, and asks.
func (r *Run) offerTasks(ctx context.Context, tasks []setup.Task) (bool, error) {
	var rows [][]string
	upgrades := 0
	for _, task := range tasks {
		action := "add "
		if task.Exists {
			action = "upgrade "
			upgrades++
		}
		rows = append(rows, []string{"  " + task.Client.Name, action + task.Name, task.Path})
	}
	switch upgrades {
	case 0:
		return r.offer(ctx, "Add Clark to these?", rows)
	case len(tasks):
		return r.offer(ctx, "Upgrade these entries?", rows)
	}
	return r.offer(ctx, "Add and upgrade these entries?", rows)
}

// reportConnections says what came of trying each entry that was written.
func (r *Run) reportConnections() {
	if r.DryRun {
		return
	}
	for i := range r.Results {
		result := &r.Results[i]
		switch {
		case result.Action == setup.Failed:
		case result.Off == nil:
			result.Connection = "ok"
			r.Note("connected to the node at %s", result.Address)
		default:
			result.Connection = "off"
			cause, _ := problem.Explain(result.Off)
			r.Note("%s\nThe entry is in place; once the node is up, `clarkcant doctor` tests it", cause)
		}
	}
}

// Print returns an entry to paste, in the format of the named client or the commonest one.
func (r *Run) Print(ctx context.Context, names []string, onlyJSON bool) ([]byte, error) {
	named, err := clientsNamed(names)
	if err != nil {
		return nil, err
	}
	client := clients.Other()
	if len(named) > 0 {
		client = named[0]
	}
	isJSON := client.Syntax != configfile.TOML && client.Syntax != configfile.YAML
	switch {
	case len(named) > 1:
		return nil, input.Mistakef("--print takes one client at most")
	case onlyJSON && !isJSON:
		return nil, input.Mistakef("%s's entry is not JSON\nLeave out --json", client.Title)
	}
	if err := r.startInstall(ctx); err != nil {
		return nil, err
	}
	r.noteNodeInUse()
	text, err := r.Setup.Print(client)
	if err == nil && client.PrintOnly() {
		r.Note("next: Put this into %s, under %q if that is there already. %s", client.UserFile(r.Machine), client.Key+":", client.Next)
	}
	return text, err
}
