package setup

import (
	"maps"
	"path/filepath"
	"slices"

	"clarkcant/discovery"
)

// EntriesUsing looks in the clients' own files and this folder's. It cannot see other projects or pasted entries.
func (s *Setup) EntriesUsing(node string) []*Entry {
	if s.Env.Home == "" {
		return nil
	}
	var entries []*Entry
	var seen []string // in the home folder, a project's file may be the user's
	for _, t := range slices.Concat(Found(s.Machine, s.Dir, false), Found(s.Machine, s.Dir, true)) {
		if slices.Contains(seen, t.Path) {
			continue
		}
		seen = append(seen, t.Path)
		contents, _ := t.Read()
		for _, entry := range contents.Entries {
			if entry.Node() == node {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// HasOwnCredential reports whether the entry itself names a token, header or certificate, as earlier releases let it.
func (e *Entry) HasOwnCredential() bool {
	return len(e.flags.Only(discovery.IsCredential)) > 0
}

// isOldSecret recognises the token, header and proxy files that earlier releases made for entries.
func (s *Setup) isOldSecret(path string) bool { return filepath.Dir(path) == s.oldSecretsDir() }

func (s *Setup) oldSecretsDir() string { return filepath.Join(s.stateDir(), "nodes") }

// noteSecretsLeft says where the secrets are that old used, now that it has gone or uses another node.
// They stay because other entries may use them, wherever those are.
func (s *Setup) noteSecretsLeft(old *Entry, nodeNow string) {
	if s.DryRun {
		return
	}
	arguments := slices.Concat(slices.Collect(maps.Values(old.given))...)
	if slices.ContainsFunc(arguments, s.isOldSecret) {
		s.Note("the entry no longer reads the secrets in %s\nDelete that folder once your other entries are upgraded or removed", s.oldSecretsDir())
	}
	node := old.Node()
	if node == nodeNow || !slices.Contains(s.Env.NodeNames(), node) {
		return
	}
	if len(s.EntriesUsing(node)) == 0 {
		s.Note("the entry no longer uses the node %s, which keeps its token and headers\nIf nothing else needs it, run: clarkcant node remove %[1]s", node)
	}
}
