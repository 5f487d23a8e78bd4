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
		c.paths, c.files = nil, nil
		c.notef("no files go with your next message now")
		return nil
	case typed == "":
		return input.Mistakef("/file needs a file\nFor example: /file notes.md")
	}
	paths := slices.Concat(c.paths, input.TypedPaths(typed))
	// They are read together, since their names and the limits depend on each other.
	files, err := compose.ReadFiles(paths)
	if err == nil {
		_, err = compose.New("", files)
	}
	if err != nil {
		return err
	}
	c.paths, c.files = paths, files
	for _, file := range slices.DeleteFunc(slices.Clone(files), compose.Source.Empty) {
		c.notef("%s (%s) goes with your next message", file.Name, compose.Size(len(file.Text)+len(file.Data)))
	}
	return nil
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
