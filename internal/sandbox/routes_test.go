package sandbox

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestOnlyPublicRoutesNeedNoToken(t *testing.T) {
	node := New(Options{Token: "secret"})
	for _, c := range []struct {
		method, path, authorization string
		status                      int
		facts                       []string
	}{
		{"GET", "/health", "", 200, []string{"status=ok", "negotiatedProtocol.max=2"}},
		{"GET", "/.well-known/clarkcant.json", "", 200, []string{"personDecisions.refusal.code=PERSON_ONLY", "surfaces.mcp.protocolVersions.#=3"}},
		{"GET", "/openapi.json", "", 200, []string{"openapi=3.1.0"}},
		{"OPTIONS", "/mcp", "", 204, nil},
		{"HEAD", "/health", "", 401, nil},
		{"GET", "/unknown", "", 401, []string{"code=UNAUTHENTICATED"}},
		{"GET", "/node", "Bearer wrong", 401, nil},
		{"GET", "/node", "Bearer  secret", 401, nil},
		{"GET", "/node", "bEARER secret", 200, []string{"label=sandbox", "clarkVersion=0.2.1"}},
	} {
		r, w := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		r.Header.Set("Authorization", c.authorization)
		node.ServeHTTP(w, r)
		answer{t, w}.want(c.status, c.facts...)
	}
}

func TestRouting(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for _, route := range []string{"GET /", "POST /mcp/", "POST /node", "GET /stop", "GET /conversations/$C", "GET /conversations/$C/messages"} {
			t.do(route, "").want(404, "code=NOT_FOUND")
		}
		for _, route := range []string{"GET /mcp", "DELETE /conversations", "POST /inbox", "GET /inbox/notices/a/actions/dismiss"} {
			t.do(route, "").want(405, "code=METHOD_NOT_ALLOWED")
		}
		t.do("GET /conversations//$C/timeline/", "").want(200)
		t.do("GET /inbox/../node", "").want(200, "label=sandbox")
		t.do("POST /conversations/none/messages", "{").want(404, "code=RESOURCE_NOT_FOUND")
		for _, body := range []string{"{", "[]", "null", "", `{"text":" "}`, `{"text":1}`} {
			t.do("POST /conversations/$C/messages/stream", body).want(400, "code=INVALID_SCHEMA")
		}
	})
}

func TestConversations(t *testing.T) {
	try(t, Options{}, func(t trial) {
		for range 60 {
			t.do("POST /conversations", `{"title":"`+strings.Repeat("x", 201)+`"}`).want(201, "homeNodeId="+nodeID)
		}
		t.say("hi")
		t.do("GET /conversations", "").want(200, "conversations.#=50",
			"conversations.0.conversationId="+t.id, "conversations.1.title="+strings.Repeat("x", 200))
	})
}

func TestCreationsInOneMillisecondCollide(t *testing.T) {
	try(t, Options{}, func(t trial) {
		first := start(func() answer { return t.do("POST /conversations", "") })
		t.do("POST /conversations", "").want(500, "error.code=INTERNAL_ERROR")
		id := (<-first).want(201).at("conversationId")
		if got := t.node.ConversationIDs(); !slices.Equal(got, []string{t.id, id}) {
			t.Errorf("conversations %q", got)
		}
	})
}

func TestTimelinePages(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.id = t.node.Seed("Long", 450)
		for query, facts := range map[string]string{
			"":                        "messages.#=200 window.fromSequence=0 window.toSequence=200 window.hasOlder=false window.hasNewer=true cursor=1350",
			"after=400":               "messages.#=50 window.sequences.0=401 window.hasOlder=true window.hasNewer=false",
			"after=999999999999999":   "messages.#=0 window.toSequence=450",
			"before=11&limit=3":       "window.fromSequence=8 window.toSequence=10 messages.0.blocks.0.content~8",
			"before=1":                "messages.#=0",
			"window=latest":           "window.fromSequence=251 window.toSequence=450 metadata.messageCount=450 pins.#=0",
			"window=latest&limit=500": "messages.#=450",
		} {
			t.do("GET /conversations/$C/timeline?"+query, "").want(200, strings.Fields(facts)...)
		}
		for query := range strings.FieldsSeq("after=-1 after= after=1.5 after=1000000000000000 before=0 limit=0 limit=501 window=oldest after=1&before=5") {
			t.do("GET /conversations/$C/timeline?"+query, "").want(400, "code=INVALID_SCHEMA")
		}
		t.tool("read_conversation", `{"conversationId":"$C"}`).want(200, "result.structuredContent.cursor=450", "result.content.0.text~user: message 251")
		t.tool("read_conversation", `{"conversationId":"$C","after":5}`).want(200, "result.structuredContent.cursor=205", "result.structuredContent.hasNewer=true")
		t.tool("read_conversation", `{"conversationId":"$C","after":9000}`).want(200, "result.structuredContent.cursor=450")
	})
}

func TestOlderNode(t *testing.T) {
	try(t, Options{Older: true}, func(t trial) {
		t.id = t.node.Seed("Long", 450)
		t.do("GET /node", "").want(200, "clarkVersion=<nil>")
		t.do("GET /conversations/$C/timeline?window=latest&limit=5", "").want(200, "window=<nil>", "messages.#=200", "messages.0.blocks.0.content=message 1")
		t.do("GET /conversations/$C/timeline?after=400", "").want(200, "messages.#=50")
		t.tool("read_conversation", `{"conversationId":"$C"}`).want(200, "result.structuredContent.cursor=1350",
			"result.structuredContent.hasNewer=<nil>", "result.structuredContent.messages.0.blocks.0.content=message 1")
	})
}

func TestServerSendsChunksAndDropsConnectionsOnRestart(t *testing.T) {
	node := New(Options{})
	server, err := Serve(node, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	post := func(path, body string) *http.Response {
		r, _ := http.NewRequest(http.MethodPost, server.URL+path, strings.NewReader(body))
		r.Header.Set("Authorization", "Bearer "+node.Token())
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { response.Body.Close() })
		return response
	}

	stream := post("/conversations/"+node.Seed("", 0)+"/messages/stream", `{"text":"slow 1h"}`)
	node.Restart()
	if _, err := io.ReadAll(stream.Body); err == nil {
		t.Error("the stream ended cleanly")
	}
	ping := post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	body, _ := io.ReadAll(ping.Body)
	if string(body) != `{"jsonrpc":"2.0","id":1,"result":{}}`+"\n" || !slices.Equal(ping.TransferEncoding, []string{"chunked"}) {
		t.Errorf("got %q as %v", body, ping.TransferEncoding)
	}
}
