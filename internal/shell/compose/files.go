package compose

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clarkcant/internal/shell/input"
)

// Files is what some paths and patterns name.
type Files struct {
	Sources []Source
	// Matched has the names of the sources that only a pattern chose.
	Matched []string
	// Notes tell the user what the patterns left out.
	Notes []string
}

// choice is a file that is to be read.
type choice struct {
	path string
	// name is the path as it was typed, or as a pattern matched it.
	name  string
	named bool // by itself, and not only by a pattern
}

// ReadFiles reads, in order and each once, the files that paths and patterns name.
// More than a message could take is refused before any is read.
func ReadFiles(given []string) (Files, error) {
	chosen, notes, err := choose(given)
	if err != nil {
		return Files{}, err
	}
	if err := checkRoom(chosen); err != nil {
		return Files{}, err
	}
	files := Files{Notes: notes}
	for _, file := range chosen {
		source, err := readFile(file.path, strings.ToValidUTF8(file.name, "\ufffd"))
		switch {
		case err != nil:
			return Files{}, err
		case source.Empty() && file.named:
			return Files{}, input.Mistakef("%s is empty\nLeave it out, or check that it was saved", file.name)
		case source.Empty():
			files.Notes = append(files.Notes, file.name+" is empty, so it is left out")
			continue
		case !file.named:
			files.Matched = append(files.Matched, source.Name)
		}
		files.Sources = append(files.Sources, source)
	}
	return files, nil
}

// choose expands the patterns, since quotes and Windows leave that to us.
func choose(given []string) (chosen []*choice, notes []string, _ error) {
	byPath := map[string]*choice{}
	add := func(file choice) {
		key := filepath.Clean(file.path)
		if byPath[key] == nil {
			byPath[key] = &file
			chosen = append(chosen, &file)
		}
		if file.named {
			*byPath[key] = file
		}
	}
	for _, typed := range given {
		path := input.ExpandHome(typed)
		if !isPattern(path) {
			add(choice{path: path, name: typed, named: true})
			continue
		}
		matches, ignored, err := match(path)
		if err != nil {
			return nil, nil, err
		}
		for _, match := range matches {
			add(choice{path: match, name: match})
		}
		if ignored > 0 {
			notes = append(notes, fmt.Sprintf("%s leaves out %d file(s) that git ignores", typed, ignored))
		}
	}
	return chosen, notes, nil
}

// isPattern is false for a file's own name, such as [id].tsx.
func isPattern(path string) bool {
	_, err := os.Lstat(path)
	return err != nil && strings.ContainsAny(path, "*?[{")
}

// match returns the files that fit a pattern, without those that are hidden or that git ignores. It counts the latter.
func match(pattern string) (matches []string, ignored int, _ error) {
	all, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, 0, unreadable(pattern, err)
	}
	if len(all) == 0 {
		return nil, 0, input.Mistakef("no file matches %s\nCheck the pattern, and the folder that you are in", pattern)
	}
	base, _ := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	matches, err = withoutIgnored(filepath.FromSlash(base), all)
	if err != nil {
		return nil, 0, err
	}
	if len(matches) == 0 {
		return nil, 0, input.Mistakef("git ignores every file that matches %s, and a pattern skips those\nTo send one, name it: %s", pattern, input.ShellWord(all[0]))
	}
	return matches, len(all) - len(matches), nil
}

// checkRoom looks only at each file's size and first bytes. What it cannot look at is left to readFile.
func checkRoom(files []*choice) error {
	var others, text int
	for _, file := range files {
		info, err := os.Stat(file.path)
		if err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
			continue
		}
		const telling = 512 // the bytes that decide a type
		start, err := readStart(file.path, telling)
		if err != nil {
			return err
		}
		size := int(info.Size())
		isText := typeByStart(start) == ""
		switch {
		case size > maxFile, isText && size > MaxRawText:
			return tooLarge(file.name, Size(size))
		case isText:
			text += size
		default:
			others++
		}
	}
	if text > MaxRawText {
		return tooLarge("the text of these files", Size(text))
	}
	if others > maxAttachments {
		return input.Mistakef("this needs %d attachments, and a message takes %d\nSend that many, and the rest with ask --continue", others, maxAttachments)
	}
	return nil
}

func readFile(path, name string) (Source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Source{}, input.Mistakef("%s is a folder\nName the files in it, or give a pattern such as %s", path, input.ShellWord(filepath.Join(path, "*")))
	}
	data, err := readStart(path, maxFile+1)
	if err != nil {
		return Source{}, err
	}
	return SourceOf(name, data)
}

func readStart(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil, unreadable(path, err)
	}
	return data, nil
}

func unreadable(name string, err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return input.Mistakef("cannot read %s: %w\nCheck its name and its permissions", name, err)
}
