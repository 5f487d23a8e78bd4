package rpc

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Our error codes. They lie outside JSON-RPC's reserved range, where the
// official SDKs give some codes meanings of their own.
const (
	NotSent        = -31001 // the node was unreachable, or the message was withdrawn
	BadToken       = -31002 // the token is missing or was refused
	OutcomeUnknown = -31003 // it was sent, and may have run
	Refused        = -31004 // the node refused it
	Unusable       = -31005 // the answer was not one
)

// Fault says why a message got no answer from the node. It holds no secret.
type Fault struct {
	Code     int64
	Status   int    // the HTTP status, if there was one
	NodeCode string // the node's own code, if it gave one
	Cause    string // a short line that names the thing
	Next     string // what to do about it
	// Reason, if set, is Cause without its opening "not sent".
	Reason string
	// Also points to other commands that help, such as doctor.
	Also string
	// Gateway marks an answer that is not the node's own: a reverse proxy, a rate limit,
	// a sign-in page or another server gave it. It says nothing about the node's token.
	Gateway bool
	// TooLarge marks an answer that was over the limit.
	TooLarge bool
	// Lasting marks a failure to connect that waiting will not cure, such as a certificate that is not trusted.
	Lasting bool
	// Earlier marks the failure of an earlier call, already reworded to say that this message was not sent.
	Earlier bool
	// CutOff marks an answer that began and did not end.
	CutOff bool
	// Withdrawn marks a message that was cancelled before it was sent, which is nobody's failure.
	Withdrawn bool
}

func (f *Fault) Error() string { return strings.TrimSpace(f.Cause + "\n" + f.Advice()) }

// Advice is Next and Also together.
func (f *Fault) Advice() string { return strings.TrimSpace(f.Next + "\n" + f.Also) }

// Explain words the fault for a command that only tests the connection.
func (f *Fault) Explain() (cause, fix string) { return cmp.Or(f.Reason, f.Cause), f.Next }

// FaultData is the data of the JSON-RPC error that a Fault becomes.
type FaultData struct {
	Status   int    `json:"status,omitempty"`
	NodeCode string `json:"code,omitempty"`
}

// Wire returns f as a JSON-RPC error object.
func (f *Fault) Wire() *jsonrpc2.Error {
	wire := &jsonrpc2.Error{Code: f.Code, Message: f.Error()}
	if f.Status != 0 {
		wire.SetError(FaultData{f.Status, f.NodeCode})
	}
	return wire
}

// AsFault returns the Fault in err. Any other error becomes an internal one.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Code: jsonrpc2.CodeInternalError, Cause: err.Error()}
}

// IsFault reports whether err, which may be nil, is a Fault with one of the codes.
func IsFault(err error, codes ...int64) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && slices.Contains(codes, fault.Code)
}

// NotFound is the node's code for a conversation or a notice that it does not have.
const NotFound = "RESOURCE_NOT_FOUND"

// UnusableAnswer is the fault of an answer that a node would not give.
func UnusableAnswer(cause string) *Fault {
	return &Fault{Code: Unusable, Cause: cause, Next: `Check that the URL is a ClarkCant node's; "clarkcant doctor" tests it`}
}

// HasTemporaryStatus reports whether the server failed or is limiting requests, either of which may pass.
func (f *Fault) HasTemporaryStatus() bool {
	return f.Status >= http.StatusInternalServerError || f.Status == http.StatusTooManyRequests
}

// RouteClosed reports whether err says that a gateway does not pass a route on, or that the server has none such.
func RouteClosed(err error) bool {
	fault, ok := errors.AsType[*Fault](err)
	switch {
	case !ok:
		return false
	case fault.NodeCode == "NOT_FOUND":
		return true
	}
	return fault.Gateway && !fault.HasTemporaryStatus()
}
