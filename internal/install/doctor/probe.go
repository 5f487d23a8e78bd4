package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// stepLimit bounds each step, none of which asks the node to do any work.
const stepLimit = 5 * time.Second

// nodeName is what a node calls itself, in its public document and over MCP.
const nodeName = "clarkcant"

// Prober tries settings against the node that they name.
type Prober struct {
	Connect func(*discovery.Settings) *transport.Client
	// silent holds the addresses, each with its proxy, that let a step time out, so that none is waited for twice.
	silent map[string]error
}

// findings is what trying some settings showed.
type findings struct {
	// node is why the node itself did not answer, and token why it then refused.
	node, token error
	// onlyMCP is set when /mcp answered and the public document did not.
	onlyMCP bool
}

// Probe is a setup.Probe once it has its context.
func (p *Prober) Probe(ctx context.Context, settings *discovery.Settings) error {
	found := p.try(ctx, settings)
	return cmp.Or(found.node, found.token)
}

func (p *Prober) try(ctx context.Context, settings *discovery.Settings) findings {
	public := p.identify(ctx, settings)
	if public != nil && !mayTryMCP(settings.Token, public) {
		return findings{node: public}
	}
	err := p.authorize(ctx, settings)
	if err != nil && !rpc.IsFault(err, rpc.BadToken) {
		return findings{node: err}
	}
	return findings{token: err, onlyMCP: public != nil}
}

// mayTryMCP reports whether the token may be sent although the public document could not be read.
// A gateway may pass on only /mcp, but only a token that the user chose for this address tries that.
func mayTryMCP(token *discovery.Token, public error) bool {
	somethingAnswered := rpc.IsFault(public, rpc.Unusable) || rpc.AsFault(public).Gateway
	return somethingAnswered && !token.FromIdentity() && token.Value() != ""
}

// identify reads the node's public document, without the token.
func (p *Prober) identify(ctx context.Context, settings *discovery.Settings) error {
	client := p.Connect(settings)
	defer client.Close()
	client.Token = func(string) (string, error) { return "", errors.New("not needed") }
	var document struct{ Name string }
	err := p.exchange(ctx, settings, client, transport.Request{Method: http.MethodGet, Path: "/.well-known/clarkcant.json", Public: true}, &document)
	switch {
	case document.Name == nodeName:
		return nil
	case err == nil:
	case ctx.Err() != nil, rpc.IsFault(err, rpc.NotSent), rpc.AsFault(err).Gateway:
		return err
	}
	return notANode(settings, err)
}

// authorize sends the token with the smallest request that names the server.
func (p *Prober) authorize(ctx context.Context, settings *discovery.Settings) error {
	client := p.Connect(settings)
	defer client.Close()
	var answer struct {
		Result struct{ ServerInfo struct{ Name string } }
	}
	err := p.exchange(ctx, settings, client, transport.Request{
		Method: http.MethodPost, Path: "/mcp", Reads: true,
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}},
		Body:   []byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"clarkcant-doctor","version":"1"}}}`),
	}, &answer)
	if err != nil && !noSuchRoute(rpc.AsFault(err)) {
		return err
	}
	if answer.Result.ServerInfo.Name != nodeName {
		return notANode(settings, err)
	}
	return nil
}

func noSuchRoute(fault *rpc.Fault) bool {
	return fault.Status == http.StatusNotFound || fault.Status == http.StatusMethodNotAllowed
}

// blame keeps a gateway's refusal from counting against the node's token, and a
// missing route, which any web server answers with, from counting as a gateway's.
func blame(fault *rpc.Fault) *rpc.Fault {
	switch {
	case noSuchRoute(fault):
		fault.Gateway = false
	case !fault.Gateway:
	case slices.Contains([]int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, fault.Status):
		fault.Code = rpc.NotSent
	default:
		fault.Code = rpc.Refused
	}
	return fault
}

func notANode(settings *discovery.Settings, why error) error {
	fault := &rpc.Fault{
		Code:  rpc.Unusable,
		Cause: fmt.Sprintf("what answers at %s is not a ClarkCant node", settings.Address),
		Next:  "Set --url to the address that the node printed when it started",
	}
	if refusal, ok := errors.AsType[*rpc.Fault](why); ok && refusal.Status != 0 {
		fault.Cause += fmt.Sprintf(" (HTTP %d)", refusal.Status)
	}
	return fault
}

// exchange decodes what it can of the answer into result.
func (p *Prober) exchange(ctx context.Context, settings *discovery.Settings, client *transport.Client, request transport.Request, result any) error {
	way := fmt.Sprint(settings.Address, " ", settings.ProxyURL)
	if err := p.silent[way]; err != nil {
		return err
	}
	ctx, cancel := limit(ctx, settings)
	defer cancel()
	response, err := client.Do(ctx, request)
	if err != nil {
		if ctx.Err() != nil {
			if p.silent == nil {
				p.silent = map[string]error{}
			}
			p.silent[way] = err
		}
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return blame(client.Refusal(response))
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(result)
	return nil
}

func limit(ctx context.Context, settings *discovery.Settings) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, stepLimit, &rpc.Fault{
		Code:  rpc.NotSent,
		Cause: fmt.Sprintf("no answer from %s within %s", settings.Address, stepLimit),
		Next:  "Check the address, and any firewall on the way",
	})
}
