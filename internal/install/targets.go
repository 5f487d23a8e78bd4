package install

import (
	"cmp"
	"slices"
	"strings"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/problem"
)

// chooseAClient is the fix when no client is named or found.
func chooseAClient() string {
	return "Name one of " + strings.Join(clients.Names(clients.Editable()), ", ") + ", or use install --print for another"
}

func clientsNamed(names []string) ([]clients.Client, error) {
	var named []clients.Client
	for i, name := range names {
		client, ok := clients.Find(name)
		if !ok {
			fix := cmp.Or(problem.Suggest(name, clients.Names(clients.All())), chooseAClient())
			// The word is not echoed: it could be the rest of an unquoted token or header.
			return nil, input.Mistakef("argument %d is not a client\n%s", i+1, fix)
		}
		if !slices.Contains(clients.Names(named), client.Name) {
			named = append(named, client)
		}
	}
	return named, nil
}

// targets returns the files of the named clients, or with no names of those found.
func (r *Run) targets(names []string) ([]setup.Target, error) {
	if len(names) == 0 {
		return setup.Found(r.Machine, r.Dir, r.Project), nil
	}
	named, err := clientsNamed(names)
	var targets []setup.Target
	for _, client := range named {
		project, hasProject := setup.ProjectTarget(client, r.Dir)
		switch {
		case client.PrintOnly():
			return nil, input.Mistakef("%s's entry is edited by hand, in %s\nFor one to paste, run: clarkcant install --print %s", client.Title, client.UserFile(r.Machine), client.Name)
		case !r.Project:
			targets = append(targets, setup.UserTargets(client, r.Machine)...)
		case hasProject:
			targets = append(targets, project)
		default:
			return nil, input.Mistakef("%s has no file for a project\nLeave out --project", client.Title)
		}
	}
	return targets, err
}
