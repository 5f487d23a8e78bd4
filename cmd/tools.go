package cmd

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/bridge/mcpclient"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
)

func (a *app) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools [name]",
		Short: "List the node's MCP tools, or describe one",
		Example: `  clarkcant tools
  clarkcant tools ask_clark`,
		ValidArgsFunction: firstArgument(a.completeCall),
		RunE:              a.runOnNode(a.tools),
	}
}

func (a *app) tools(cmd *cobra.Command, node rest.Node, args []string) error {
	if len(args) > 1 {
		return usagef("tools describes one tool at a time\nName one, or none to list them all")
	}
	client, listed, err := openTools(cmd.Context(), node)
	if err != nil {
		return err
	}
	defer client.Close()
	if len(args) > 0 {
		tool, err := findTool(listed, args[0])
		if err != nil {
			return err
		}
		return a.showReply(tool.Raw, func(out ui.Screen) { ui.DescribeTool(out, tool.Tool, suggester(cmd)) })
	}
	var entries []jsontext.Value
	for _, tool := range listed {
		entries = append(entries, tool.Raw)
	}
	body := rawjson.Object{}.With("tools", rawjson.Array(entries)).JSON()
	return a.showReply(body, func(out ui.Screen) { ui.PrintTools(out, plainTools(listed)) })
}

// openTools opens an MCP session with node and lists its tools. The caller closes the client.
func openTools(ctx context.Context, node rest.Node) (*mcpclient.Client, []mcpclient.Tool, error) {
	client, err := mcpclient.Open(ctx, node.Client, currentVersion())
	if err != nil {
		return nil, nil, err
	}
	listed, err := client.Tools(ctx)
	if err != nil {
		client.Close()
		return nil, nil, err
	}
	return client, listed, nil
}

func findTool(listed []mcpclient.Tool, name string) (mcpclient.Tool, error) {
	var names []string
	for _, tool := range listed {
		if tool.Name == name {
			return tool, nil
		}
		names = append(names, tool.Name)
	}
	return mcpclient.Tool{}, usagef("%w", schema.Unknown("tool", name, names))
}

func plainTools(listed []mcpclient.Tool) (plain []tools.Tool) {
	for _, tool := range listed {
		plain = append(plain, tool.Tool)
	}
	return plain
}
