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

// listTools adds wait_for_reply, and the hints by which clients decide when to ask the person.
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
		listed = slices.DeleteFunc(listed, func(tool jsontext.Value) bool { return rpc.ToolName(tool) == tools.WaitForReply })
		if lastPage {
			wait, _ := json.Marshal(tools.Wait) // a fixed table
			listed = append(listed, wait)
		}
		for i, entry := range listed {
			fields := rawjson.ObjectOf(entry)
			a.schemas.learn(rpc.ToolName(entry), fields.Get("inputSchema"))
			if tool, known := tools.Find(rpc.ToolName(entry)); known {
				hints := rawjson.ObjectOf(fields.Get("annotations")).
					WithDefault("readOnlyHint", rawjson.Bool(tool.Effect == tools.Reads)).
					WithDefault("destructiveHint", rawjson.Bool(tool.Destructive))
				listed[i] = fields.With("annotations", hints.JSON()).JSON()
			}
		}
		return listed
	})
	return answer, err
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
		tool, known := tools.Find(name)
		if !known {
			return schema.Schema{}, false
		}
		stored, _ = s.byTool.LoadOrStore(name, schema.Read(tool.InputSchema))
	}
	return stored.(schema.Schema), true
}
