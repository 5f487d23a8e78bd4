package input

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TypedPaths reads paths that no shell has seen. They may start with ~, and be quoted, escaped
// or file:// addresses, as terminals write the files that are dropped on them.
func TypedPaths(typed string) []string {
	typed = strings.TrimSpace(typed)
	if _, err := os.Lstat(localPath(typed)); err == nil {
		return []string{localPath(typed)} // one name, with its spaces
	}
	var paths []string
	for _, word := range splitWords(typed, runtime.GOOS) {
		paths = append(paths, localPath(word.text))
	}
	return paths
}

// MentionedFiles returns the files on this machine whose paths stand in a message.
func MentionedFiles(message string) (paths []string) {
	for _, word := range splitWords(message, runtime.GOOS) {
		path := localPath(strings.TrimRight(strings.TrimLeft(word.text, "(`@"), ")`.,:;?!"))
		isBareWord := !strings.ContainsAny(path, `./\`)
		isOnShare := len(filepath.VolumeName(path)) > len("C:") // a look at it would contact its server
		if isBareWord || isOnShare {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// CompletePath completes the last path in typed. It returns the names that fit, if there are several.
func CompletePath(typed string) (completed string, choices []string) {
	// With one more letter, a space at the end starts a word unless it is quoted or escaped.
	words := splitWords(typed+"x", runtime.GOOS)
	last := words[len(words)-1]
	folder, prefix := filepath.Split(strings.TrimSuffix(last.text, "x"))
	within := filepath.Clean(localPath(folder))
	entries, _ := os.ReadDir(within) // what cannot be listed completes nothing
	for _, entry := range entries {
		name := entry.Name()
		hidden := prefix == "" && name[0] == '.'
		if hidden || !strings.HasPrefix(name, prefix) {
			continue
		}
		if info, err := os.Stat(filepath.Join(within, name)); err == nil && info.IsDir() {
			name += string(filepath.Separator)
		}
		choices = append(choices, name)
	}
	if len(choices) == 0 {
		return typed, nil
	}
	common := choices[0] // the names are sorted, so what the first and the last share, all do
	for !strings.HasPrefix(choices[len(choices)-1], common) {
		_, size := utf8.DecodeLastRuneInString(common)
		common = common[:len(common)-size]
	}
	completed = typed[:last.start] + TypedWord(folder+common)
	switch {
	case len(choices) > 1:
		return completed, choices
	case strings.HasSuffix(common, string(filepath.Separator)):
		return completed, nil
	}
	return completed + " ", nil
}

// TypedWord writes a path so that TypedPaths reads it as one.
func TypedWord(path string) string {
	if runtime.GOOS != "windows" {
		return strings.NewReplacer(`\`, `\\`, " ", `\ `, "\t", "\\\t", "\n", "\\\n", "'", `\'`, `"`, `\"`).Replace(path)
	}
	if strings.ContainsAny(path, " '") {
		return `"` + path + `"`
	}
	return path
}

// word is a word without its quotes, and where it starts.
type word struct {
	text  string
	start int
}

// splitWords divides text as a shell would. A quote after a letter is an apostrophe, and on Windows a backslash is no escape.
func splitWords(typed, system string) (words []word) {
	var text strings.Builder
	var quote rune
	var escaped, afterLetter bool
	start := -1 // between words
	for i, r := range typed {
		if start < 0 {
			start = i
			afterLetter = false
		}
		switch {
		case escaped:
			text.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && system != "windows":
			escaped = true
		case r == quote:
			quote = 0
		case quote != 0:
			text.WriteRune(r)
		case (r == '\'' || r == '"') && !afterLetter:
			quote = r
		case r <= ' ' && unicode.IsSpace(r): // macOS has other spaces in the names of screenshots
			if text.Len() > 0 {
				words = append(words, word{text.String(), start})
			}
			text.Reset()
			start = -1
		default:
			text.WriteRune(r)
			afterLetter = unicode.IsLetter(r) || unicode.IsDigit(r)
		}
	}
	if text.Len() > 0 {
		words = append(words, word{text.String(), start})
	}
	return words
}

// ExpandHome resolves the ~/ at the start of a path.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	return filepath.Join(home, path[len("~/"):])
}

// localPath resolves ~, and the file:// address of a file on this machine.
func localPath(path string) string {
	address, err := url.Parse(path)
	if err != nil || address.Scheme != "file" || address.Path == "" {
		return ExpandHome(path)
	}
	host, _ := os.Hostname()
	isHere := address.Host == "" || address.Host == "localhost" || strings.EqualFold(address.Host, host)
	if !isHere {
		return path
	}
	if filepath.VolumeName(address.Path[1:]) != "" { // file:///C:/Users
		return filepath.FromSlash(address.Path[1:])
	}
	return filepath.FromSlash(address.Path)
}
