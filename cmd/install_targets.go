package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/ui"
)

func setupClientNames() []string {
	var names []string
	for _, client := range clients.All() {
		names = append(names, client.Name)
	}
	return names
}

func setupNoClientFound() error {
	return fmt.Errorf("found no MCP client; name one of %s, or use --print for another", strings.Join(setupClientNames(), ", "))
}

func setupClientsNamed(names []string) ([]clients.Client, error) {
	var named []clients.Client
	for i, name := range names {
		client, ok := clients.Find(name)
		if !ok {
			// The word is not echoed: it could be the rest of an unquoted token or header.
			return nil, usagef("argument %d is not a client; name one of %s, or use install --print for another", i+1, strings.Join(setupClientNames(), ", "))
		}
		if !slices.Contains(named, client) {
			named = append(named, client)
		}
	}
	return named, nil
}

// targets returns the files of the named clients, or with no names of those found.
func (r *setupRun) targets(names []string) ([]setup.Target, error) {
	if len(names) == 0 {
		return setup.Found(r.setup.Machine, r.setup.Dir, r.project), nil
	}
	named, err := setupClientsNamed(names)
	var targets []setup.Target
	for _, client := range named {
		target, ok := setup.UserTarget(client, r.setup.Machine), true
		if r.project {
			target, ok = setup.ProjectTarget(client, r.setup.Dir)
		}
		if !ok {
			return nil, usagef("%s has no file for a project; leave out --project", client.Title)
		}
		targets = append(targets, target)
	}
	return targets, err
}

// offer lists targets, and returns them if the user agrees.
func (r *setupRun) offer(ctx context.Context, question string, targets []setup.Target) ([]setup.Target, error) {
	if r.yes || r.setup.DryRun {
		return targets, nil
	}
	for _, target := range targets {
		fmt.Fprintf(r.stderr, "  %-15s %s\n", target.Client.Name, ui.EscapeControls(target.Path))
	}
	agreed, err := r.confirm(ctx, question)
	if err == nil && !agreed {
		r.notef("nothing was changed; name the clients that you want")
		targets = nil
	}
	return targets, err
}

func (r *setupRun) confirm(ctx context.Context, question string) (bool, error) {
	if r.yes {
		return true, nil
	}
	fmt.Fprintf(r.stderr, "%s [y/N] ", ui.EscapeControls(question))
	lines := make(chan string, 1)
	go func() {
		line, _ := r.answers.ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
		return false, context.Cause(ctx)
	case line := <-lines:
		if line == "" || !ui.IsTerminal(r.stdin) {
			fmt.Fprintln(r.stderr)
		}
		if line == "" {
			return false, usagef("there was no answer; name the clients, or pass --yes")
		}
		line = strings.ToLower(strings.TrimSpace(line))
		return line == "y" || line == "yes", nil
	}
}
