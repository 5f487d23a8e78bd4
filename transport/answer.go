package transport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"clarkcant/internal/wire/large"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// answerReader turns the HTTP response to one message into its answer or a fault.
type answerReader struct {
	client   *Client
	call     *rpc.Call
	response *http.Response
	reads    bool
	body     large.Reader
}

func (r *answerReader) read() ([]byte, error) {
	status := r.response.StatusCode
	mediaType, _, _ := strings.Cut(first(r.response.Header["Content-Type"]), ";")
	switch {
	case status >= http.StatusMultipleChoices:
		return r.refused()
	case !r.call.IsRequest():
		return nil, nil
	case status == http.StatusAccepted:
		return nil, r.unusable("it accepted the request (HTTP 202) and gave no answer")
	case strings.EqualFold(strings.TrimSpace(mediaType), "text/event-stream"):
		return r.fromEvents()
	}

	body, err := r.body.ReadAll(r.response.ContentLength, rpc.MaxAnswer)
	if errors.Is(err, large.ErrTooLarge) {
		return nil, r.tooLarge()
	}
	if err != nil {
		return nil, cutOffError{r.unusable("it is cut off")}
	}
	message, problem := r.parse(body)
	if problem == isWebPage {
		return nil, r.client.webPage(r.response.StatusCode, r.reads)
	}
	if problem == "" && !message.IsResponse() {
		problem = "it is not a JSON-RPC response"
	} else if problem == "" && !message.Answers(r.call.ID) {
		problem = "it has another request's id"
	}
	if problem != "" {
		return nil, r.unusable(problem)
	}
	return rawjson.OneLine(message.WithID(r.call.ID)), nil
}

// refused passes on a JSON-RPC error, unless the status says more than it does.
func (r *answerReader) refused() ([]byte, error) {
	body, _ := io.ReadAll(io.LimitReader(r.response.Body, maxRefusal))
	fault := r.client.refusal(r.response, body, r.reads)
	message, problem := r.parse(body)
	if fault.Code == rpc.Refused && r.response.StatusCode >= http.StatusBadRequest &&
		problem == "" && r.call.IsRequest() && message.Failed() && message.Answers(r.call.ID) {
		return rawjson.OneLine(message.WithID(r.call.ID)), nil
	}
	return nil, fault
}

const isWebPage = "it is a web page"

// parse reads one message from the node, or says why data is not one.
func (r *answerReader) parse(data []byte) (_ rpc.Message, problem string) {
	data = bytes.TrimLeft(bytes.TrimPrefix(r.client.RedactData(data), []byte("\uFEFF")), rawjson.Space)
	message, err := rpc.Parse(data)
	if message.Failed() {
		message, err = rpc.Parse(r.client.scrub(data, func(s secret) bool { return len(s.text) >= shortestInData }))
	}
	switch {
	case len(data) == 0:
		problem = "it is empty"
	case data[0] == '<':
		problem = isWebPage
	case rawjson.Unfinished(err):
		problem = "it is cut off"
	case err != nil:
		problem = "it is not JSON"
	case message.Problem() != "":
		problem = "it is not JSON-RPC"
	}
	return message, problem
}

// fromEvents passes on what the server sends ahead of the answer, then returns the answer.
func (r *answerReader) fromEvents() ([]byte, error) {
	for event, err := range events(&r.body, r.body.AwaitSlot) {
		if errors.Is(err, bufio.ErrTooLong) {
			return nil, r.tooLarge()
		} else if err != nil {
			break
		}
		if event.Type != "" && event.Type != "message" {
			continue
		}
		message, problem := r.parse([]byte(event.Data))
		switch {
		case problem != "":
		case !message.IsResponse():
			if r.call.Listener != nil {
				r.call.Listener.Emit(rawjson.OneLine(message.Raw))
			}
			r.body.Slot.Release() // a stream may stay open long after a large event
		case message.Answers(r.call.ID):
			return rawjson.OneLine(message.WithID(r.call.ID)), nil
		}
	}
	return nil, cutOffError{r.unusable("its event stream ended without the answer")}
}

// cutOffError marks the fault of an answer that began and did not end.
type cutOffError struct{ error }

func (c cutOffError) Unwrap() error { return c.error }

func (r *answerReader) unusable(problem string) *rpc.Fault {
	return &rpc.Fault{Code: rpc.Unusable, Status: r.response.StatusCode, Next: nextAfter(r.reads, checkURL), Also: doctorHelps,
		Cause: fmt.Sprintf("the answer from %s is unusable: %s", r.client.Address(), problem)}
}

func (r *answerReader) tooLarge() *rpc.Fault {
	fault := r.unusable(fmt.Sprintf("it is over the limit of %d MiB", rpc.MaxAnswer>>20))
	fault.Next = nextAfter(r.reads, "Ask for less, such as read_conversation with a later `after`")
	fault.TooLarge = true
	return fault
}
