package rest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// CopyEvents passes on an event stream as it arrives, in whole lines, and changes nothing but to hide secrets.
func (n Node) CopyEvents(out io.Writer, stream io.Reader) error {
	limited := &io.LimitedReader{R: stream}
	lines := bufio.NewReader(limited)
	run := textRun{pieces: transport.PieceRedactor{Client: n.Client}}
	for {
		limited.N = maxBody
		line, readErr := lines.ReadBytes('\n')
		if limited.N == 0 {
			return rpc.UnusableAnswer(fmt.Sprintf("a line of the node's answer is over %d MiB", maxBody>>20))
		}
		ready := run.add(n.Client.RedactData(line))
		if readErr != nil {
			ready = append(ready, run.end()...)
		}
		switch _, err := out.Write(ready); {
		case err != nil:
			return err
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return fmt.Errorf("the node's answer broke off: %w", readErr)
		}
	}
}

// textRun holds back events while their text, which a model writes a few letters at a time, may be spelling a secret.
type textRun struct {
	pieces transport.PieceRedactor
	event  string
	lines  []byte
	// The text of the held events, as it came and with secrets hidden.
	given, safe []byte
}

// add takes a line, and returns what may now be passed on.
func (r *textRun) add(line []byte) (ready []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	if string(field) == "event" {
		if event := strings.TrimSpace(string(value)); event != r.event {
			ready = r.end()
			r.event = event
		}
	}
	if r.event != "delta" && r.event != "reasoning" {
		return append(ready, line...)
	}
	r.lines = append(r.lines, line...)
	if string(field) == "data" {
		text := rawjson.String(rawjson.ObjectOf(bytes.TrimSpace(value)).Get("text"))
		r.given = append(r.given, text...)
		r.safe = append(r.safe, r.pieces.Next(text)...)
	}
	if len(bytes.TrimSpace(line)) == 0 && r.pieces.End() == "" {
		ready = append(ready, r.end()...)
	}
	return ready
}

// end returns the held events as they came, or one in their place if they held a secret.
func (r *textRun) end() []byte {
	events := r.lines
	if safe := string(r.safe) + r.pieces.End(); safe != string(r.given) {
		events = fmt.Appendf(nil, "event: %s\ndata: {\"text\":%s}\n\n", r.event, rawjson.Quote(safe))
	}
	*r = textRun{pieces: transport.PieceRedactor{Client: r.pieces.Client}, event: r.event}
	return events
}
