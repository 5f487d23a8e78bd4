package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/problem"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainUsage rewrites cobra's complaint about a command line as a cause and a fix.
func explainUsage(cmd *cobra.Command, err error, args []string) error {
	cause, fix, _ := strings.Cut(err.Error(), "\n") // only our own complaints have a fix
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		cause, fix = explainUnknownFlag(cmd, unknown)
	}
	if !cmd.HasParent() || cmd.Name() == "help" {
		fix = cmp.Or(suggestCommand(cmd.Root(), args), fix)
	}
	if fix == "" {
		fix = fmt.Sprintf("Run '%s --help' for usage", strings.TrimSuffix(cmd.CommandPath(), " help"))
	}
	return usagef("%s\n%s", withoutValues(cause, args), fix)
}

// explainUnknownFlag never repeats what follows the flag's name, which may be a token. The fix may be "".
func explainUnknownFlag(cmd *cobra.Command, unknown *pflag.NotExistError) (cause, fix string) {
	letters, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
	if len(letters) > 1 && cmd.Flag(letters) != nil {
		return "unknown flag: -" + letters, "A long flag takes two dashes: --" + letters
	}
	if letters != "" {
		return fmt.Sprintf("unknown flag: -%.3s", letters), adviseOnText(cmd)
	}
	cause, _, _ = strings.Cut(unknown.Error(), "' in -")
	nearest := problem.Nearest(unknown.GetSpecifiedName(), longFlags(cmd))
	if nearest != nil && cmd.Flags().NArg() == 0 {
		return cause, "Did you mean --" + nearest[0] + "?"
	}
	return cause, adviseOnText(cmd)
}

// adviseOnText says how to give a word that looks like a flag, or is "" for a command that takes no text.
func adviseOnText(cmd *cobra.Command) string {
	example, takesText := textCommands[cmd.Name()]
	if !takesText {
		return ""
	}
	if cmd.Flags().NArg() <= textStart(cmd, nil) { // quotes do not help a first word
		return fmt.Sprintf("See '%s --help'; if your text starts with a dash, put -- before it", cmd.CommandPath())
	}
	return "If it is part of the text, use quotes: " + example
}

func longFlags(cmd *cobra.Command) (names []string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}

// suggestCommand asks whether args were meant for one of root's commands, or for Clark. It may return "".
func suggestCommand(root *cobra.Command, args []string) string {
	_, words, _ := placeFlags(root, args)
	words = slices.DeleteFunc(words, func(word string) bool { return word == "help" })
	if len(words) == 0 {
		return ""
	}
	var names []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	if slices.Contains(names, words[0]) {
		return ""
	}
	ask := "To send it to Clark: clarkcant ask " + input.ShellWord(withoutValues(strings.Join(words, " "), args))
	nearest := problem.Suggest(words[0], names)
	switch {
	case strings.Contains(words[0], " "), nearest == "" && len(words) > 1:
		return ask
	case len(words) > 2:
		return nearest + "\n" + ask
	}
	return nearest
}

// withoutValues keeps a misplaced token or header out of a complaint about it.
func withoutValues(complaint string, args []string) string {
	for _, arg := range args {
		if mayBeSecret(arg) {
			complaint = strings.ReplaceAll(complaint, arg, "...")
		}
	}
	return complaint
}

// mayBeSecret is true of a long argument, unless it is a flag or a sentence.
func mayBeSecret(arg string) bool {
	const longestName = 20
	isLong := func(text string) bool { return len(text) > longestName }
	if !isLong(arg) || strings.HasPrefix(arg, "-") {
		return false
	}
	return strings.Contains(arg, ":") || slices.ContainsFunc(strings.Fields(arg), isLong)
}
