package rpc_test

import (
	"encoding/json"
	"testing"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// member reads a key as JavaScript does, by way of another parser: case-exact, and the last of duplicates.
func member(object []byte, path ...string) json.RawMessage {
	for _, key := range path {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(object, &fields)
		object = fields[key]
	}
	return object
}

func text(value json.RawMessage) string {
	var s string
	_ = json.Unmarshal(value, &s)
	return s
}

// FuzzParse holds Parse to encoding/json, since the filter and the ordering rules must read what the node will.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"conversationId":"c","text":"t"},"_meta":{"progressToken":0}}}`,
		`{"id":1,"\u0069d":"\ud800","ID":3,"params":{"name":"a"},"params":null}`,
		`{"params":{"arguments":{"conversationId":"c"},"arguments":[],"name":"a","name":7}} `,
		`{"result":{"id":2},"id":null}`, `{"error":{}}`, `[{"id":1}]`, `{"id":1} x`, `{"id":`, `1e999`, "{\n\"id\" :\t2 }",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := rpc.Parse(data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("Parse gives %v, and Valid %v", err, json.Valid(data))
		}
		if err != nil {
			return
		}
		// Invalid UTF-8 is compared as both parsers would show it.
		for name, pair := range map[string][2]string{
			"id":           {string(m.ID), string(member(data, "id"))},
			"result":       {string(m.Result), string(member(data, "result"))},
			"method":       {string([]rune(m.Method)), text(member(data, "method"))},
			"name":         {string([]rune(m.Name)), text(member(data, "params", "name"))},
			"conversation": {string([]rune(m.Conversation)), text(member(data, "params", "arguments", "conversationId"))},
			"text":         {string(m.Text), string(member(data, "params", "arguments", "text"))},
			"token":        {string(m.ProgressToken), string(member(data, "params", "_meta", "progressToken"))},
			"object":       {string(rawjson.ObjectOf(data).Get("params")), string(member(data, "params"))},
		} {
			if pair[0] != pair[1] {
				t.Errorf("%s is %q, want %q", name, pair[0], pair[1])
			}
		}
		if m.IsResponse() {
			if id := member(rawjson.OneLine(m.WithID([]byte("42"))), "id"); string(id) != "42" {
				t.Errorf("the id that was put back is %s", id)
			}
		}
	})
}
