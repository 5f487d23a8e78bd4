package cmd

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

func (a *app) apiCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "api <METHOD> <path> [json | -]",
		Short: "Call one of the node's REST routes",
		Long: `Call one of the node's REST routes and print the body of its answer. The path's
leading slash may be left out.

A person's decisions stay with the person. Reads are sent, except those of
provider settings. Of writes, only POST is sent: to conversations, their
messages and questions, stopping, search, attachments, starting and cancelling
background work, /signals, a peer's notices, /mcp, and the notice actions that
"inbox" takes. Anything else is refused with 403 PERSON_ONLY, and nothing is
sent.`,
		Example: `  clarkcant api GET inbox/summary
  clarkcant api GET 'conversations/last/timeline?window=latest&limit=1'
  clarkcant api POST conversations '{"title": "Release notes"}'
  clarkcant api POST attachments - < attachment.json`,
		Args:              atMost(3),
		ValidArgsFunction: completeAPI,
	}, a.api)
}

func (a *app) api(cmd *cobra.Command, node rest.Node, args []string) error {
	if len(args) < 2 {
		return usagef("api needs a method and a path\nFor example: %s", suggest(cmd, "api", "GET", "node"))
	}
	route, err := a.apiRoute(node, args[0], args[1])
	if err != nil {
		return err
	}
	body, err := a.apiBody(cmd.Context(), args[0], args[2:])
	if err != nil {
		return err
	}
	response, err := node.Send(cmd.Context(), route, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return printResponse(a.screen(a.stdout), node, route, response)
}

// apiBody returns the JSON that follows the path, or nil if nothing does.
func (a *app) apiBody(ctx context.Context, method string, afterPath []string) ([]byte, error) {
	if len(afterPath) == 0 {
		return nil, nil
	}
	if !strings.EqualFold(method, http.MethodPost) {
		return nil, usagef("only POST takes a body\nPut a read's parameters in the path, after a ?")
	}
	text, err := a.wordOrStdin(ctx, "the body", afterPath[0])
	if err != nil {
		return nil, err
	}
	body, err := schema.JSON(text)
	if err != nil {
		return nil, usagef("the body is %v", err)
	}
	return body, nil
}

// printResponse prints the body of any response, and fails for one that is a refusal.
func printResponse(out ui.Screen, node rest.Node, route rest.Route, response *http.Response) error {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if succeeded && mediaType == "text/event-stream" {
		return node.CopyEvents(out, response.Body)
	}
	if succeeded || response.StatusCode == http.StatusNotModified {
		return ui.PrintBody(out, node, response.Header, response.Body)
	}
	// A refusal is read whole, since it is both printed and explained.
	refusal, err := node.ReadBody(response.Body)
	if err != nil {
		return err
	}
	_ = ui.PrintBody(out, node, response.Header, bytes.NewReader(refusal)) // the refusal is the failure to report
	response.Body = io.NopCloser(bytes.NewReader(refusal))
	return node.Refusal(route, response)
}

func (a *app) apiRoute(node rest.Node, method, typed string) (rest.Route, error) {
	path, err := input.RoutePath(typed, a.env.Getenv("EXEPATH"))
	if err != nil {
		return rest.Route{}, usagef("%w", err)
	}
	if below, ok := strings.CutPrefix(path, "/conversations/"+lastConversation+"/"); ok {
		id, err := a.resolveConversation(node, lastConversation)
		if err != nil {
			return rest.Route{}, err
		}
		path = "/conversations/" + url.PathEscape(id) + "/" + below
	}
	return rest.OpenRoute(method, path)
}
