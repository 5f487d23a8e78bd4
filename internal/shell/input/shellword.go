package input

import (
	"runtime"
	"strings"
)

// ShellWord returns word as the user has to type it: in quotes if it needs them,
// for PowerShell on Windows and for a POSIX shell elsewhere.
func ShellWord(word string) string { return shellWord(word, runtime.GOOS) }

func shellWord(word, system string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@,+"
	switch {
	case word != "" && strings.Trim(word, plain) == "":
		return word
	case system == "windows": // where curly quotes end a string too
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
