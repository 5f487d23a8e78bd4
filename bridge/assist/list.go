package assist

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// listTools adds our own tools, and what clients go by when they load a tool or ask the person about it.
func (a *Assist) listTools(ctx context.Context, call *rpc.Call) (answer rpc.Answer, err error) {
	standingIn := a.node.owed.Load() != nil
	if !standingIn {
		answer, err = a.relayBounded(ctx, call)
	}
	// Some clients never list again, so a node that went down after the handshake is stood in for too.
	if standingIn || (ctx.Err() == nil && rpc.IsFault(err, rpc.NotSent)) {
		answer.Line = rpc.Success(call.ID, localTools())
	}
	answer.Line = rpc.EditTools(answer.Line, func(listed []jsontext.Value, lastPage bool) []jsontext.Value {
		for _, tool := range tools.Added {
			listed = slices.DeleteFunc(listed, func(entry jsontext.Value) bool { return rpc.ToolName(entry) == tool.Name })
			if lastPage {
				entry, _ := json.Marshal(tool) // a fixed table
				listed = append(listed, entry)
			}
		}
		for i, entry := range listed {
			name := rpc.ToolName(entry)
			fields := amendEntry(name, rawjson.ObjectOf(entry))
			a.schemas.learn(name, fields.Get("inputSchema"))
			listed[i] = fields.JSON()
		}
		return listed
	})
	return answer, err
}

// amendEntry completes a tool's entry in the list. The node's own hints stay.
func amendEntry(name string, entry rawjson.Object) rawjson.Object {
	tool, known := tools.FindAssisted(name)
	if !known {
		return entry
	}
	hints := rawjson.ObjectOf(entry.Get("annotations")).WithDefault("readOnlyHint", rawjson.Bool(tool.Effect == tools.Reads))
	// A turn may do anything that Clark can, so it gets no promise.
	if tool.Effect != tools.StartsTurn {
		hints = hints.WithDefault("destructiveHint", rawjson.Bool(tool.Destructive))
	}
	entry = entry.With("annotations", hints.JSON())
	switch name {
	case tools.AskClark, tools.WaitForReply:
		// Claude Code otherwise shows its model only the name, until it searches for the tool.
		entry = entry.With("_meta", rawjson.ObjectOf(entry.Get("_meta")).WithDefault("anthropic/alwaysLoad", rawjson.Bool(true)).JSON())
	case tools.ReadConversation:
		entry = entry.With("description", rawjson.Quote(tool.Description)).With("inputSchema", jsontext.Value(tool.InputSchema))
	}
	return entry
}

func localTools() jsontext.Value {
	listed, _ := json.Marshal(tools.Node) // a fixed table
	return rawjson.Object{}.With("tools", listed).JSON()
}

// schemas holds each tool's schema.Schema by name: the one that the node listed, or else our own table's.
type schemas struct{ byTool sync.Map }

func (s *schemas) learn(tool string, raw []byte) {
	if raw != nil {
		s.byTool.Store(tool, schema.Read(raw))
	}
}

func (s *schemas) find(name string) (schema.Schema, bool) {
	stored, found := s.byTool.Load(name)
	if !found {
		tool, known := tools.FindAssisted(name)
		if !known {
			return schema.Schema{}, false
		}
		stored, _ = s.byTool.LoadOrStore(name, schema.Read(tool.InputSchema))
	}
	return stored.(schema.Schema), true
}
