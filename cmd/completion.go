package cmd

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/schema"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion <" + strings.Join(shells, " | ") + ">",
		Short: "Print a shell's completion script",
		Long: `Print a shell's completion script. It completes commands and flags, and from
the node tool names, argument keys, and the ids of conversations, notices and
work.

Put the line for your shell in its start-up file. Bash needs the
bash-completion package, and zsh needs compinit to have run.`,
		Example: `  source <(clarkcant completion bash)
  source <(clarkcant completion zsh)
  clarkcant completion fish | source
  clarkcant completion powershell | Out-String | Invoke-Expression`,
		ValidArgsFunction: firstArgument(cobra.FixedCompletions(shells, cobra.ShellCompDirectiveNoFileComp)),
		RunE:              a.completion,
	}
}

// completionScript is what completion --json prints.
type completionScript struct {
	Script string `json:"script"`
}

func (a *app) completion(cmd *cobra.Command, args []string) (err error) {
	if len(args) != 1 {
		return usagef("completion needs the name of one shell\nChoose from: %s", strings.Join(shells, ", "))
	}
	var script strings.Builder
	root := cmd.Root()
	switch args[0] {
	case "bash":
		err = root.GenBashCompletionV2(&script, true)
	case "zsh":
		err = root.GenZshCompletion(&script)
	case "fish":
		err = root.GenFishCompletion(&script, true)
	case "powershell":
		err = root.GenPowerShellCompletionWithDesc(&script)
	default:
		err = usagef("%w", schema.Unknown("shell", args[0], shells))
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(completionScript{script.String()})
	}
	_, err = io.WriteString(a.stdout, script.String())
	return err
}
