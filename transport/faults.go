package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
)

const (
	mayHaveRun = "It may have run, so read the conversation (or list the conversations) before sending it again"
	checkURL   = "Check that the url is a ClarkCant node's; `clarkcant doctor` tests it"
)

// nextAfter is the advice for a request that reached the node and got no usable answer.
func nextAfter(reads bool, otherwise string) string {
	if reads {
		return otherwise
	}
	return mayHaveRun
}

func (c *Client) place() string {
	if c.Socket != "" {
		return "unix://" + c.Socket
	}
	return c.URL.String()
}

func (c *Client) unreachable(err error) *rpc.Fault {
	next := "Start the node, or set its address with --url or CLARKCANT_URL, then try again"
	if final, ok := errors.AsType[*finalError](err); ok {
		err, next = final.cause, final.fix
	}
	return &rpc.Fault{Code: rpc.NotSent, Next: next,
		Cause: fmt.Sprintf("not sent: cannot reach the node at %s (%s)", c.place(), c.quote(err.Error()))}
}

func (c *Client) tokenFix() string {
	fix := "Give this node's token in CLARKCANT_TOKEN or --token-file"
	if c.Local {
		fix += "; or, with no token set, point --data-dir (CLARKCANT_DATA_DIR) at its data folder, often .data in its checkout"
	}
	return fix
}

func (c *Client) noToken(why error) *rpc.Fault {
	return &rpc.Fault{Code: rpc.BadToken, Cause: fmt.Sprintf("not sent: no token (%v)", why), Next: c.tokenFix()}
}

// lost is the fault of a request that was written and got no response.
func (c *Client) lost(err error, reads bool) *rpc.Fault {
	if refusedCertificate(err) {
		return c.unreachable(&finalError{err, clientCertificateFix})
	}
	words := err.Error()
	if network, ok := errors.AsType[*net.OpError](err); ok {
		words = network.Err.Error()
	}
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Next: nextAfter(reads, "Check that the node is running, then try again"),
		Cause: fmt.Sprintf("sent, but the connection to the node at %s was lost before it answered (%s)", c.place(), c.quote(words))}
}

// maxRefusal is as much of an error's body as is read.
const maxRefusal = 1 << 20

// Refusal reads a response whose status is 300 or more, and says what it means.
func (c *Client) Refusal(response *http.Response) *rpc.Fault {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	return c.refusal(response, body, methodReads(response.Request.Method))
}

func (c *Client) refusal(response *http.Response, body []byte, reads bool) *rpc.Fault {
	status := response.StatusCode
	code, words := nodeWords(body)
	fault := &rpc.Fault{Code: rpc.Refused, Status: status, NodeCode: c.quote(code), Gateway: code == ""}
	said := fmt.Sprintf("HTTP %d", status)
	if fault.NodeCode != "" {
		said += " " + fault.NodeCode
	}
	if words != "" {
		said += ": " + c.quote(words)
	}

	fault.Cause = "the node refused the request (" + said + ")"
	switch {
	case status == http.StatusUnauthorized:
		fault.Code, fault.Next = rpc.BadToken, c.tokenFix()
		fault.Cause = fmt.Sprintf("the node refused the token from %s (%s)", c.TokenOrigin, said)
	case status >= http.StatusInternalServerError:
		fault.Cause, fault.Next = "the node failed ("+said+")", nextAfter(reads, "Look at the node's log, then try again")
		if !reads {
			fault.Code = rpc.OutcomeUnknown
		}
	case status < http.StatusBadRequest:
		location, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		fault.Cause = fmt.Sprintf("the node's address redirects to %q (HTTP %d), and redirects are not followed", c.quote(location), status)
		fault.Next = "If that is your node, make it the url"
	case code == "PERSON_ONLY":
		fault.Next = "That decision is the person's, in ClarkCant's own app"
	case code == "" || code == "NOT_FOUND" || code == "METHOD_NOT_ALLOWED":
		fault.Next = checkURL
	default:
		fault.Next = "Nothing was changed; correct the request and try again"
	}
	return fault
}

// nodeWords reads the node's flat and nested error shapes, or a proxy's plain text.
func nodeWords(body []byte) (code, words string) {
	fields := rawjson.ObjectOf(body)
	if fields == nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			return "", text
		}
		return "", ""
	}
	nested := fields.Get("error")
	if nested.Kind() == '{' {
		fields = rawjson.ObjectOf(nested)
	}
	return rawjson.String(fields.Get("code")), cmp.Or(rawjson.String(fields.Get("message")), rawjson.String(nested))
}
