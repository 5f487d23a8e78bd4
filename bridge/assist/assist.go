// Package assist gives AI clients what an exact relay cannot: a reply that takes
// longer than they wait, results that their model can act on, and tools that
// survive a node that is off at launch.
//
// It turns tool calls into messages for internal/node/session, and that package's
// reports into tool results. It decides nothing about turns. docs/bridge.md says
// what it changes for a client.
package assist

import (
	"context"
	"sync/atomic"
	"time"

	"clarkcant/bridge"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/session"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Options configure an Assist.
type Options struct {
	// Always assists any client, from its first message.
	Always bool
	// Limit, if set, replaces the client's own limit on a tool call.
	Limit time.Duration
	// Version is ours, for a handshake that is answered locally.
	Version string
	// NodeName is the name that the person gave the node, if any. A model tells two nodes apart by it.
	NodeName string
}

// Assist serves the one client of a bridge.
type Assist struct {
	options   Options
	bridge    *bridge.Bridge
	transport *transport.Client
	node      *node
	rest      rest.Node
	session   *session.Session
	activity  activitySource
	schemas   schemas
	forms     forms

	// limit is how soon a tool call must be answered, as a time.Duration; zero is no limit.
	limit atomic.Int64
	// unprompted says that the client wrote a request without waiting for the handshake, as a pipe does.
	unprompted atomic.Bool

	// Only the bridge's reader uses the rest.
	client    client
	assisted  bool
	recent    recentCalls
	hintGiven bool
}

// client is what a call needs to know of the program that made it.
type client struct {
	profile
	// takesForms says that it can put a form to the person.
	takesForms bool
	// instructed says that it was given our instructions in the handshake.
	instructed bool
}

// Attach puts an Assist in front of b's Handler, which reaches the node through
// client. b's other fields are already set. The caller closes the Assist.
func Attach(b *bridge.Bridge, client *transport.Client, options Options) *Assist {
	a := &Assist{options: options, bridge: b, transport: client, node: newNode(b.Handler, client)}
	a.rest = rest.Node{Client: client, Address: client.Address(), Surface: mcptools.Origin}
	turns := rest.Turns{Node: a.rest}
	a.activity = activitySource{turns, a.node}
	a.session = session.New(session.Options{
		Node: a.node, Stream: turns, Work: a.activity, OwnOnly: !b.Filter.Allows(tools.ReadConversation),
		Limited: func() bool { return a.limit.Load() > 0 && !a.transport.InputEnded() },
	})
	a.recognise(nil)
	b.Route = a.route
	return a
}

// Close lets go of the turns that are still open, which the node finishes and stores.
func (a *Assist) Close() {
	for _, id := range a.session.Close() {
		a.bridge.Log("a reply was not collected; to see it, run: clarkcant read " + id)
	}
}

// recognise takes the client's name and capabilities from the parameters of its initialize.
func (a *Assist) recognise(params rawjson.Object) {
	profile, known := profileOf(rawjson.String(rawjson.ObjectOf(params.Get("clientInfo")).Get("name")))
	a.client = client{profile: profile, takesForms: declaresForms(rawjson.ObjectOf(params.Get("capabilities")))}
	a.assisted = known || a.options.Always
	a.client.instructed = a.assisted
	if a.options.Limit > 0 {
		profile.limit = a.options.Limit
	}
	a.limit.Store(int64(profile.limit))
}

// route is the bridge's Router. Deciding here, in the order of the input, makes it deterministic.
func (a *Assist) route(call *rpc.Call, origin bridge.Origin) rpc.Handler {
	switch {
	case call.IsResponse() && a.forms.receive(&call.Message):
		return handler(ignore)
	case call.Method == rpc.Cancelled:
		a.noteCancellation(rpc.CancellationOf(call))
	case call.IsRequest() && call.Method == rpc.Initialize:
		a.recognise(call.AllParams())
		return handshake{a, a.assisted}
	case call.IsRequest() && !a.assisted:
		a.noteUnknownClient(call, origin)
	}

	switch {
	case !a.assisted || !call.IsRequest():
		return a.node
	case call.Method == rpc.ToolsCall:
		return a.newToolCall(call, origin)
	case call.Method == rpc.ToolsList:
		return toolList{a, a.client}
	}
	return handler(a.relayBounded)
}

// noteUnknownClient tells an AI host from a pipe. Every host waits for the handshake, and then asks which tools there are.
func (a *Assist) noteUnknownClient(request *rpc.Call, origin bridge.Origin) {
	switch {
	case request.Method == rpc.Ping, request.Method == rpc.Discover: // these may come at any time
	case !origin.AfterHandshake():
		a.unprompted.Store(true)
	case request.Method == rpc.ToolsList:
		a.assisted = !a.unprompted.Load() && !a.transport.InputEnded()
	}
}

// handler makes a function an rpc.Handler.
type handler func(context.Context, *rpc.Call) (rpc.Answer, error)

func (h handler) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) { return h(ctx, call) }

func ignore(context.Context, *rpc.Call) (rpc.Answer, error) { return rpc.Answer{}, nil }

// relayBounded relays a request whose answer we add nothing to.
func (a *Assist) relayBounded(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	answer, err := a.node.Handle(ctx, call)
	if size := len(answer.Line); size > maxAnswer {
		answer.Close()
		return rpc.Answer{Status: answer.Status}, &rpc.Fault{Code: rpc.Unusable, Cause: tooLarge(size), Next: "Ask for less"}
	}
	answer.Line = rawjson.WellFormed(answer.Line)
	return answer, err
}
