package ui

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

	"clarkcant/internal/node/rest"
	"clarkcant/internal/wire/rawjson"

	"github.com/go-json-experiment/json/jsontext"
)

// PrintJSON writes value indented by two spaces. A json.RawMessage keeps its order and numbers.
func (s Screen) PrintJSON(value any) error {
	encoder := json.NewEncoder(s)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// PrintBody indents JSON as upstream does. Files and streams pass through as they arrive.
func PrintBody(out Screen, node rest.Node, header http.Header, body io.Reader) error {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	isJSON := mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
	isFile := !isJSON || header.Get("Content-Disposition") != ""
	if mediaType != "" && isFile {
		return copyBody(out, body)
	}
	data, err := node.ReadBody(body)
	value := jsontext.Value(bytes.TrimSpace(data))
	switch {
	case err != nil:
		return err
	case len(data) == 0:
		data = []byte("null\n")
	case !value.IsValid(rawjson.Lenient...): // it is printed as it is
	case value.Kind() == '"':
		data = []byte(rawjson.String(value) + "\n")
	default:
		return out.PrintJSON(json.RawMessage(value))
	}
	_, err = out.Write(data)
	return err
}

func copyBody(out Screen, body io.Reader) error {
	if !out.Terminal {
		if _, err := io.Copy(out, body); err != nil {
			return fmt.Errorf("the node's answer was not passed on whole: %w", err)
		}
		return nil
	}
	// A terminal gets whole lines, so that no character is split between two writes.
	lines := bufio.NewReader(body)
	for {
		line, err := lines.ReadString('\n')
		if line != "" {
			out.Printf("%s\n", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the node's answer broke off: %w", err)
		}
	}
}
