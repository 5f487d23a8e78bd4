package setup

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/sys/files"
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

// Label names the target for people, as "cursor" or "cursor project".
func (t Target) Label() string {
	switch {
	case t.Project != "":
		return t.Client.Name + " project"
	case t.Flatpak:
		return t.Client.Name + " flatpak"
	}
	return t.Client.Name
}

// InstallCommand returns the command that upgrades the target's entries.
func (t Target) InstallCommand() string {
	if t.Project != "" {
		return "clarkcant install " + t.Client.Name + " --project"
	}
	return "clarkcant install " + t.Client.Name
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
		if !project {
			if installed(client, m) {
				found = append(found, UserTargets(client, m)...)
			}
			continue
		}
		target, hasProjectFile := ProjectTarget(client, dir)
		if hasProjectFile && (installed(client, m) || files.Exists(target.Path)) {
			found = append(found, target)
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
	// InNewerList is set for an entry under the client's NewerKey.
	InNewerList bool
}

// hasNodeInName reports whether the name has the form clarkcant-NODE.
func (l Location) hasNodeInName() bool { return strings.HasPrefix(l.Name, EntryName+"-") }

// at returns the place of the entry for a node.
func (t Target) at(node string) Location { return Location{Target: t, Name: EntryNameOf(node)} }

// EntryNameOf returns the name of the entry for a named node, or with "" for the unnamed one.
func EntryNameOf(node string) string {
	if node == "" {
		return EntryName
	}
	return EntryName + "-" + node
}

// path returns the keys that lead to the entry, or to one of its fields.
func (l Location) path(field ...string) []string {
	return slices.Concat(l.listPath(), []string{l.Name}, field)
}

// listPath returns the keys that lead to the list of servers that holds the entry.
func (l Location) listPath() []string {
	switch {
	case l.Folder != "":
		return []string{l.Client.FoldersKey, l.Folder, l.Client.Key}
	case l.InNewerList:
		return []string{l.Client.Key, l.Client.NewerKey}
	}
	return []string{l.Client.Key}
}

// Contents is what a target holds of ours.
type Contents struct {
	Entries []*Entry
	// Unreadable says what the file has that its client cannot read, if anything.
	Unreadable string
}

// Read returns the target's entries, those for one folder included.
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

func (t Target) readEntries() ([]*Entry, error) {
	doc, err := open(t.Path, t.Client.Syntax)
	if err != nil {
		return nil, err
	}
	return t.entries(doc)
}

func (t Target) hasEntry(name string) bool {
	entries, _ := t.readEntries()
	return slices.ContainsFunc(entries, func(e *Entry) bool { return e.Name == name })
}

// entries returns the entries that apply to every folder.
func (t Target) entries(doc *document) ([]*Entry, error) {
	entries, err := entriesBeside(doc, t.at(""))
	if err != nil || t.Client.NewerKey == "" {
		return entries, err
	}
	newer, err := entriesBeside(doc, Location{Target: t, Name: EntryName, InNewerList: true})
	return append(newer, entries...), err
}

// entriesBeside returns the plain entry, and then the others in its list that start this program.
func entriesBeside(doc *document, plain Location) ([]*Entry, error) {
	var entries []*Entry
	first, err := readEntry(doc, plain)
	if err != nil {
		return nil, err
	}
	if first != nil {
		entries = append(entries, first)
	}
	for _, server := range doc.Members(plain.listPath()...) {
		at := plain
		at.Name = server.Key
		if at.Name == EntryName || !bytes.Contains(server.Value, []byte(`"mcp"`)) {
			continue
		}
		// It may be another server, whose faults are not ours to report.
		if entry, err := readEntry(doc, at); err == nil && entry.startsThisProgram() {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (e *Entry) startsThisProgram() bool {
	return e.Form == Bridge && (e.Command != "" || e.hasNodeInName())
}

func (t Target) folderEntries(doc *document) (places []Location) {
	for _, folder := range foldersThatNameUs(doc, t.Client, EntryName) {
		for _, server := range rawjson.ObjectOf(rawjson.ObjectOf(folder.Value).Get(t.Client.Key)) {
			at := Location{Target: t, Name: server.Key, Folder: folder.Key}
			if at.Name == EntryName || at.hasNodeInName() {
				places = append(places, at)
			}
		}
	}
	return places
}

// foldersThatNameUs returns the folders' settings in which some text begins with name. There may be thousands of others.
func foldersThatNameUs(doc *document, client clients.Client, name string) rawjson.Object {
	if client.FoldersKey == "" {
		return nil
	}
	var folders rawjson.Object
	for _, folder := range doc.Members(client.FoldersKey) {
		if bytes.Contains(folder.Value, []byte(`"`+name)) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// isSameFolder allows for Claude Code, which writes a Windows folder with forward slashes, and its drive letter in either case.
func isSameFolder(a, b string) bool {
	relative, err := filepath.Rel(a, b)
	return err == nil && relative == "."
}
