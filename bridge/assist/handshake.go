package assist

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// How long a client waits for the node before we answer in its place.
const (
	// refusedLimit is for a node that refuses connections. `claude -p` starts without a slow server.
	refusedLimit = 150 * time.Millisecond
	// silentLimit is for one that does not answer.
	silentLimit = 3 * time.Second
)

var (
	errNodeOff     = errors.New("the node cannot be reached")
	errNoHandshake = errors.New("the node did not answer the handshake")
)

// handshake stands in for a node that cannot answer initialize, since most clients never try again.
type handshake struct {
	*Assist
	// assisted is false for a client that may yet turn out to be a script.
	assisted bool
}

func (h handshake) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	limited, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(time.Until(call.ReadAt.Add(refusedLimit)), func() { h.limitWait(limited, giveUp, call.ReadAt) }).Stop()
	answer, err := h.node.handler.Handle(limited, call)
	// A script gets the failure itself, unless it has waited as only a client does.
	isForScript := !h.assisted && limited.Err() == nil
	if err == nil || ctx.Err() != nil || isForScript {
		h.node.owed.Store(nil)
		if h.assisted {
			answer.Line = h.withInstructions(answer.Line)
		}
		return answer, err
	}
	cause := rpc.AsFault(err).Cause
	h.bridge.Log(cause + "; the client starts without it, and each tool call tries again")
	h.node.owed.Store(&owedHandshake{params: call.AllParams(), client: call.Listener})

	return rpc.Answer{Status: answer.Status, Line: h.withInstructions(h.localAnswer(call))}, nil
}

// localAnswer answers initialize as the node would.
func (h handshake) localAnswer(call *rpc.Call) []byte {
	type serverInfo struct {
		Name    string `json:"name"`
		Title   string `json:"title"`
		Version string `json:"version"`
	}
	version := rawjson.String(call.AllParams().Get("protocolVersion"))
	if !slices.Contains(tools.ProtocolVersions, version) {
		version = tools.ProtocolVersions[0]
	}
	result, _ := json.Marshal(struct { // strings cannot fail
		ProtocolVersion string          `json:"protocolVersion"`
		Capabilities    json.RawMessage `json:"capabilities"`
		ServerInfo      serverInfo      `json:"serverInfo"`
	}{version, json.RawMessage(`{"tools":{"listChanged":true}}`), serverInfo{"clarkcant", "ClarkCant", h.options.Version}})
	return rpc.Success(call.ID, result)
}

// limitWait ends the wait for the node once it is better to answer locally.
func (h handshake) limitWait(ctx context.Context, giveUp context.CancelCauseFunc, readAt time.Time) {
	for check := time.Tick(25 * time.Millisecond); ; {
		switch clientWaits := !h.transport.InputEnded() && (h.assisted || !h.unprompted.Load()); {
		case clientWaits && h.transport.Unreachable():
			giveUp(errNodeOff)
		case h.assisted && time.Since(readAt) >= silentLimit:
			giveUp(errNoHandshake)
		}
		select {
		case <-check:
		case <-ctx.Done():
			return
		}
	}
}

// owedHandshake is an initialize that only we have answered.
type owedHandshake struct {
	params rawjson.Object
	client rpc.Listener
}

// makeOwedHandshake makes the real handshake if it is still owed. Whatever goes wrong, the caller's own call was not sent.
func (n *node) makeOwedHandshake(ctx context.Context) error {
	if err := n.shakingHands.Take(ctx); err != nil {
		return err
	}
	defer n.shakingHands.Release()
	owed := n.owed.Load()
	if owed == nil {
		return nil
	}
	for _, step := range []rpc.Message{rpc.Request(n.NewID(), rpc.Initialize, owed.params), rpc.Notification(rpc.Initialized, nil)} {
		if _, err := n.resultOf(ctx, step); err != nil {
			return beforeSending(err)
		}
	}
	listed, _ := n.resultOf(ctx, rpc.Request(n.NewID(), rpc.ToolsList, nil)) // the client then lists them itself
	n.owed.CompareAndSwap(owed, nil)
	if !rawjson.Equal(listed, localTools()) {
		owed.client.Emit(rpc.Notification("notifications/tools/list_changed", nil).Raw)
	}
	return nil
}

// resultOf sends a message of the handshake. A notification has no result.
func (n *node) resultOf(ctx context.Context, message rpc.Message) (jsontext.Value, error) {
	answer, err := n.handler.Handle(ctx, &rpc.Call{Message: message, MaySend: ctx})
	response, _ := rpc.Parse(answer.Line)
	if err == nil && response.Failed() {
		err = mcptools.ProtocolRefusal(response.Error)
	}
	result := response.Result.Clone()
	answer.Close()
	return result, err
}
