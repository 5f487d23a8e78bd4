package compose

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clarkcant/internal/shell/input"
)

// ReadFiles reads, in order and each once, the files that paths and patterns name.
// More than a message could take is refused before any is read.
func ReadFiles(patterns []string) (sources []Source, _ error) {
	var paths []string
	named := map[string]bool{} // by itself, and not only by a pattern
	for _, pattern := range patterns {
		matches, err := expand(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			key := filepath.Clean(path)
			if _, listed := named[key]; !listed {
				paths = append(paths, path)
			}
			named[key] = named[key] || len(matches) == 1
		}
	}
	if err := checkRoom(paths); err != nil {
		return nil, err
	}
	for i, name := range shortNames(paths) {
		source, err := readFile(paths[i], name)
		switch {
		case err != nil:
			return nil, err
		case source.Empty() && named[filepath.Clean(paths[i])]:
			return nil, input.Mistakef("%s is empty\nLeave it out, or check that it was saved", paths[i])
		case source.Empty():
			source.Note = paths[i] + " is empty, so it is left out"
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// expand does what a POSIX shell does to a word, since quotes and Windows leave that to us. A file's own name is never a pattern.
func expand(pattern string) ([]string, error) {
	pattern = input.ExpandHome(pattern)
	if _, err := os.Lstat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[{") {
		return []string{pattern}, nil
	}
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	switch {
	case err != nil:
		return nil, unreadable(pattern, err)
	case len(matches) == 0:
		return nil, input.Mistakef("no file matches %s\nCheck the pattern, and the folder that you are in", pattern)
	}
	return matches, nil
}

// checkRoom looks only at each file's size and first bytes. What it cannot look at is left to readFile.
func checkRoom(paths []string) error {
	var others, text int
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
			continue
		}
		const telling = 512 // the bytes that decide a type
		start, err := readStart(path, telling)
		if err != nil {
			return err
		}
		switch size, isText := int(info.Size()), binaryType(start) == ""; {
		case size > maxFile, isText && size > MaxRawText:
			return tooLarge(path, Size(size))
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

// shortNames keeps of each path as much of its end as tells it from the others.
func shortNames(paths []string) []string {
	endings := make([][]string, len(paths))
	sharing := map[string]int{}
	for i, path := range paths {
		folders := strings.Split(filepath.ToSlash(strings.ToValidUTF8(filepath.Clean(path), "\ufffd")), "/")
		for from := len(folders) - 1; from >= 0; from-- {
			ending := strings.Join(folders[from:], "/")
			endings[i] = append(endings[i], ending)
			sharing[ending]++
		}
	}
	names := make([]string, len(paths))
	for i := range paths {
		for _, names[i] = range endings[i] {
			if sharing[names[i]] == 1 {
				break
			}
		}
	}
	return names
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
