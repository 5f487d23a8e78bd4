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
	cause, fix := err.Error(), fmt.Sprintf("Run '%s --help' for usage", strings.TrimSuffix(cmd.CommandPath(), " help"))
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// What follows the name may be a token, so it is never repeated.
		cause, _, _ = strings.Cut(cause, "' in -")
		letters, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
		if letters != "" {
			cause = fmt.Sprintf("unknown flag: -%.3s", letters)
		}
		if len(letters) > 1 && cmd.Flag(letters) != nil {
			cause, fix = "unknown flag: -"+letters, "A long flag takes two dashes: --"+letters
		} else if nearest := problem.Nearest(unknown.GetSpecifiedName(), longFlags(cmd)); letters == "" && nearest != nil && cmd.Flags().NArg() == 0 {
			fix = "Did you mean --" + nearest[0] + "?"
		} else if example, ok := textCommands[cmd.Name()]; ok {
			fix = "If it is part of the text, use quotes: " + example
			if cmd.Flags().NArg() == 0 || (cmd.Name() == "answer" && cmd.Flags().NArg() == 1) { // quotes do not help a first word
				fix = fmt.Sprintf("See '%s --help'; if your text starts with a dash, put -- before it", cmd.CommandPath())
			}
		}
	}
	if !cmd.HasParent() || cmd.Name() == "help" {
		fix = cmp.Or(suggestCommand(cmd.Root(), args), fix)
	}
	if own, ownFix, ok := strings.Cut(cause, "\n"); ok {
		cause, fix = own, ownFix
	}
	return usagef("%s\n%s", withoutValues(cause, args), fix)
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
	if words = slices.DeleteFunc(words, func(word string) bool { return word == "help" }); len(words) == 0 {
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
	var fixes []string
	if nearest := problem.Suggest(words[0], names); nearest != "" && !strings.Contains(words[0], " ") {
		fixes = append(fixes, nearest)
	}
	if text := strings.Join(words, " "); strings.Contains(text, " ") && (fixes == nil || len(words) > 2) {
		fixes = append(fixes, "To send it to Clark: clarkcant ask "+input.ShellWord(withoutValues(text, args)))
	}
	return strings.Join(fixes, "\n")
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
