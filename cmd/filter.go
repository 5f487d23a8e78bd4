package cmd

import (
	"github.com/spf13/cobra"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
)

// toolFilter reads the filter's settings. Denying an unknown tool is an error, since a misspelt name
// would leave a tool open. Allowing one only gets a warning, since a newer node may have it.
func (a *app) toolFilter(settings *discovery.Settings) (bridge.Filter, error) {
	allow := settings.Get(discovery.KeyAllowTool)
	deny := settings.Get(discovery.KeyDenyTool)
	filter := bridge.Filter{ReadOnly: settings.Get(discovery.KeyReadOnly).On(), Allow: allow.Values, Deny: deny.Values}
	for _, name := range filter.Deny {
		if err := unknownTool(name); err != nil {
			return filter, deny.PartWith(name).Wrap(err)
		}
		if filter.Allows(name) {
			a.notef("%v", deny.PartWith(name).Errorf("%s stays open while a tool that starts a reply is", name))
		}
	}
	for _, name := range filter.Allow {
		if err := unknownTool(name); err != nil {
			a.notef("%v", allow.Wrap(err))
		} else if !filter.Allows(name) {
			a.notef("%v", allow.Errorf("%s stays hidden, because read-only or deny-tool closes it", name))
		}
	}
	return filter, nil
}

// unknownTool returns nil for a name that we know.
func unknownTool(name string) error {
	if _, known := tools.Find(name); known {
		return nil
	}
	var names []string
	for _, tool := range tools.All {
		names = append(names, tool.Name)
	}
	return schema.Unknown("tool", name, names)
}

// completeFilters makes the filter's flags offer the tools' names, on command and all under it.
func completeFilters(command *cobra.Command) {
	var names []cobra.Completion
	for _, tool := range tools.All {
		names = append(names, cobra.CompletionWithDesc(tool.Name, tool.Title))
	}
	for _, flag := range []string{discovery.KeyAllowTool, discovery.KeyDenyTool} {
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // most commands lack the flag
	}
	for _, child := range command.Commands() {
		completeFilters(child)
	}
}
