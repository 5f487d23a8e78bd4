package compose

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/files"
)

// ignoreLists asks git, once for each repository, what it ignores there.
type ignoreLists struct {
	// repositories has each folder's repository, or "" if it is in none.
	repositories map[string]string
	// ignored has the files, and the folders of which every file is ignored.
	ignored map[string]bool
}

// withoutIgnored returns the paths that git does not ignore. They all lie below base.
func withoutIgnored(base string, paths []string) (kept []string, _ error) {
	// A link may lead into the middle of a repository.
	resolved, err := realPath(base)
	if err != nil {
		return nil, unreadable(base, err)
	}
	lists := ignoreLists{repositories: map[string]string{}, ignored: map[string]bool{}}
	for _, path := range paths {
		below, err := filepath.Rel(base, path)
		if err != nil {
			return nil, unreadable(path, err)
		}
		ignored, err := lists.ignoresLinkOrTarget(filepath.Join(resolved, below))
		if err != nil {
			return nil, err
		}
		if !ignored {
			kept = append(kept, path)
		}
	}
	return kept, nil
}

// realPath returns the absolute path without links.
func realPath(path string) (string, error) {
	// filepath.Abs would go up from $PWD, which after a cd through a link has other parents.
	if strings.HasPrefix(path, "..") {
		here, err := syscall.Getwd()
		if err != nil {
			return "", err
		}
		path = filepath.Join(here, path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (l ignoreLists) ignoresLinkOrTarget(path string) (bool, error) {
	if ignored, err := l.ignores(path); ignored || err != nil {
		return ignored, err
	}
	target, err := realPath(path)
	if err != nil {
		return false, unreadable(path, err)
	}
	return l.ignores(target)
}

func (l ignoreLists) ignores(path string) (bool, error) {
	repository, err := l.repositoryOf(filepath.Dir(path))
	if repository == "" || err != nil {
		return false, err
	}
	for ; path != repository; path = filepath.Dir(path) {
		if l.ignored[path] {
			return true, nil
		}
	}
	return false, nil
}

// repositoryOf returns the nearest folder that has a .git, and reads its list if it is new.
func (l ignoreLists) repositoryOf(folder string) (repository string, err error) {
	repository, known := l.repositories[folder]
	if known {
		return repository, nil
	}
	switch parent := filepath.Dir(folder); {
	case files.Exists(filepath.Join(folder, ".git")):
		repository = folder
		err = l.askGit(repository)
	case parent != folder:
		repository, err = l.repositoryOf(parent)
	}
	l.repositories[folder] = repository
	return repository, err
}

func (l ignoreLists) askGit(repository string) error {
	// A repository's own settings could name any program as its fsmonitor.
	git := exec.Command("git", "-C", repository, "-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	list, err := git.Output()
	if err != nil {
		cause := err.Error()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			firstLine, _, _ := strings.Cut(string(exit.Stderr), "\n")
			cause = cmp.Or(firstLine, cause)
		}
		return input.Mistakef("cannot ask git which files it ignores in %s: %s\nName the files one by one, in place of a pattern", repository, cause)
	}
	for path := range strings.SplitSeq(string(list), "\x00") {
		if path != "" {
			l.ignored[filepath.Join(repository, path)] = true
		}
	}
	return nil
}
