package cmd

import (
	"errors"

	"github.com/spf13/cobra"
)

const instructionsElsewhere = `"instructions check" is not part of this program
Run it with @clarkcant/cli, from a checkout of digitopvn/clarkcant`

func (a *app) instructionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "instructions check [path]",
		Short:              "Say where upstream's checker of instruction files lives",
		Hidden:             true,
		Long:               instructionsElsewhere + ".",
		Example:            `  clarkcant instructions check`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		// It fails, so that a script which relies on the check does not pass unchecked.
		RunE: func(*cobra.Command, []string) error { return errors.New(instructionsElsewhere) },
	}
}
