package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/rpc"
	"clarkcant/transport"
)

// patience bounds each step, none of which asks the node to do any work.
const patience = 5 * time.Second

// nodeName is what a node calls itself, in its public document and over MCP.
const nodeName = "clarkcant"

// Prober tries settings against the node that they name.
type Prober struct {
	Connect func(*discovery.Settings) *transport.Client
	// silent holds the addresses that let a step time out, so that none is waited for twice.
	silent map[string]error
}

// Probe is a setup.Probe once it has its context.
func (p *Prober) Probe(ctx context.Context, settings *discovery.Settings) error {
	if err := p.identify(ctx, settings); err != nil && !mayBeProxy(settings, err) {
		return err
	}
	return p.authorize(ctx, settings)
}

// mayBeProxy reports whether identify's error could come from a proxy that lets
// only /mcp through. A token that the user chose for this address may go on.
func mayBeProxy(settings *discovery.Settings, err error) bool {
	return !settings.Token.Identity && rpc.IsFault(err, rpc.Unusable)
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
	case err != nil && (ctx.Err() != nil || rpc.IsFault(err, rpc.NotSent)):
		return err
	}
	return stranger(settings, err)
}

// authorize sends the token with the smallest request that names the server.
func (p *Prober) authorize(ctx context.Context, settings *discovery.Settings) error {
	client := p.Connect(settings)
	defer client.Close()
	var answer struct {
		Result struct{ ServerInfo struct{ Name string } }
	}
	err := p.exchange(ctx, settings, client, transport.Request{
		Method: http.MethodPost, Path: "/mcp",
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}},
		Body:   []byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"clarkcant-doctor","version":"1"}}}`),
	}, &answer)
	if err != nil && !slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed}, rpc.AsFault(err).Status) {
		return err
	}
	if answer.Result.ServerInfo.Name != nodeName {
		return stranger(settings, err)
	}
	return nil
}

func stranger(settings *discovery.Settings, why error) error {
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
	address := settings.Address.String()
	if err := p.silent[address]; err != nil {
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
			p.silent[address] = err
		}
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return client.Refusal(response)
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(result)
	return nil
}

func limit(ctx context.Context, settings *discovery.Settings) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, &rpc.Fault{
		Code:  rpc.NotSent,
		Cause: fmt.Sprintf("no answer from %s within %s", settings.Address, patience),
		Next:  "Check the address, and any firewall on the way",
	})
}
