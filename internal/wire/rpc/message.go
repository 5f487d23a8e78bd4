// Package rpc holds what every layer of the bridge shares: a JSON-RPC message
// as its own bytes plus the few fields read from them, the Handler that takes
// one to the node, and the Fault that says why it could not.
package rpc

import (
	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
)

// Size limits. 16 MiB is also the official SDKs' limit for a line.
const (
	MaxMessage = 16 << 20
	MaxAnswer  = 64 << 20
)

// The methods that the bridge treats specially.
const (
	Initialize  = "initialize"
	Initialized = "notifications/initialized"
	Cancelled   = "notifications/cancelled"
	Progress    = "notifications/progress"
	Discover    = "server/discover"
	Ping        = "ping"
	ToolsList   = "tools/list"
	ToolsCall   = "tools/call"
)

// Message is one JSON-RPC message. Its values point into Raw, and are nil when
// absent. Keys are read as the node reads them: unescaped, case-sensitive, and
// the last of duplicates.
type Message struct {
	Raw    []byte
	ID     jsontext.Value
	Method string
	Result jsontext.Value
	Error  jsontext.Value
	Params

	version   jsontext.Value
	hasMethod bool
	idEnd     int // the offset in Raw just after the id
}

// Params holds the few parameters that routing needs.
type Params struct {
	All           jsontext.Value // params
	Arguments     jsontext.Value // arguments
	Name          string         // the tool, for tools/call
	Conversation  string         // arguments.conversationId
	Text          jsontext.Value // arguments.text
	ProgressToken jsontext.Value // _meta.progressToken
	Revision      string         // the protocol version in _meta, which replaces the handshake from 2026-07-28 on
}

// Parse checks that data starts with one JSON value and reads its fields, in
// one pass. On an error the fields before it are still set. Raw is the value
// with any space before it; ErrTrailing says that more than space follows.
func Parse(data []byte) (Message, error) {
	s := rawjson.Scan(data)
	defer s.Close()
	var m Message
	err := s.Object(func(key []byte) error { return m.readMember(s, key) })
	if err != nil {
		return m, err
	}
	m.Raw = data[:s.Offset()]
	return m, s.End()
}

func (m *Message) readMember(s *rawjson.Scanner, key []byte) error {
	switch string(key) {
	case "jsonrpc":
		return s.Read(&m.version)
	case "id":
		err := s.Read(&m.ID)
		m.idEnd = s.Offset()
		return err
	case "method":
		m.hasMethod = true
		return s.ReadString(&m.Method)
	case "params":
		m.Params = Params{}
		return s.ReadObject(&m.All, func(key []byte) error { return m.readParam(s, key) })
	case "result":
		return s.Read(&m.Result)
	case "error":
		return s.Read(&m.Error)
	}
	return s.Skip()
}

func (p *Params) readParam(s *rawjson.Scanner, key []byte) error {
	switch string(key) {
	case "name":
		return s.ReadString(&p.Name)
	case "arguments":
		p.Conversation = ""
		p.Text = nil
		return s.ReadObject(&p.Arguments, func(key []byte) error {
			switch string(key) {
			case "conversationId":
				return s.ReadString(&p.Conversation)
			case "text":
				return s.Read(&p.Text)
			}
			return s.Skip()
		})
	case "_meta":
		p.ProgressToken = nil
		p.Revision = ""
		return s.Object(func(key []byte) error {
			switch string(key) {
			case "progressToken":
				return s.Read(&p.ProgressToken)
			case "io.modelcontextprotocol/protocolVersion":
				return s.ReadString(&p.Revision)
			}
			return s.Skip()
		})
	}
	return s.Skip()
}

// IsRequest reports whether m expects an answer. As on the node, a null id is no id.
func (m *Message) IsRequest() bool { return m.Method != "" && IsID(m.ID) }

// IsResponse reports whether m answers a request.
func (m *Message) IsResponse() bool { return !m.hasMethod && (m.Result != nil || m.Error != nil) }

// Failed reports whether m is an error response.
func (m *Message) Failed() bool { return m.Error.Kind() == '{' }

// Tool returns the name of the tool that m calls, or "".
func (m *Message) Tool() string {
	if m.Method != ToolsCall {
		return ""
	}
	return m.Name
}

// AllParams returns every parameter, for the rare messages that need more than Params.
func (m *Message) AllParams() rawjson.Object { return rawjson.ObjectOf(m.All) }

// Problem says why m is not a JSON-RPC message, or returns "".
func (m *Message) Problem() string {
	switch {
	case jsontext.Value(m.Raw).Kind() != '{':
		return "it is not a JSON object"
	case rawjson.String(m.version) != "2.0":
		return `it lacks "jsonrpc":"2.0"`
	case m.ID != nil && m.ID.Kind() != 'n' && !IsID(m.ID):
		return "its id is neither a string nor a number"
	case m.hasMethod && m.Method == "":
		return "its method is not a name in quotes"
	case !m.hasMethod && !m.IsResponse():
		return "it has no method, result or error"
	}
	return ""
}
