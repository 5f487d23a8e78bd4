package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

const (
	mayHaveRun  = "It may have run, so read the conversation (or list the conversations) before sending it again"
	checkURL    = "Check that the url is a ClarkCant node's"
	doctorHelps = "`clarkcant doctor` checks your settings"

	startLocal  = "Start the node in its checkout: `node apps/runtime/src/main.ts --data-dir ./.data` or `docker compose up -d`"
	startRemote = "Check the url and the network. Start the node on its server with `docker compose up -d`"
	otherWays   = doctorHelps + ", and `clarkcant chat --sandbox` works without a node"
)

// nextAfter is the advice for a request that reached the node and got no usable answer.
func nextAfter(reads bool, otherwise string) string {
	if reads {
		return otherwise
	}
	return mayHaveRun
}

// Address is where the node is, for showing to people.
func (c *Client) Address() string {
	if c.Socket != "" {
		return "unix://" + c.Socket
	}
	return c.URL.String()
}

func (c *Client) unreachable(failure *dialError) *rpc.Fault {
	next := startRemote
	if c.onThisMachine() {
		next = startLocal
	}
	if c.remote.lacksCertificate.Load() {
		next = certificateFix
	}
	words := networkWords(failure.cause)
	if proxy, _ := c.proxyFor(nil); proxy != nil && failedAtProxy(failure.cause) {
		words = "the proxy at " + proxy.Host + ": " + words
		next = proxyFix
	}
	reason := fmt.Sprintf("cannot reach the node at %s (%s)", c.Address(), c.quote(words))
	return &rpc.Fault{
		Code: rpc.NotSent, Lasting: failure.fix != "",
		Cause: "not sent: " + reason, Reason: reason, Next: cmp.Or(failure.fix, next), Also: otherWays,
	}
}

func failedAtProxy(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && (network.Op == "proxyconnect" || strings.HasPrefix(network.Op, "socks"))
}

// networkWords returns a network error's cause, without the addresses and system calls around it.
func networkWords(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.Err
	}
	if system, ok := errors.AsType[*os.SyscallError](err); ok {
		return system.Err.Error()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return networkWords(network.Err)
	}
	return strings.TrimPrefix(err.Error(), "tls: failed to verify certificate: x509: ")
}

func (c *Client) tokenFix() string {
	switch {
	case c.TokenFix != "":
		return c.TokenFix
	case c.TokenOrigin == "--token": // a variable would lose to it
		return "Give this node's token in --token, or leave that flag out"
	case c.Local:
		return "Put this node's token in CLARKCANT_TOKEN; or, with no token set, point --data-dir at its data folder (often .data)"
	}
	return "Give this node's token in CLARKCANT_TOKEN or --token-file"
}

func (c *Client) noToken(why error) *rpc.Fault {
	reason := fmt.Sprintf("no token (%v)", why)
	return &rpc.Fault{Code: rpc.BadToken, Cause: "not sent: " + reason, Reason: reason, Next: c.tokenFix(), Also: doctorHelps}
}

// lost is the error of a request that was written and got no response.
func (c *Client) lost(ctx context.Context, err error, reads bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	next := nextAfter(reads, "Check that the node is running, then try again")
	if c.remote.lacksCertificate.Load() {
		next += ".\n" + certificateFix // a reset can overtake the alert that would have said so
	}
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Next: next,
		Cause: fmt.Sprintf("sent, but the connection to %s was lost before the answer (%s)", c.Address(), c.quote(networkWords(err)))}
}

// maxRefusal is as much of an error's body as is read.
const maxRefusal = 1 << 20

// Refusal reads a response whose status is 300 or more, and says what it means.
func (c *Client) Refusal(response *http.Response) *rpc.Fault {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	return c.refusal(response, body, response.Request.Context().Value(readsKey{}) != nil)
}

func (c *Client) refusal(response *http.Response, body []byte, reads bool) *rpc.Fault {
	status := response.StatusCode
	refusal := parseRefusal(body)
	fault := &rpc.Fault{Code: rpc.Refused, Status: status, NodeCode: c.quote(refusal.code), Gateway: fromGateway(response, refusal)}
	switch {
	case status == http.StatusUnauthorized:
		fault.Code = rpc.BadToken
	case status >= http.StatusInternalServerError && !reads:
		fault.Code = rpc.OutcomeUnknown
	}
	said := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, fault.NodeCode))
	if refusal.words != "" {
		said += ": " + c.quote(refusal.words)
	}

	if fault.Gateway {
		fault.Cause, fault.Next = c.explainGateway(response, said, reads)
		return fault
	}
	fault.Cause = "the node refused the request (" + said + ")"
	switch {
	case status == http.StatusUnauthorized:
		fault.Cause = "the node refused the token from " + c.TokenOrigin
		fault.Next = c.tokenFix()
		fault.Also = doctorHelps
	case status >= http.StatusInternalServerError:
		fault.Cause = "the node failed (" + said + ")"
		fault.Next = nextAfter(reads, "Look at the node's log, then try again")
	case status == http.StatusTooManyRequests:
		fault.Next = "Nothing was changed; try again later"
	case refusal.code == "PERSON_ONLY":
		fault.Next = "That decision is the person's, in ClarkCant's own app"
	case refusal.code == "" || refusal.code == "NOT_FOUND" || refusal.code == "METHOD_NOT_ALLOWED":
		fault.Next = checkURL
		fault.Also = doctorHelps
	default:
		fault.Next = "Nothing was changed; correct the request and try again"
	}
	return fault
}

// refusalBody is what the body of an error says.
type refusalBody struct {
	code, words string
	jsonRPC     bool
}

// parseRefusal reads the node's flat and nested error shapes, or a gateway's plain text.
func parseRefusal(body []byte) refusalBody {
	fields := rawjson.ObjectOf(body)
	if fields == nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") && utf8.ValidString(text) {
			return refusalBody{words: text}
		}
		return refusalBody{}
	}
	jsonRPC := fields.Get("jsonrpc") != nil
	nested := fields.Get("error")
	if nested.Kind() == '{' {
		fields = rawjson.ObjectOf(nested)
	}
	return refusalBody{
		code:    rawjson.String(fields.Get("code")),
		words:   cmp.Or(rawjson.String(fields.Get("message")), rawjson.String(nested)),
		jsonRPC: jsonRPC,
	}
}
