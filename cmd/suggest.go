package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/input"
	"clarkcant/internal/ui"
)

// suggest writes a command for the user to paste. It repeats the flags that lead
// to the same node, except the secret ones.
func suggest(cmd *cobra.Command, words ...string) string {
	for _, name := range []string{
		discovery.KeyURL, discovery.KeyDataDir, discovery.KeyTokenFile, discovery.KeyAllowHTTP,
		discovery.KeyCAFile, discovery.KeyCertFile, discovery.KeyKeyFile, discovery.KeyHeaderFile,
	} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, fmt.Sprintf("--%s=%s", name, flag.Value))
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
