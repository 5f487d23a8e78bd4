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
		return nil, r.cutOff("it is cut off")
	}
	message, err := r.parse(body)
	switch {
	case errors.Is(err, errWebPage):
		return nil, r.client.webPage(r.response.StatusCode, r.reads)
	case err != nil:
		return nil, r.unusable(err.Error())
	case !message.IsResponse():
		return nil, r.unusable("it is not a JSON-RPC response")
	case !message.Answers(r.call.ID):
		return nil, r.unusable("it has another request's id")
	}
	return r.asAnswer(&message), nil
}

// asAnswer returns the message on one line, with the id as the client wrote it.
func (r *answerReader) asAnswer(message *rpc.Message) []byte {
	return rawjson.OneLine(message.WithID(r.call.ID))
}

// refused passes on a JSON-RPC error, unless the status says more than it does.
func (r *answerReader) refused() ([]byte, error) {
	body, _ := io.ReadAll(io.LimitReader(r.response.Body, maxRefusal))
	fault := r.client.refusal(r.response, body, r.reads)
	statusSaysMore := fault.Code != rpc.Refused || r.response.StatusCode < http.StatusBadRequest
	if statusSaysMore || !r.call.IsRequest() {
		return nil, fault
	}
	message, err := r.parse(body)
	if err == nil && message.Failed() && message.Answers(r.call.ID) {
		return r.asAnswer(&message), nil
	}
	return nil, fault
}

var errWebPage = errors.New("it is a web page")

// parse reads one message from the node, without our secrets, or says why data is not one.
func (r *answerReader) parse(data []byte) (rpc.Message, error) {
	data = r.client.RedactData(data)
	data = bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\uFEFF")), rawjson.Space)
	message, err := rpc.Parse(data)
	if message.Failed() {
		// An error may quote any of our headers, so even those that do not look like credentials go.
		message, err = rpc.Parse(r.client.scrub(data, func(s secret) bool { return len(s.text) >= shortestInData }))
	}
	switch {
	case len(data) == 0:
		return message, errors.New("it is empty")
	case data[0] == '<':
		return message, errWebPage
	case rawjson.Unfinished(err):
		return message, errors.New("it is cut off")
	case err != nil:
		return message, errors.New("it is not JSON")
	case message.Problem() != "":
		return message, errors.New("it is not JSON-RPC")
	}
	return message, nil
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
		message, err := r.parse([]byte(event.Data))
		switch {
		case err != nil:
		case !message.IsResponse():
			if r.call.Listener != nil {
				r.call.Listener.Emit(rawjson.OneLine(message.Raw))
			}
			r.body.Slot.Release() // a stream may stay open long after a large event
		case message.Answers(r.call.ID):
			return r.asAnswer(&message), nil
		}
	}
	return nil, r.cutOff("its event stream ended without the answer")
}

func (r *answerReader) unusable(problem string) *rpc.Fault {
	return &rpc.Fault{Code: rpc.Unusable, Status: r.response.StatusCode, Next: nextAfter(r.reads, checkURL), Also: doctorHelps,
		Cause: fmt.Sprintf("the answer from %s is unusable: %s", r.client.Address(), problem)}
}

func (r *answerReader) cutOff(problem string) *rpc.Fault {
	fault := r.unusable(problem)
	fault.CutOff = true
	return fault
}

func (r *answerReader) tooLarge() *rpc.Fault {
	fault := r.unusable(fmt.Sprintf("it is over the limit of %d MiB", rpc.MaxAnswer>>20))
	fault.Next = nextAfter(r.reads, "Ask for less, such as read_conversation with a later `after`")
	fault.TooLarge = true
	return fault
}
