package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RoutePath returns a REST path with its leading slash, which may be left out. It also
// undoes what Git Bash does to a path that has one: /node arrives as C:/Program Files/Git/node.
// bashFolder is where that shell says that it is installed, or "".
func RoutePath(typed, bashFolder string) (string, error) {
	beforeQuery, _, _ := strings.Cut(typed, "?")
	switch {
	case typed == "":
		return "", errors.New("the path is empty\nGive one such as /node")
	case strings.HasPrefix(typed, "/"):
		return typed, nil
	case strings.HasPrefix(typed[1:], ":/"):
		return withoutBashFolder(typed, bashFolder)
	case strings.Contains(beforeQuery, "://"):
		return "", errors.New("api takes a path, not a whole URL\nGive the path alone, such as /node, and the node's address with --url")
	}
	return "/" + typed, nil
}

func withoutBashFolder(typed, bashFolder string) (string, error) {
	root := strings.TrimSuffix(strings.ReplaceAll(bashFolder, `\`, "/"), "/")
	root = strings.TrimSuffix(strings.TrimSuffix(root, "/bin"), "/usr")
	if path, found := strings.CutPrefix(typed, root+"/"); found {
		return "/" + path, nil
	}
	folders := strings.Split(typed, "/")
	isRoot := func(name string) bool { return name == "Git" || name == "PortableGit" || name == "msys64" }
	if i := slices.IndexFunc(folders, isRoot); i >= 0 {
		return "/" + strings.Join(folders[i+1:], "/"), nil
	}
	return "", fmt.Errorf("the shell has turned the path into a file's: %q\nLeave out the leading slash, as in: clarkcant api GET node", typed)
}
