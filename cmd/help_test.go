package cmd

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"clarkcant/discovery"
)

func TestAllHelpFitsEightyColumns(t *testing.T) {
	var check func(command *cobra.Command)
	check = func(command *cobra.Command) {
		var help strings.Builder
		a := &app{stdout: &help, stderr: &help, env: discovery.Environment{Getenv: func(string) string { return "" }}}
		args := append([]string{"help"}, strings.Fields(command.CommandPath())[1:]...)
		if status := a.run(t.Context(), args); status != exitOK || help.Len() == 0 {
			t.Errorf("%q ended with %d: %s", args, status, &help)
		}
		for line := range strings.Lines(help.String()) {
			if ansi.StringWidth(line) > 80 {
				t.Errorf("%s: %s", command.CommandPath(), line)
			}
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check((&app{}).rootCommand())
}
