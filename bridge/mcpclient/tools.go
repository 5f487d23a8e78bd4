package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Tool is a tool, and its entry as the node wrote it.
type Tool struct {
	tools.Tool
	Raw jsontext.Value
}

// Tools lists the node's tools, from every page.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	var listed []Tool
	var params rawjson.Object
	// A cursor that was seen before ends the list, as no cursor does.
	seen := map[string]bool{"": true}
	for {
		result, err := c.request(ctx, rpc.ToolsList, params)
		if err != nil {
			return nil, err
		}
		page := rawjson.ObjectOf(result)
		for _, raw := range rawjson.Items(page.Get("tools"), rpc.MaxAnswer) {
			tool := Tool{Raw: raw}
			if err := json.Unmarshal(raw, &tool.Tool); err != nil {
				return nil, fmt.Errorf("the node lists a tool of an unexpected shape: %w", err)
			}
			listed = append(listed, tool)
		}
		cursor := rawjson.String(page.Get("nextCursor"))
		if seen[cursor] {
			return listed, nil
		}
		seen[cursor] = true
		params = params.With("cursor", rawjson.Quote(cursor))
	}
}

// CallTool calls a tool. One that fails by itself gives a Result with IsError.
func (c *Client) CallTool(ctx context.Context, name string, arguments jsontext.Value) (mcptools.Result, error) {
	raw, err := c.request(ctx, rpc.ToolsCall, rpc.ToolParams(name, arguments))
	return mcptools.ReadResult(raw), err
}
