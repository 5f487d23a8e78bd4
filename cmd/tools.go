package cmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
	"clarkcant/internal/ui"
)

func (a *app) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools [name]",
		Short: "List the node's MCP tools, or describe one",
		Example: `  clarkcant tools
  clarkcant tools ask_clark`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(a.completeCall),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withTools(cmd.Context(), cmd, func(_ *session, listed toolList) error {
				if len(args) == 0 {
					return a.showReply(listed.json(), listed.print)
				}
				tool, err := listed.find(args[0])
				if err != nil {
					return err
				}
				return a.showReply(tool.raw, tool.describe)
			})
		},
	}
}

// listedTool is a tool, and its entry as the node wrote it.
type listedTool struct {
	tools.Tool
	raw jsontext.Value
}

type toolList []listedTool

// withTools runs use in a session of the bridge, with every page of the node's tools.
func (a *app) withTools(ctx context.Context, cmd *cobra.Command, use func(*session, toolList) error) error {
	settings, err := a.settings(cmd)
	if err != nil {
		return err
	}
	mcp, err := a.openSession(ctx, settings)
	if err != nil {
		return err
	}
	defer mcp.close()

	var listed toolList
	var params rawjson.Object
	for seen := map[string]bool{"": true}; ; {
		result, err := mcp.call(ctx, "tools/list", json.RawMessage(params.JSON()))
		if err != nil {
			return err
		}
		page := rawjson.ObjectOf(jsontext.Value(result))
		for _, raw := range rawjson.Items(page.Get("tools"), rpc.MaxAnswer) {
			tool := listedTool{raw: raw}
			if err := json.Unmarshal(raw, &tool.Tool); err != nil {
				return fmt.Errorf("the node lists a tool of an unexpected shape: %w", err)
			}
			listed = append(listed, tool)
		}
		cursor := rawjson.String(page.Get("nextCursor"))
		if seen[cursor] {
			return use(mcp, listed)
		}
		seen[cursor], params = true, params.With("cursor", rawjson.Quote(cursor))
	}
}

func (l toolList) find(name string) (listedTool, error) {
	var names []string
	for _, tool := range l {
		names = append(names, tool.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return l[i], nil
	}
	return listedTool{}, usageError{input.Unknown("tool", name, names)}
}

func (l toolList) json() []byte {
	var entries []jsontext.Value
	for _, tool := range l {
		entries = append(entries, tool.raw)
	}
	return rawjson.Object{}.With("tools", rawjson.Array(entries)).JSON()
}

func (l toolList) print(out ui.Screen) {
	width := 0
	for _, tool := range l {
		width = max(width, len(tool.Name))
	}
	for _, tool := range l {
		out.Paintf(ui.Cyan, "%-*s", width, ui.OneLine(tool.Name))
		out.Printf("  %s\n", ui.OneLine(cmp.Or(tool.Title, tool.Description)))
	}
}

func (t listedTool) describe(out ui.Screen) {
	out.Paintf(ui.Bold, "%s", t.Name)
	out.Printf("  %s\n\n%s\n\n", t.Title, t.Description)
	arguments := input.ReadSchema(t.InputSchema).Arguments
	usage := "clarkcant call " + input.ShellWord(t.Name)
	for _, argument := range arguments {
		traits := []string{cmp.Or(argument.Type, "JSON")}
		if argument.Items.Type != "" {
			traits[0] += " of " + argument.Items.Type
		}
		if argument.MaxLength > 0 {
			traits = append(traits, fmt.Sprintf("up to %d characters", argument.MaxLength))
		}
		if argument.Required {
			traits = append(traits, "required")
			usage += " " + input.ShellWord(argument.Name) + "=..."
		}
		out.Paintf(ui.Cyan, "  %s", argument.Name)
		out.Printf("  (%s)\n", strings.Join(traits, ", "))
		printDetail(out, "", argument.Description)
		printDetail(out, "one of: ", strings.Join(argument.Enum, ", "))
	}
	if len(arguments) == 0 {
		out.Printf("  It takes no arguments.\n")
	}
	out.Printf("\n%s\n", usage)
}
