package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/schema"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
)

func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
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
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) != 1 {
				return usagef("completion needs the name of one shell\nChoose from: %s", strings.Join(shells, ", "))
			}
			var script strings.Builder
			switch root := cmd.Root(); args[0] {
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
			body := rawjson.Object{}.With("script", rawjson.Quote(script.String())).JSON()
			return a.showReply(body, func(out ui.Screen) { out.Printf("%s", script.String()) })
		},
	}
}
