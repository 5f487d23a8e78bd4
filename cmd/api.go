package cmd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rest"
	"clarkcant/internal/ui"
)

func (a *app) apiCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "api <METHOD> <path> [json | -]",
		Short: "Call a REST route that is open to machines",
		Long: `Call one of the node's REST routes and print the body of its answer.

A person's decisions stay with the person. Reads are sent, except those of provider
settings. Of writes, only POST is sent, to conversations, their messages, questions
and stop, /stop, /attachments, /mcp and the notice actions that "inbox" takes.
Anything else is refused with 403 PERSON_ONLY, and nothing is sent.`,
		Example: `  clarkcant api GET /inbox/summary
  clarkcant api POST /conversations '{"title": "Release notes"}'
  clarkcant api POST /attachments - < attachment.json`,
		Args:              a.ignoreAfter(3),
		ValidArgsFunction: firstArgument(cobra.FixedCompletions([]string{http.MethodGet, http.MethodPost}, cobra.ShellCompDirectiveNoFileComp)),
	}, a.api)
}

func (a *app) api(cmd *cobra.Command, node rest.Node, args []string) error {
	if len(args) < 2 || !strings.HasPrefix(args[1], "/") {
		return usagef("api needs a method and a path that starts with a slash, such as: clarkcant api GET /node")
	}
	route, err := rest.OpenRoute(args[0], args[1])
	if err != nil {
		return err
	}
	var body []byte
	if len(args) > 2 {
		if !strings.EqualFold(args[0], http.MethodPost) {
			return usagef("only POST takes a body; put a read's parameters in the path, after a ?")
		}
		text, err := a.wordsOrStdin(cmd.Context(), "the body", args[2:3])
		if err != nil {
			return err
		}
		if body, err = input.JSON(text); err != nil {
			return usagef("the body is %v", err)
		}
	}

	response, err := node.Send(cmd.Context(), route, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotModified {
		return a.printBody(node, response.Header, response.Body)
	}
	// A refusal is read whole, since it is both printed and explained.
	refusal, err := node.ReadBody(response.Body)
	if err != nil {
		return err
	}
	if err := a.printBody(node, response.Header, bytes.NewReader(refusal)); err != nil {
		return err
	}
	response.Body = io.NopCloser(bytes.NewReader(refusal))
	return node.Client.Refusal(response)
}

// printBody indents JSON as upstream does. Files and streams pass through as they arrive.
func (a *app) printBody(node rest.Node, header http.Header, body io.Reader) error {
	out := ui.NewScreen(a.stdout, a.env.Getenv)
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	isJSON := mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
	if mediaType != "" && (!isJSON || header.Get("Content-Disposition") != "") {
		return copyBody(out, body)
	}
	data, err := node.ReadBody(body)
	value := jsontext.Value(bytes.TrimSpace(data))
	switch {
	case err != nil:
		return err
	case len(data) == 0:
		data = []byte("null\n")
	case !value.IsValid(rawjson.Lenient...):
	case value.Kind() == '"':
		data = []byte(rawjson.String(value) + "\n")
	default:
		return a.printJSON(json.RawMessage(value))
	}
	_, err = out.Write(data)
	return err
}

func copyBody(out ui.Screen, body io.Reader) error {
	if !out.Terminal {
		if _, err := io.Copy(out, body); err != nil {
			return fmt.Errorf("the node's answer was not passed on whole: %w", err)
		}
		return nil
	}
	// A terminal gets whole lines, so that no character is split between two writes.
	for lines := bufio.NewReader(body); ; {
		line, err := lines.ReadString('\n')
		if line != "" {
			out.Printf("%s\n", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the node's answer broke off: %w", err)
		}
	}
}
