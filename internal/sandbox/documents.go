package sandbox

import (
	"encoding/json"
	"fmt"
	"runtime"
)

const (
	nodeID = "node_5a4db0c50000000000000000"
	// PeerNodeID names the other node, from which a notice may come.
	PeerNodeID = "node_9ee700000000000000000000"
	// version is the release of the node that the sandbox imitates.
	version = "0.2.1"
)

const discoveryDocument = `{
	"name": "clarkcant",
	"apiVersion": "v1",
	"auth": {"scheme": "bearer", "header": "Authorization", "tokenSource": "printed by clarkcant sandbox"},
	"surfaces": {
		"api": {"transport": "http", "openapi": "/openapi.json", "health": "/health", "streaming": "text/event-stream"},
		"mcp": {"endpoint": "/mcp", "transport": "streamable-http", "protocolVersions": ["2025-06-18", "2025-03-26", "2024-11-05"]},
		"websocket": {"endpoint": "/ws", "protocol": "clarkcant.ws.v1", "auth": "the sandbox does not serve this surface"},
		"cli": {"command": "clarkcant", "package": "@clarkcant/cli", "mcpStdio": "clarkcant mcp"}
	},
	"personDecisions": {"refusedOn": ["websocket", "mcp", "cli api"], "refusal": {"status": 403, "code": "PERSON_ONLY"}}
}`

const healthDocument = `{
	"status": "ok",
	"runtime": {"node": "v0.0.0-sandbox", "platform": %q, "arch": %q},
	"negotiatedProtocol": {"name": "agent.nodelink", "min": 1, "max": 2},
	"checkedAt": %q
}`

const openAPIDocument = `{
	"openapi": "3.1.0",
	"info": {"title": "ClarkCant sandbox", "version": "v1", "description": "The sandbox does not describe its routes here."},
	"paths": {}
}`

// publicDocument returns what a path serves without a token, or nil.
func (n *Node) publicDocument(path string) json.RawMessage {
	switch path {
	case "/health":
		return fmt.Appendf(nil, healthDocument, runtime.GOOS, runtime.GOARCH, instant(n.now()))
	case "/.well-known/clarkcant.json":
		return []byte(discoveryDocument)
	case "/openapi.json":
		return []byte(openAPIDocument)
	}
	return nil
}

type description struct {
	NodeID       string          `json:"nodeId"`
	Label        string          `json:"label"`
	CreatedAt    string          `json:"createdAt"`
	Fingerprint  string          `json:"fingerprint"`
	Model        json.RawMessage `json:"model"`
	ClarkVersion string          `json:"clarkVersion,omitempty"`
}

func (n *Node) describe() description {
	d := description{
		NodeID:      nodeID,
		Label:       "sandbox",
		CreatedAt:   instant(n.started),
		Fingerprint: "5a4d:b0c5:0000:0000:0000:0000:0000:0000",
		Model:       []byte(`{"provider":"sandbox","id":"scripted","maxTokens":4096}`),
	}
	if n.options.NoModel {
		d.Model = nil
	}
	if !n.options.Older {
		d.ClarkVersion = version
	}
	return d
}
