package cmd

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/sandbox"
)

// bridgeProcess prepares the real command with a scratch home and only these further variables.
func bridgeProcess(t *testing.T, url string, env ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "clarkcant", "mcp")
	command.Env = append([]string{"HOME=" + t.TempDir(), "CLARKCANT_URL=" + url, "GORACE=" + os.Getenv("GORACE")}, env...)
	return command
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestOfficialClientCallsEveryTool(t *testing.T) {
	for _, clientName := range []string{"my-script", "claude-ai"} {
		node := sandbox.New(sandbox.Options{})
		server := must(sandbox.Serve(node, 0))(t)
		defer server.Close()
		session := must(mcp.NewClient(&mcp.Implementation{Name: clientName}, nil).Connect(t.Context(),
			&mcp.CommandTransport{Command: bridgeProcess(t, server.URL, "CLARKCANT_TOKEN="+node.Token())}, nil))(t)

		called := map[string]bool{}
		call := func(tool string, arguments map[string]string, want string) {
			t.Helper()
			result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))(t)
			h.Equal(t, tool+" is an error", result.IsError, false)
			h.Contains(t, result.Content[0].(*mcp.TextContent).Text, want)
			called[tool] = true
		}
		call(tools.CreateConversation, map[string]string{"title": "Colours"}, "conv_")
		id := node.ConversationIDs()[0]
		call(tools.ListConversations, nil, "Colours")
		call(tools.AskClark, map[string]string{"conversationId": id, "text": "question text Which?"}, "[question ")
		call(tools.AnswerQuestion, map[string]string{"conversationId": id, "questionId": node.Messages(id)[1].Blocks[1].QuestionID, "text": "mauve"}, "")
		call(tools.ReadConversation, map[string]string{"conversationId": id}, "mauve")
		call(tools.StopReply, map[string]string{"conversationId": id}, `"stopped": false`)
		call(tools.StopAllWork, nil, `"turns": 0`)
		call(tools.NodeStatus, nil, "sandbox")
		call(tools.ReadInbox, nil, "notice_welcome")
		call(tools.ActOnNotice, map[string]string{"noticeId": "notice_welcome", "action": "dismiss"}, `"done"`)

		listed := must(session.ListTools(t.Context(), nil))(t).Tools // from here on, either client is assisted
		call(tools.SearchConversations, map[string]string{"query": "scripted"}, id)
		call(tools.AskClark, map[string]string{"conversationId": id, "text": "dispatch 1h work"}, "task")
		call(tools.ListWork, nil, "task_1")
		call(tools.StopWork, map[string]string{"workId": "task_1"}, "stopped")
		for _, tool := range listed {
			h.Equal(t, tool.Name+" was called", called[tool.Name], tool.Name != tools.WaitForReply)
		}
		update := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tools.ActOnNotice, Arguments: map[string]string{"noticeId": "notice_update", "action": "update"}}))(t)
		h.Contains(t, update.Content[0].(*mcp.TextContent).Text, "PERSON_ONLY")
		h.Equal(t, "exit", session.Close(), nil)
	}
}

// The SDK's server uses sessions and event streams, and calls back to the client in mid-request.
func TestOfficialServerBehindTheBridge(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "theirs"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(ctx context.Context, r *mcp.CallToolRequest, in struct{ Name string }) (*mcp.CallToolResult, any, error) {
		err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1})
		if err == nil {
			err = r.Session.Ping(ctx, nil)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello " + in.Name}}}, nil, err
	})
	var handler atomic.Pointer[mcp.StreamableHTTPHandler]
	forgetSessions := func() {
		handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	}
	forgetSessions()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().ServeHTTP(w, r) }))
	defer web.Close()

	progress := make(chan struct{}, 9)
	client := mcp.NewClient(&mcp.Implementation{Name: "my-script"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress <- struct{}{} },
	})
	session := must(client.Connect(t.Context(), &mcp.CommandTransport{Command: bridgeProcess(t, web.URL, "CLARKCANT_TOKEN=any")}, nil))(t)
	for round := range 2 {
		params := &mcp.CallToolParams{Name: "greet", Arguments: map[string]string{"Name": fmt.Sprint(round)}}
		params.SetProgressToken(round)
		result := must(session.CallTool(t.Context(), params))(t)
		h.Equal(t, "reply", result.Content[0].(*mcp.TextContent).Text, fmt.Sprint("hello ", round))
		<-progress
		if round == 0 {
			forgetSessions()
		}
	}
	h.Equal(t, "exit", session.Close(), nil)
}
