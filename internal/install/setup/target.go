package setup

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/wire/rawjson"
)

// Target is a file in which a client looks for servers.
type Target struct {
	Client clients.Client
	Path   string
	// Project is the project's folder, or "" for the user's own file.
	Project string
	Flatpak bool
}

// UserTargets returns the client's file for every project: its Flatpak's, its usual one, or both.
func UserTargets(client clients.Client, m clients.Machine) []Target {
	usual := Target{Client: client, Path: client.UserFile(m)}
	path, ok := client.FlatpakFile(m)
	flatpak := Target{Client: client, Path: path, Flatpak: true}
	switch {
	case !ok:
		return []Target{usual}
	case client.Installed(m) && usual.Path != path:
		return []Target{usual, flatpak}
	}
	return []Target{flatpak}
}

// ProjectTarget returns the client's file for the project in dir, if it has one.
func ProjectTarget(client clients.Client, dir string) (Target, bool) {
	path, ok := client.ProjectFile(dir)
	return Target{Client: client, Path: path, Project: dir}, ok
}

// Found returns the targets of the clients that are installed, or with project
// set, that are installed or have a file in dir.
func Found(m clients.Machine, dir string, project bool) []Target {
	var found []Target
	for _, client := range clients.Editable() {
		if target, ok := ProjectTarget(client, dir); project && ok && (installed(client, m) || exists(target.Path)) {
			found = append(found, target)
		} else if !project && installed(client, m) {
			found = append(found, UserTargets(client, m)...)
		}
	}
	return found
}

func installed(client clients.Client, m clients.Machine) bool {
	_, flatpak := client.FlatpakFile(m)
	return flatpak || client.Installed(m)
}

// Location is one entry's place in a target.
type Location struct {
	Target
	Name string
	// Folder is set for an entry that the user's file holds for one folder alone.
	Folder string
}

// at returns the place of the entry for a node.
func (t Target) at(node string) Location { return Location{Target: t, Name: EntryNameOf(node)} }

// placeFor returns where a node's entry is or will go. The plain entry uses a named node too, if install stored secrets for it.
func (t Target) placeFor(doc *document, node string) Location {
	own, _ := doc.Get(t.at(node).path()...)
	if plain, _ := readEntry(doc, t.at("")); own == nil && plain != nil && plain.Node() == node {
		return plain.Location
	}
	return t.at(node)
}

// EntryNameOf returns the name of the entry for a named node, or with "" for the unnamed one.
func EntryNameOf(node string) string {
	if node == "" {
		return EntryName
	}
	return EntryName + "-" + node
}

// path returns the keys that lead to the entry, or to one of its fields.
func (l Location) path(field ...string) []string {
	var folder []string
	if l.Folder != "" {
		folder = []string{l.Client.FoldersKey, l.Folder}
	}
	return slices.Concat(folder, []string{l.Client.Key, l.Name}, field)
}

// Contents is what a target holds of ours.
type Contents struct {
	Entries []*Entry
	// Unreadable says what the file has that its client cannot read, if anything.
	Unreadable string
}

// Read returns the target's entries named clarkcant or clarkcant-NAME, those for one folder included.
func (t Target) Read() (Contents, error) {
	doc, err := open(t.Path, t.Client.Syntax)
	if err != nil {
		return Contents{}, err
	}
	entries, err := t.entries(doc)
	for _, at := range t.folderEntries(doc) {
		// The client's own commands wrote these, so one that makes no sense is not ours.
		if entry, _ := readEntry(doc, at); entry != nil {
			entries = append(entries, entry)
		}
	}
	return Contents{entries, t.unreadable(doc)}, err
}

// entries returns the entries that apply to every folder, the unnamed node's first.
func (t Target) entries(doc *document) (entries []*Entry, err error) {
	first, err := readEntry(doc, t.at(""))
	if err != nil {
		return nil, err
	} else if first != nil {
		entries = append(entries, first)
	}
	for _, server := range doc.Members(t.Client.Key) {
		if strings.HasPrefix(server.Key, EntryName+"-") {
			// Such a name may be another server's, whose faults are not ours to report.
			if entry, err := readEntry(doc, Location{Target: t, Name: server.Key}); err == nil && entry.Form == Bridge {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

func (t Target) folderEntries(doc *document) (places []Location) {
	if t.Client.FoldersKey == "" {
		return nil
	}
	for _, folder := range doc.Members(t.Client.FoldersKey) {
		if !bytes.Contains(folder.Value, []byte(`"`+EntryName)) {
			continue // there may be thousands of folders
		}
		for _, server := range rawjson.ObjectOf(rawjson.ObjectOf(folder.Value).Get(t.Client.Key)) {
			if server.Key == EntryName || strings.HasPrefix(server.Key, EntryName+"-") {
				places = append(places, Location{t, server.Key, folder.Key})
			}
		}
	}
	return places
}

// isFolder reports whether l is for dir. Claude Code writes a Windows folder with
// forward slashes, and its drive letter in either case.
func (l Location) isFolder(dir string) bool {
	relative, err := filepath.Rel(l.Folder, dir)
	return err == nil && relative == "."
}
