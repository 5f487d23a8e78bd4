package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"clarkcant/internal/node/rest"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// textCommands take free text as their arguments, in which a word can look like a flag.
var textCommands = map[string]string{
	"ask":    `clarkcant ask "what does rm -rf do"`,
	"answer": `clarkcant answer last "run rm -rf"`,
	"search": `clarkcant search "rm -rf"`,
	"new":    `clarkcant new "Notes on rm -rf"`,
}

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

// checkSwitchInText refuses a one-letter switch in the middle of unquoted text, as
// in `ask what does echo -n do`, where the word would silently go missing.
func checkSwitchInText(cmd *cobra.Command, words, args []string) error {
	example, ok := textCommands[cmd.Name()]
	for i := 1; ok && i < len(args)-1 && args[i] != "--"; i++ {
		if len(args[i]) != 2 || args[i][0] != '-' || !slices.Contains(words, args[i-1]) || !slices.Contains(words, args[i+1]) {
			continue
		}
		if flag := cmd.Flags().ShorthandLookup(args[i][1:]); flag != nil && flag.NoOptDefVal != "" {
			return fmt.Errorf("%s stands in the middle of the text\nPut a flag first, or the text in quotes: %s", args[i], example)
		}
	}
	return nil
}

// explainFlagInText gives the real fix when a flag with a value, in the middle of unquoted
// text, is what failed, as in `ask what does tail -f do`.
func explainFlagInText(cmd *cobra.Command, err error, args []string) error {
	example, ok := textCommands[cmd.Name()]
	words := cmd.Flags().Args()
	cause, _, _ := strings.Cut(err.Error(), "\n")
	for i := 2; ok && i < len(args)-1; i++ {
		inText := slices.Contains(words, args[i-2]) && slices.Contains(words, args[i-1])
		noFile := args[i] == "-f" && errors.Is(err, fs.ErrNotExist)
		noConversation := args[i] == "-c" && !strings.HasPrefix(args[i+1], "conv_") && cause == rest.NoConversation(args[i+1]).Cause
		if inText && (noFile || noConversation) {
			return explained{err, fmt.Sprintf("%s\nIf %s is part of the text, use quotes: %s", cause, args[i], example)}
		}
	}
	return err
}

// explained is an error in other words, with the same exit status.
type explained struct {
	cause error
	words string
}

func (e explained) Error() string { return e.words }
func (e explained) Unwrap() error { return e.cause }
