package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
)

// knownTool gives each argument's type, and the arguments that are required.
type knownTool struct {
	arguments map[string]string
	required  []string
}

var knownTools = map[string]knownTool{
	"ask_clark":           {map[string]string{"text": "string", "conversationId": "string", "title": "string"}, []string{"text"}},
	"list_conversations":  {},
	"create_conversation": {map[string]string{"title": "string"}, nil},
	"read_conversation":   {map[string]string{"conversationId": "string", "after": "integer"}, []string{"conversationId"}},
	"answer_question": {
		map[string]string{"conversationId": "string", "questionId": "string", "text": "string", "optionIds": "array", "confirmed": "boolean"},
		[]string{"conversationId", "questionId"},
	},
	"stop_reply":    {map[string]string{"conversationId": "string"}, []string{"conversationId"}},
	"stop_all_work": {},
	"node_status":   {},
	"read_inbox":    {},
	"act_on_notice": {map[string]string{"noticeId": "string", "action": "string", "until": "string"}, []string{"action", "noticeId"}},
}

var knownActions = []string{
	"mark-read", "mark-unread", "dismiss", "restore", "snooze", "unsnooze", "suppress", "unsuppress", "retry", "skip-version", "ask-again",
}

type inputSchema struct {
	Required   []string
	Properties map[string]struct {
		Type any
		Enum []any
	}
}

// checkTools lets a node have more tools, and more arguments that are optional.
func checkTools(t *trial) {
	var list struct {
		Tools []struct {
			Name        string
			InputSchema inputSchema
		}
	}
	t.rpc("tools/list", object{}, &list)
	schemas := map[string]inputSchema{}
	for _, tool := range list.Tools {
		schemas[tool.Name] = tool.InputSchema
	}

	for _, name := range slices.Sorted(maps.Keys(knownTools)) {
		schema, listed := schemas[name]
		if !listed {
			t.failf("there is no %s", name)
		}
		for argument, want := range knownTools[name].arguments {
			if got := schema.Properties[argument].Type; got != want {
				t.failf("%s's %s has the type %v, and not %s", name, argument, got, want)
			}
		}
		slices.Sort(schema.Required)
		if want := knownTools[name].required; !slices.Equal(schema.Required, want) {
			t.failf("%s requires %v, and not %v", name, schema.Required, want)
		}
	}
	for _, action := range knownActions {
		if !slices.Contains(schemas["act_on_notice"].Properties["action"].Enum, any(action)) {
			t.failf("act_on_notice has no action %s", action)
		}
	}
}

type errorBody struct{ Code, Message string }

func checkErrors(t *trial) {
	const maxUploadBody = 36_700_160
	for _, c := range []struct {
		request
		status int
		code   string
		nested bool
	}{
		{request{path: "/node", anonymous: true}, http.StatusUnauthorized, "UNAUTHENTICATED", false},
		{request{path: "/no-such-route"}, http.StatusNotFound, "NOT_FOUND", false},
		{request{path: "/conversations/conv_none/timeline"}, http.StatusNotFound, "RESOURCE_NOT_FOUND", false},
		{request{path: "/attachments", body: bytes.Repeat([]byte(" "), maxUploadBody+1)}, http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", true},
	} {
		response := t.open(c.request)
		body := t.readBody(c.request, response)
		var shapes struct {
			errorBody
			Error errorBody
		}
		_ = json.Unmarshal(body, &shapes) // A body of another shape leaves the code empty.
		got := shapes.errorBody
		if c.nested {
			got = shapes.Error
		}
		if response.StatusCode != c.status || got.Code != c.code || got.Message == "" {
			t.failf("%s gave no %d with the code %s in its known place, but %d %s", c.request, c.status, c.code, response.StatusCode, body)
		}
	}
}
