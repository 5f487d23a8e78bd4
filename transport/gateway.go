package transport

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"clarkcant/internal/wire/rpc"
)

const signInFix = "Give what the gateway wants with --header or --header-file, or let it pass requests that carry the node's token"

// fromGateway reports whether a refusal is another program's. The node's always have
// a code in capitals or are JSON-RPC, and it never redirects, challenges or sends Retry-After.
func fromGateway(response *http.Response, body refusalBody) bool {
	nodeShaped := body.jsonRPC || (body.code != "" && body.code == strings.ToUpper(body.code))
	hasGatewayHeader := response.Header["Retry-After"] != nil || response.Header["Www-Authenticate"] != nil
	return !nodeShaped || hasGatewayHeader || response.StatusCode < http.StatusBadRequest
}

// explainGateway words a refusal that is not the node's. said is its status and text.
func (c *Client) explainGateway(response *http.Response, said string, reads bool) (cause, next string) {
	switch status := response.StatusCode; {
	case status < http.StatusBadRequest:
		location, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		return fmt.Sprintf("%s redirects to %q (HTTP %d), and redirects are not followed", c.Address(), c.quote(location), status),
			"If that is your node, make it the url; if it is a sign-in page, give the gateway's credentials with --header"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return fmt.Sprintf("the server at %s has no such route, and is not the node (%s)", c.Address(), said),
			"Check that the url is a node's. A gateway must pass on /mcp for AI clients, and every path for shell commands"
	case status == http.StatusProxyAuthRequired:
		return "the proxy wants a password, or refused the one that it got (" + said + ")", proxyFix
	}
	did, next := whatGatewayDid(response)
	if response.StatusCode >= http.StatusInternalServerError && !reads {
		next = mayHaveRun + ".\n" + next
	}
	return fmt.Sprintf("the gateway at %s %s (%s)", c.Address(), did, said), next
}

// whatGatewayDid returns the words that follow "the gateway", and what to do about it.
func whatGatewayDid(response *http.Response) (did, next string) {
	switch response.StatusCode {
	case http.StatusUnauthorized:
		return "wants a sign-in of its own", signInFix
	case http.StatusForbidden:
		return "denied the request", "Check its access rules, and give any header that it wants with --header"
	case http.StatusRequestEntityTooLarge:
		return "takes no request this large", "Send less, or raise its limit (client_max_body_size in nginx)"
	case http.StatusTooManyRequests:
		when := "later"
		if wait, named := retryAfter(response.Header); named {
			when = fmt.Sprintf("in %v", max(wait.Round(time.Second), time.Second))
		}
		return "limits the rate of requests", "Nothing was changed; try again " + when + ", or raise its limit"
	case http.StatusBadGateway:
		return "got no answer from the node", "Check that the node is running, and that the gateway has its address"
	case http.StatusServiceUnavailable:
		return "is over a rate limit or has no node", "Check that the node is running; a rate limit should answer 429 (limit_req_status in nginx)"
	case http.StatusGatewayTimeout, statusCloudflareTimeout:
		return "stopped waiting for the node", "Check that the node is running, and raise the gateway's time limit (proxy_read_timeout in nginx)"
	}
	if response.StatusCode >= http.StatusInternalServerError {
		return "failed", "Look at the gateway's log, then try again"
	}
	return "did not pass the request on", "Check the url, http:// or https:// included, and look at the gateway's log"
}

const statusCloudflareTimeout = 524

// webPage is the fault of a success that is HTML, which the node never sends.
func (c *Client) webPage(status int, reads bool) *rpc.Fault {
	return &rpc.Fault{Code: rpc.Unusable, Status: status, Gateway: true,
		Cause: fmt.Sprintf("the answer from %s is a web page, not the node's", c.Address()),
		Next:  nextAfter(reads, "Check that the url is a node's; if a gateway shows a sign-in page there, give its credentials with --header")}
}

// undecodable is the fault of an answer that a gateway compressed in a way that we did not ask for.
func (c *Client) undecodable(encoding string, status int, reads bool) *rpc.Fault {
	fault := &rpc.Fault{Code: rpc.Unusable, Status: status, Gateway: true,
		Cause: fmt.Sprintf("the gateway at %s compressed the answer unreadably (Content-Encoding: %s)", c.Address(), c.quote(encoding)),
		Next:  "Make it compress only as the request's Accept-Encoding allows"}
	if !reads {
		fault.Next = mayHaveRun + ".\n" + fault.Next
	}
	return fault
}
