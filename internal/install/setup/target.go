package setup

import "clarkcant/internal/install/clients"

// Target is a file in which a client looks for servers.
type Target struct {
	Client  clients.Client
	Path    string
	Project bool
}

// UserTarget returns the client's file for every project.
func UserTarget(client clients.Client, m clients.Machine) Target {
	return Target{Client: client, Path: client.UserFile(m)}
}

// ProjectTarget returns the client's file for the project in dir, if it has one.
func ProjectTarget(client clients.Client, dir string) (Target, bool) {
	path, ok := client.ProjectFile(dir)
	return Target{Client: client, Path: path, Project: true}, ok
}

// Found returns the targets of the clients that are installed, or with project
// set, that are installed or have a file in dir.
func Found(m clients.Machine, dir string, project bool) []Target {
	var found []Target
	for _, client := range clients.All() {
		if target, ok := ProjectTarget(client, dir); project && ok && (client.Installed(m) || exists(target.Path)) {
			found = append(found, target)
		} else if !project && client.Installed(m) {
			found = append(found, UserTarget(client, m))
		}
	}
	return found
}

// open returns the target's content and our entry in it, which may be nil.
func (t Target) open() (*document, *Entry, error) {
	doc, err := open(t.Path, t.Client.Syntax)
	if err != nil {
		return nil, nil, err
	}
	entry, err := readEntry(doc, t)
	return doc, entry, err
}

// Entry returns our entry in the target, or nil if there is none.
func (t Target) Entry() (*Entry, error) {
	_, entry, err := t.open()
	return entry, err
}

// path returns the keys that lead to our entry, or to one of its fields.
func (t Target) path(field ...string) []string {
	return append([]string{t.Client.Key, EntryName}, field...)
}
