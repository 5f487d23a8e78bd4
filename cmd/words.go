package cmd

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// textCommands take free words as their arguments, of which one can look like a flag.
var textCommands = map[string]string{
	"ask":    `clarkcant ask "what does rm -rf do"`,
	"answer": `clarkcant answer last "run rm -rf"`,
	"search": `clarkcant search "rm -rf"`,
	"new":    `clarkcant new "Notes on rm -rf"`,
}

// placedFlag is a flag, or "--", with the number of words that stand before it.
type placedFlag struct {
	name, value string
	typed       string // with its dashes
	wordsBefore int
}

// placeFlags reads args as cmd would, but sets nothing.
func placeFlags(cmd *cobra.Command, args []string) (placed []placedFlag, words []string, _ error) {
	cmd.InitDefaultHelpFlag()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(cmd.Flags())
	err := flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		typed := "--" + flag.Name
		if flag.Shorthand != "" && !slices.Contains(args, typed) {
			typed = "-" + flag.Shorthand
		}
		placed = append(placed, placedFlag{name: flag.Name, value: value, typed: typed, wordsBefore: flags.NArg()})
		return nil
	})
	if flags.ArgsLenAtDash() >= 0 {
		placed = append(placed, placedFlag{typed: "--", wordsBefore: flags.ArgsLenAtDash()})
	}
	return placed, flags.Args(), err
}

// commandFirst moves the command's name ahead of the flags before it. Cobra does not know
// a command's own flags until it has found the command, and takes each to have a value.
func commandFirst(root *cobra.Command, args []string) []string {
	if len(args) == 0 || !strings.HasPrefix(args[0], "-") {
		return args
	}
	ordered := args
	for i := 1; i < len(args) && args[i-1] != "--"; i++ {
		before, word, after := args[:i], args[i:i+1], args[i+1:]
		cmd, _, _ := root.Find(word)
		if cmd == root {
			continue
		}
		_, words, err := placeFlags(cmd, before)
		_, isFlagsValue := errors.AsType[*pflag.ValueRequiredError](err)
		if isFlagsValue || len(words) > 0 {
			continue
		}
		ordered = slices.Concat(word, before, after)
		if err == nil { // otherwise this word may be the value of a later command's flag
			break
		}
	}
	return ordered
}

// checkWords refuses a flag that may be one of the free words, as in `ask why is there no output from tail -f app.log`.
// Either reading may send something that was not meant.
func checkWords(root *cobra.Command, args []string) error {
	cmd, args, _ := root.Find(args)
	example, takesText := textCommands[cmd.Name()]
	if !takesText {
		return nil
	}
	placed, words, err := placeFlags(cmd, args)
	if err != nil {
		return nil //nolint:nilerr // cobra reports it
	}
	if !utf8.ValidString(strings.Join(words, " ")) {
		return usagef("the words are not UTF-8 text\nSet your terminal or script to UTF-8")
	}
	start := textStart(cmd, placed)
	for i, flag := range placed {
		following := words[flag.wordsBefore:]
		if i+1 < len(placed) {
			following = words[flag.wordsBefore:placed[i+1].wordsBefore]
		}
		if flag.name == "file" {
			if err := checkNotFiles(flag.value, following); err != nil {
				return err
			}
		}
		const doubt = "so it may be a flag or part of the text\nPut flags first, and the text in quotes: "
		textBefore := flag.wordsBefore - start
		if textBefore > 0 && flag.wordsBefore < len(words) {
			return usagef("%s stands between two words, %s", flag.typed, doubt+example)
		}
		if textBefore > 1 && !isHarmlessLast(cmd, flag) {
			return usagef("%s follows several unquoted words, %s", flag.typed, doubt+example)
		}
	}
	return nil
}

// textStart returns how many of a command's words come before its text.
func textStart(cmd *cobra.Command, placed []placedFlag) int {
	namesConversation := func(flag placedFlag) bool { return flag.name == "conversation" }
	if cmd.Name() == "answer" && !slices.ContainsFunc(placed, namesConversation) {
		return 1
	}
	return 0
}

// isHarmlessLast reports whether no harm comes of obeying a flag that was meant as the last words.
// A search stores nothing, but a connection's flag could still send the token elsewhere.
func isHarmlessLast(cmd *cobra.Command, flag placedFlag) bool {
	return cmd.Name() == "search" && connectionFlags(cmd.Root()).Lookup(flag.name) == nil
}

// checkNotFiles refuses the words that follow a file's flag if they start with further files, as after `-f *.py`.
func checkNotFiles(file string, words []string) error {
	for _, word := range words {
		info, _ := os.Stat(word)
		if info == nil {
			break
		}
		// A folder such as "test" or "build" is also a common word.
		if !info.IsDir() || filepath.Base(word) != word {
			return usagef("-f takes one file, %s, so %s would be sent as a word and not as a file\n"+
				`Put a pattern in quotes, as in -f "*.py", or -f before each file. If it is a word, put -- before the words`, file, word)
		}
	}
	return nil
}
