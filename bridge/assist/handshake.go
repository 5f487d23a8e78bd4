package assist

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
)

// handshakeLimit is how long a client waits for the node before we answer in its place.
const handshakeLimit = 3 * time.Second

var errNoHandshake = errors.New("the node did not answer the handshake")

// answer handles the requests that are not tool calls.
func (a *Assist) answer(ctx context.Context, call *rpc.Call, limit time.Duration) ([]byte, error) {
	standingIn := a.owed.Load() != nil
	switch {
	case call.Method == rpc.Initialize:
		return a.initialize(ctx, call)
	case call.Method == rpc.Ping && standingIn:
		return rpc.Success(call.ID, jsontext.Value("{}")), nil
	case call.Method == rpc.ToolsList && standingIn:
		return completeList(localList(call.ID), limit), nil
	case call.Method == rpc.ToolsList:
		answer, err := a.forward(ctx, call)
		if ctx.Err() == nil && rpc.IsFault(err, rpc.NotSent) {
			// The node went down after the handshake, and some clients never list again.
			answer = localList(call.ID)
		}
		return completeList(answer, limit), err
	}
	return a.forward(ctx, call)
}

// initialize stands in for a node that cannot answer, since most clients never try again.
func (a *Assist) initialize(ctx context.Context, call *rpc.Call) ([]byte, error) {
	limited, cancel := context.WithDeadlineCause(ctx, call.ReadAt.Add(handshakeLimit), errNoHandshake)
	defer cancel()
	answer, err := a.forward(limited, call)
	if err == nil || ctx.Err() != nil {
		a.owed.Store(nil)
		return answer, err
	}
	a.options.Log(err.Error() + "; the client starts without it, and each tool call tries again")
	a.owed.Store(&call.Message)

	version := rawjson.String(call.AllParams().Get("protocolVersion"))
	if !slices.Contains(tools.ProtocolVersions, version) {
		version = tools.ProtocolVersions[0]
	}
	server := rawjson.Object{}.With("name", rawjson.Quote("clarkcant")).With("title", rawjson.Quote("ClarkCant")).With("version", rawjson.Quote(a.options.Version))
	return rpc.Success(call.ID, rawjson.Object{}.
		With("protocolVersion", rawjson.Quote(version)).
		With("capabilities", jsontext.Value(`{"tools":{"listChanged":true}}`)).
		With("serverInfo", server.JSON()).JSON()), nil
}

// greet makes the real handshake if it is still owed. Whatever goes wrong, the caller's own call was not sent.
func (a *Assist) greet(ctx context.Context, client rpc.Listener) error {
	if a.owed.Load() == nil {
		return nil
	}
	release, err := hold(ctx, a.greeting)
	if err != nil {
		return err
	}
	defer release()
	hello := a.owed.Load()
	if hello == nil {
		return nil
	}
	if _, err := resultOf(a.ask(ctx, unattended(ctx), rpc.Initialize, hello.AllParams())); err != nil {
		return beforeSending(err)
	}
	done := unattended(ctx)
	done.Message = rpc.Notification(rpc.Initialized, nil)
	if _, err := a.forward(ctx, &done); err != nil {
		return beforeSending(err)
	}
	listed, _ := a.ask(ctx, unattended(ctx), rpc.ToolsList, nil)
	a.owed.CompareAndSwap(hello, nil)
	if !sameJSON(listed.Result, localTools()) {
		client.Emit(rpc.Notification("notifications/tools/list_changed", nil).Raw)
	}
	return nil
}

func localTools() jsontext.Value {
	listed, _ := json.Marshal(tools.Node) // a fixed table
	return rawjson.Object{}.With("tools", listed).JSON()
}

func localList(id jsontext.Value) []byte { return rpc.Success(id, localTools()) }

func sameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return cmp.Or(a.Canonicalize(), b.Canonicalize()) == nil && bytes.Equal(a, b)
}

// completeList adds wait_for_reply for a client with a limit, and the hints by which clients decide when to ask the person.
func completeList(answer []byte, limit time.Duration) []byte {
	return rpc.EditTools(answer, func(listed []jsontext.Value, lastPage bool) []jsontext.Value {
		listed = slices.DeleteFunc(listed, func(tool jsontext.Value) bool { return rpc.ToolName(tool) == tools.WaitForReply })
		if limit > 0 && lastPage {
			wait, _ := json.Marshal(tools.Wait)
			listed = append(listed, wait)
		}
		for i, entry := range listed {
			if tool, known := tools.Find(rpc.ToolName(entry)); known {
				fields := rawjson.ObjectOf(entry)
				hints := rawjson.ObjectOf(fields.Get("annotations")).
					WithDefault("readOnlyHint", boolean(tool.Effect == tools.Reads)).
					WithDefault("destructiveHint", boolean(tool.Destructive))
				listed[i] = fields.With("annotations", hints.JSON()).JSON()
			}
		}
		return listed
	})
}

func boolean(value bool) jsontext.Value { return strconv.AppendBool(nil, value) }
