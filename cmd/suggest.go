package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

// suggest writes a command for the user to paste. It repeats the flags that lead
// to the same node, except the secret ones.
func suggest(cmd *cobra.Command, words ...string) string {
	for _, setting := range discovery.Catalog {
		if !discovery.OfNode(setting.Name) || setting.Secret {
			continue
		}
		if flag := cmd.Flag(setting.Name); flag.Changed {
			words = append(words, fmt.Sprintf("--%s=%s", setting.Name, flag.Value))
		}
	}
	line := "clarkcant"
	for _, word := range words {
		line += " " + input.ShellWord(word)
	}
	return line
}

// suggester is suggest for the views.
func suggester(cmd *cobra.Command) ui.Suggest {
	return func(words ...string) string { return suggest(cmd, words...) }
}

// withNode returns err's text, with a reminder that a command which it names needs --node too.
func (a *app) withNode(err error) string {
	if _, badSetting := errors.AsType[*discovery.Error](err); a.node == "" || badSetting {
		return err.Error()
	}
	return err.Error() + "\nTo reach this node with another command, add " + input.ShellWord("--node="+a.node)
}
