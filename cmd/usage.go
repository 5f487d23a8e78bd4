package cmd

import (
	"errors"
	"fmt"
	"strings"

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
		} else if example, ok := textCommands[cmd.Name()]; ok {
			fix = "If it is part of the text, use quotes: " + example
			if cmd.Flags().NArg() == 0 || (cmd.Name() == "answer" && cmd.Flags().NArg() == 1) { // quotes do not help a first word
				fix = fmt.Sprintf("See '%s --help'; if your text starts with a dash, put -- before it", cmd.CommandPath())
			}
		}
	}
	if complaint, guesses, ok := strings.Cut(cause, "\n\nDid you mean this?"); ok {
		cause, fix = complaint, "Did you mean "+strings.Join(strings.Fields(guesses), " or ")+"?"
	} else if own, ownFix, ok := strings.Cut(cause, "\n"); ok {
		cause, fix = own, ownFix
	}
	return usagef("%s\n%s", withoutValues(cause, args), fix)
}

// withoutValues keeps a misplaced token or header out of a complaint about it.
func withoutValues(complaint string, args []string) string {
	const longestName = 20
	for _, arg := range args {
		if len(arg) > longestName && !strings.HasPrefix(arg, "-") {
			complaint = strings.ReplaceAll(complaint, arg, "...")
		}
	}
	return complaint
}
