package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addGroup adds commands to root under a heading of its help.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, command := range commands {
		command.GroupID = heading
	}
	root.AddCommand(commands...)
}

// everydayFlags are the root's flags that every command's help lists. The others say how to reach a node.
var everydayFlags = []string{"help", "version", "json", "quiet", "timeout", "node"}

// connectingCommands are those whose job is to set up a connection, so their help lists every flag.
var connectingCommands = []string{"install", "doctor", "mcp", "node"}

// helpWidth is the most columns that a line of help takes.
const helpWidth = 80

const connectionHelp = `Every command takes these flags. Each setting comes from its flag, else from
CLARKCANT_<NAME>, else from clarkcant/config.toml in your config folder.
"clarkcant doctor" shows the ones in force.`

// tidyHelp moves the connection flags to a help topic of their own.
func tidyHelp(root *cobra.Command) {
	topic := &cobra.Command{Use: "connection", Short: "Flags that say where the node is and how to reach it"}
	root.AddCommand(topic)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	// Cobra would answer an unknown topic with every flag, and exit 0.
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		connection := connectionFlags(root)
		switch {
		case cmd == topic:
			cmd.Printf("%s\n\n%s", connectionHelp, connection.FlagUsagesWrapped(helpWidth))
		case slices.Contains(connectingCommands, topCommand(cmd).Name()):
			printHelp(cmd)
		default:
			// They are hidden only now, because completion leaves out hidden flags.
			connection.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
			printHelp(cmd)
			if cmd != root {
				cmd.Println("\nFor --url, --token-file and the like, run \"clarkcant help connection\".")
			}
		}
	})
}

// printHelp prints cobra's own layout, with the flags wrapped. A template of ours would link text/template, which adds 2 MB.
func printHelp(cmd *cobra.Command) {
	usage := cmd.UsageString()
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		usage = strings.Replace(usage, flags.FlagUsages(), flags.FlagUsagesWrapped(helpWidth), 1)
	}
	cmd.Printf("%s\n\n%s", strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short)), usage)
}

func connectionFlags(root *cobra.Command) *pflag.FlagSet {
	connection := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(everydayFlags, flag.Name) {
			connection.AddFlag(flag)
		}
	})
	return connection
}

// topCommand returns the root's own subcommand that cmd is, or is under.
func topCommand(cmd *cobra.Command) *cobra.Command {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd
}
