package talk

import (
	"slices"
	"strings"

	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
)

func (c *chat) attach(typed string) error {
	switch {
	case typed == "" && c.files != nil:
		c.dropFiles()
		c.notef("no files go with your next message now")
		return nil
	case typed == "":
		return input.Mistakef("/file needs a file\nFor example: /file notes.md")
	}
	paths := slices.Concat(c.paths, input.TypedPaths(typed))
	// They are read together, since the limits are on all of them.
	files, err := compose.ReadFiles(paths)
	if err == nil {
		_, err = compose.New("", files.Sources)
	}
	if err != nil {
		return err
	}
	c.paths = paths
	c.files = files.Sources
	for _, file := range c.files {
		c.notef("%s (%s) goes with your next message", file.Name, compose.Size(len(file.Text)+len(file.Data)))
	}
	for _, note := range files.Notes {
		c.notef("%s", note)
	}
	return nil
}

func (c *chat) dropFiles() {
	c.paths = nil
	c.files = nil
}

// hintAtFiles says that a message names files that do not go with it.
func (c *chat) hintAtFiles(message string) {
	const longestSearched = 2000 // more is a pasted log, whose paths are not meant
	if !c.Person || len(message) > longestSearched {
		return
	}
	var words []string
	for _, path := range input.MentionedFiles(message) {
		if word := input.TypedWord(path); !slices.Contains(c.paths, path) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	if words != nil {
		c.notef("Clark gets the path and not the file\nTo attach it: /file %s", strings.Join(words, " "))
	}
}
