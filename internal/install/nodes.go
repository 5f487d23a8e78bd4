package install

import (
	"context"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/problem"
)

// SaveNode stores a node. If that gives its name another address, it returns the clients that move with it.
func (r *Run) SaveNode(ctx context.Context, node *discovery.NewNode) (moved []string, err error) {
	if err := r.start(ctx); err != nil {
		return nil, err
	}
	unlock, err := r.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if node.IsOutdated() {
		return nil, problem.Newf("another command changed the node %s meanwhile", node.Node).Fixf("Run this again")
	}
	if !node.ChangesAddress() {
		return nil, node.Save()
	}

	entries := r.EntriesUsing(node.Node)
	if i := slices.IndexFunc(entries, (*setup.Entry).HasOwnCredential); i >= 0 {
		entry := entries[i]
		return nil, problem.Newf("%s was not stored: the entry in %s uses that name with a credential of its own, which would go to %s", node.Node, entry.Path, node.Address).
			Fixf("First upgrade it with `%s`, or uninstall it", entry.InstallCommand())
	}
	return clientsOf(entries), node.Save()
}

// RemoveNode deletes a stored node, and returns the clients that no longer work. At a terminal, it asks before it breaks any.
func (r *Run) RemoveNode(ctx context.Context, name string) (broken []string, err error) {
	if err := r.start(ctx); err != nil {
		return nil, err
	}
	if err := r.Env.CheckStored(name); err != nil {
		return nil, err
	}
	name = discovery.NodeName(name)
	broken = clientsOf(r.EntriesUsing(name))
	if mustAsk := broken != nil && !r.Yes && ui.IsTerminal(r.Stdin); mustAsk {
		question := "Without " + name + ", Clark stops working in " + strings.Join(broken, ", ") + ". Remove it?"
		if r.confirm(ctx, question) != yes {
			return nil, problem.Newf("%s was not removed", name)
		}
	}
	unlock, err := r.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	return broken, r.Env.RemoveNode(name)
}

func clientsOf(entries []*setup.Entry) []string {
	var names []string
	for _, entry := range entries {
		if name := entry.Label(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
