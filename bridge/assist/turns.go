package assist

import (
	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Origin is what the node records on the messages that its tools take.
const Origin = "mcp"

// Turns returns the engine's way to a node through its MCP tools, for a client that is not a bridge's.
func Turns(handler rpc.Handler, link *transport.Client) conversation.Node {
	return newNode(handler, link)
}
