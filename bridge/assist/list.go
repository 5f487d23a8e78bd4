package assist

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// toolList is the rpc.Handler of one tools/list.
type toolList struct {
	*Assist
	client client
}

// Handle adds our own tools, and what clients go by when they load a tool or ask the person about it.
func (l toolList) Handle(ctx context.Context, call *rpc.Call) (answer rpc.Answer, err error) {
	standingIn := l.node.owed.Load() != nil
	if !standingIn {
		answer, err = l.relayBounded(ctx, call)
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
			fields := l.amend(name, rawjson.ObjectOf(entry))
			l.schemas.learn(name, fields.Get("inputSchema"))
			listed[i] = fields.JSON()
		}
		return listed
	})
	return answer, err
}

// amend completes a tool's entry in the list.
func (l toolList) amend(name string, entry rawjson.Object) rawjson.Object {
	tool, known := tools.FindAssisted(name)
	if !known {
		return entry
	}
	// A client rejects a result that does not match the schema, and we rewrite these tools' results or their failures.
	entry = entry.Without("outputSchema")
	entry = withHints(entry, tool)
	switch name {
	case tools.AskClark, tools.WaitForReply:
		// Claude Code otherwise shows its model only the name, until it searches for the tool.
		entry = withMeta(entry, "anthropic/alwaysLoad", rawjson.Bool(true))
	case tools.ReadConversation:
		entry = entry.With("description", rawjson.Quote(tool.Description))
		entry = entry.With("inputSchema", jsontext.Value(tool.InputSchema))
	case tools.ListConversations, tools.ReadInbox, tools.SearchConversations, tools.ListWork:
		if l.client.hasLittleRoom() {
			entry = withPartArgument(entry)
		}
	}
	if slices.Contains(mayBeLong, name) {
		entry = withMeta(entry, "anthropic/maxResultSizeChars", rawjson.Int(claudeCodeLimit))
	}
	if more := l.moreAbout(name); more != "" {
		description := rawjson.String(entry.Get("description")) + more
		entry = entry.With("description", rawjson.Quote(strings.TrimSpace(description)))
	}
	return entry
}

// mayBeLong are the tools whose results hold messages or notices.
var mayBeLong = []string{tools.AskClark, tools.AnswerQuestion, tools.WaitForReply, tools.ReadConversation, tools.ReadInbox}

// withHints says what a tool does to the node. The node's own hints stay.
func withHints(entry rawjson.Object, tool tools.Tool) rawjson.Object {
	hints := rawjson.ObjectOf(entry.Get("annotations")).WithDefault("readOnlyHint", rawjson.Bool(tool.Effect == tools.Reads))
	// A turn may do anything that Clark can, so it gets no promise.
	if tool.Effect != tools.StartsTurn {
		hints = hints.WithDefault("destructiveHint", rawjson.Bool(tool.Destructive))
	}
	return entry.With("annotations", hints.JSON())
}

func withMeta(entry rawjson.Object, key string, value jsontext.Value) rawjson.Object {
	return entry.With("_meta", rawjson.ObjectOf(entry.Get("_meta")).WithDefault(key, value).JSON())
}

func withPartArgument(entry rawjson.Object) rawjson.Object {
	part := jsontext.Value(`{"type":"integer","minimum":0,"description":"Which part of a long list to give."}`)
	schema := rawjson.ObjectOf(entry.Get("inputSchema"))
	properties := rawjson.ObjectOf(schema.Get("properties")).With(partArgument, part)
	return entry.With("inputSchema", schema.With("properties", properties.JSON()).JSON())
}

// moreAbout returns what we add to a tool's description.
func (l toolList) moreAbout(name string) (more string) {
	switch name {
	case tools.StopReply:
		more = " It also drops every message that waits there, even someone else's."
	case tools.StopAllWork:
		more = " It also closes the person's open terminals."
	}
	// At the handshake, a client that we do not know cannot be told from a pipe, which must get the node's own answer.
	if name == tools.AskClark && !l.client.instructed {
		return more + "\n\n" + l.instructions()
	}
	if l.options.NodeName != "" {
		more += fmt.Sprintf(" (Node %q.)", l.options.NodeName)
	}
	return more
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
