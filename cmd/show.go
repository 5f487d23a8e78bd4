package cmd

import (
	"bufio"
	"encoding/json"
)

// show runs print with a buffered stdout, and reports a failure to write.
func (a *app) show(print func(out screen) error) error {
	out := newScreen(a.stdout, a.env.Getenv)
	buffer := bufio.NewWriterSize(a.stdout, 64<<10)
	out.out = buffer
	err := print(out)
	if flushErr := buffer.Flush(); err == nil {
		return flushErr
	}
	return err
}

// showReply prints the node's own JSON under --json, and otherwise runs print.
func (a *app) showReply(body []byte, print func(out screen)) error {
	if a.json {
		return a.printJSON(json.RawMessage(body))
	}
	return a.show(func(out screen) error {
		print(out)
		return nil
	})
}
