package setup

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/sys/files"
	"clarkcant/internal/wire/problem"
)

// Binary is the running program.
type Binary struct {
	// Executable is its file, Invoked the name that started it, and SearchPath the shell's PATH.
	Executable, Invoked, SearchPath string
	Home                            string
}

// StablePath returns an absolute path that starts the binary and survives upgrades.
// Package managers and version managers move the file, and keep a link or a shim.
// If the path will not survive, note says so.
func (b Binary) StablePath(ctx context.Context) (path, note string, err error) {
	if temporary(b.Executable) {
		return "", "", problem.Newf("this binary is a temporary one from `go run`, so a client could not start it later").Fixf("Run `go install ./cmd/clarkcant`, then `clarkcant install`")
	}
	if _, err := os.Stat(b.Executable); err != nil {
		return "", "", err
	}
	shim := b.shim()
	for _, path := range b.links() {
		// A version manager also puts the version's own folder on PATH.
		isVersionsOwn := shim != "" && path == b.Executable
		if files.Same(path, b.Executable) && !isVersionsOwn {
			return path, "", nil
		}
	}
	switch {
	case shim == "":
		return b.Executable, "", nil
	case b.startsWithoutShell(ctx, shim):
		return shim, "", nil
	}
	return b.Executable, "the shim " + shim + " works only in your shell, so entries name this version's own file\nRun `clarkcant install` again after each upgrade", nil
}

// links returns the paths that may lead to the binary, best first.
func (b Binary) links() []string {
	var paths []string
	for _, dir := range filepath.SplitList(b.SearchPath) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, filepath.Base(b.Invoked)), filepath.Join(dir, filepath.Base(b.Executable)))
		}
	}
	if link, err := filepath.Abs(b.Invoked); err == nil {
		paths = append(paths, link)
	}
	// mise and Scoop keep a link beside each version's folder.
	for _, version := range parentsOf(b.Executable) {
		for _, alias := range []string{"latest", "current"} {
			paths = append(paths, filepath.Join(filepath.Dir(version), alias, strings.TrimPrefix(b.Executable, version)))
		}
	}
	return paths
}

// shim returns the version manager's stand-in for the binary, or "". Such a manager
// keeps a folder named shims beside the one that holds the versions.
func (b Binary) shim() string {
	for _, dir := range parentsOf(b.Executable) {
		holdsVersions := slices.Contains([]string{"installs", "versions", "apps", "tools"}, filepath.Base(dir))
		shim := filepath.Join(filepath.Dir(dir), "shims", filepath.Base(b.Executable))
		if holdsVersions && files.Exists(shim) {
			return shim
		}
	}
	return ""
}

// startsWithoutShell tries the shim as an app would start it.
func (b Binary) startsWithoutShell(ctx context.Context, shim string) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version := func(program string) []byte {
		command := exec.CommandContext(ctx, program, "--version")
		command.Dir = string(filepath.Separator)
		command.WaitDelay = time.Second
		command.Env = []string{"HOME=" + b.Home, "USERPROFILE=" + b.Home, "PATH=/usr/bin:/bin"}
		text, _ := command.Output()
		return text
	}
	text := version(shim)
	return len(text) > 0 && bytes.Equal(text, version(b.Executable))
}

// parentsOf returns the folders above path, nearest first, without the root.
func parentsOf(path string) (parents []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		parents = append(parents, dir)
	}
	return parents
}

// isThisBinary recognises the running binary under whatever name the user gave it.
func isThisBinary(path string) bool {
	executable, _ := os.Executable()
	return files.Same(path, executable)
}

// temporary recognises go-build123/b001/exe/name, and the build cache's <hash>-d/name.
func temporary(executable string) bool {
	dir := filepath.Dir(executable)
	hash, cached := strings.CutSuffix(filepath.Base(dir), "-d")
	inBuildCache := cached && len(hash) == 64
	inBuildFolder := filepath.Base(dir) == "exe" && strings.Contains(dir, "go-build")
	return inBuildCache || inBuildFolder
}
