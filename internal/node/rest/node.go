// Package rest calls the node's REST routes for the shell commands, and decides
// which routes a machine may call.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/silence"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

const (
	healthPath    = "/health"
	discoveryPath = "/.well-known/clarkcant.json"
)

// maxBody bounds a JSON body that is held in memory.
const maxBody = 256 << 20

// Node is one node's REST routes.
type Node struct {
	Client *transport.Client
	// Address is where it is, for showing to the user.
	Address string
	// Surface is what the node records as the origin of our requests: Origin unless it is set.
	Surface string
}

// Reply is a response's body, both decoded and as the node wrote it.
type Reply[T any] struct {
	Value T
	Body  []byte
}

// Identity is the body of GET /node.
type Identity struct {
	NodeID, Label string
	Model         *struct{ Provider, ID string }
}

// Health asks whether the node is up. It needs no token.
func (n Node) Health(ctx context.Context) ([]byte, error) {
	return n.exchange(ctx, transport.Request{Method: http.MethodGet, Path: healthPath, Public: true})
}

// Discover fetches the node's description of its interfaces. It needs no token.
func (n Node) Discover(ctx context.Context) ([]byte, error) {
	return n.exchange(ctx, transport.Request{Method: http.MethodGet, Path: discoveryPath, Public: true})
}

// Identity says which node this is.
func (n Node) Identity(ctx context.Context) (Reply[Identity], error) {
	return decode[Identity](n.get(ctx, "/node"))
}

// StopAll stops everything that runs on the node.
func (n Node) StopAll(ctx context.Context) ([]byte, error) {
	return n.post(ctx, "/stop", nil)
}

// Send makes a request that a user chose, and returns the response whatever its status.
func (n Node) Send(ctx context.Context, route Route, body []byte) (*http.Response, error) {
	return n.do(ctx, transport.Request{
		Method: route.method, Path: route.target, Body: body, Public: route.isPublic(),
		Header: http.Header{"Accept": {"*/*"}},
	})
}

// Refusal explains the response to a request that a user chose, if it is no success.
func (n Node) Refusal(route Route, response *http.Response) error {
	path, _, _ := strings.Cut(route.target, "?")
	fault := nameMissing(n.Client.Refusal(response), path)
	if fault.NodeCode == "NOT_FOUND" {
		fault.Cause = fmt.Sprintf("the node has no route %s %.80q (HTTP 404 NOT_FOUND)", route.method, path)
		fault.Next = `Check the method and the path; "clarkcant api GET openapi.json" lists the routes`
	}
	return fault
}

// do makes one exchange. Unless that is a turn, it gives up on a node that goes silent.
func (n Node) do(ctx context.Context, request transport.Request) (*http.Response, error) {
	if request.Header == nil {
		request.Header = http.Header{}
	}
	// The node would take another value, such as "composer", for the person's own word.
	request.Header.Set("X-Clarkcant-Surface", cmp.Or(n.Surface, Origin))
	effect := effectOf(request)
	if effect == tools.StartsTurn {
		return n.Client.Do(ctx, request)
	}
	request.Reads = effect == tools.Reads
	ctx, watch := silence.Start(ctx, n.Address, request.Reads)
	response, err := n.Client.Do(ctx, request)
	if err != nil {
		watch.Stop()
		return nil, err
	}
	response.Body = watch.Body(response.Body)
	return response, nil
}

// open is do, with a refusal as an error.
func (n Node) open(ctx context.Context, request transport.Request) (*http.Response, error) {
	response, err := n.do(ctx, request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, nameMissing(n.Client.Refusal(response), request.Path)
	}
	return response, err
}

func (n Node) get(ctx context.Context, path string) ([]byte, error) {
	return n.exchange(ctx, transport.Request{Method: http.MethodGet, Path: path})
}

func (n Node) post(ctx context.Context, path string, body []byte) ([]byte, error) {
	return n.exchange(ctx, transport.Request{Method: http.MethodPost, Path: path, Body: body})
}

// exchange returns the JSON object that answers request.
func (n Node) exchange(ctx context.Context, request transport.Request) ([]byte, error) {
	response, err := n.open(ctx, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := n.ReadBody(response.Body)
	if value := jsontext.Value(body); err == nil && (value.Kind() != '{' || !value.IsValid(rawjson.Lenient...)) {
		err = rpc.UnusableAnswer(fmt.Sprintf("the answer to %s %s is not a JSON object", request.Method, request.Path))
	}
	return body, err
}

// ReadBody reads a response's body whole, up to a limit, and hides any secret that it echoes.
func (n Node) ReadBody(response io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response, maxBody+1))
	switch {
	case rpc.IsFault(err, rpc.NotSent, rpc.OutcomeUnknown):
		return nil, err
	case err != nil:
		return nil, &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the node's answer broke off: " + err.Error(), Next: "The node may have done the work; check before trying again"}
	case len(body) > maxBody:
		return nil, rpc.UnusableAnswer(fmt.Sprintf("the node's answer is over %d MiB", maxBody>>20))
	}
	return n.Client.RedactData(body), nil
}

func decode[T any](body []byte, err error) (Reply[T], error) {
	reply := Reply[T]{Body: body}
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(body, &reply.Value); err != nil {
		return reply, rpc.UnusableAnswer("the node's answer has an unexpected shape: " + err.Error())
	}
	return reply, nil
}
