package clients

import (
	"path/filepath"
	"slices"
)

// List is a setting in which a client names the only servers that may start, or those that may not.
type List struct {
	// Key leads to it from the top of a file, or with PerFolder set, from a folder's settings under FoldersKey.
	Key       []string
	PerFolder bool
	Allows    bool
	// OnlyForProjectEntries marks a list that says nothing about the entries in the user's file.
	OnlyForProjectEntries bool

	// files are where it can stand, relative to a project. Without any, it stands in the files that hold servers.
	files []string
}

// FilesOf returns the files that may hold one of the client's lists, when it is started in dir.
func (c Client) FilesOf(list List, m Machine, dir string) []string {
	if list.files != nil {
		var paths []string
		for _, file := range list.files {
			paths = append(paths, filepath.Join(dir, file))
		}
		return paths
	}
	paths := []string{c.UserFile(m)}
	if project, ok := c.ProjectFile(dir); ok && !list.PerFolder {
		paths = append(paths, project)
	}
	return slices.Compact(paths)
}
