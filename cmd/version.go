package cmd

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/spf13/cobra"
)

// version is stamped into releases by the linker.
var version string

var currentVersion = sync.OnceValue(func() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
})

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  clarkcant version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				platform := runtime.GOOS + "/" + runtime.GOARCH
				return a.printJSON(map[string]string{"version": currentVersion(), "go": runtime.Version(), "platform": platform})
			}
			_, err := fmt.Fprintln(a.stdout, "clarkcant version", currentVersion())
			return err
		},
	}
}
