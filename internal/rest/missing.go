package rest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"clarkcant/internal/rpc"
)

// ErrNoRoute marks a node that lacks a route which is outside the stable API.
var ErrNoRoute = errors.New("this node does not offer")

// explainNoRoute turns the node's answer to an unknown route into ErrNoRoute.
func explainNoRoute(err error, feature string) error {
	if err == nil || rpc.AsFault(err).NodeCode != "NOT_FOUND" {
		return err
	}
	return fmt.Errorf("%w %s\nIt may be too old. To update it, run \"git pull\" and its setup again in its checkout", ErrNoRoute, feature)
}

// NotFound is the node's code for a conversation or a notice that it does not have.
const NotFound = "RESOURCE_NOT_FOUND"

// NoConversation says that the node does not have that conversation.
func NoConversation(id string) *rpc.Fault {
	return missing("conversation", id, NotFound, `"clarkcant conversations" lists the latest ones`)
}

// NoNotice says that the node does not have that notice.
func NoNotice(id string) *rpc.Fault {
	return missing("notice", id, NotFound, `It may have been dismissed; "clarkcant inbox" lists the notices`)
}

func missing(kind, id, code, next string) *rpc.Fault {
	return &rpc.Fault{Code: rpc.Refused, Status: http.StatusNotFound, NodeCode: code, Cause: fmt.Sprintf("the node has no %s %.80q (%s)", kind, id, code), Next: next}
}

// nameMissing puts the id from path into a refusal that only says "not found".
func nameMissing(fault *rpc.Fault, path string) *rpc.Fault {
	idAfter := func(prefix string) string {
		id, _, _ := strings.Cut(strings.TrimPrefix(path, prefix), "/")
		id, _ = url.PathUnescape(id)
		return id
	}
	switch {
	case fault.NodeCode == NotFound && strings.HasPrefix(path, "/conversations/"):
		return NoConversation(idAfter("/conversations/"))
	case fault.NodeCode == NotFound && strings.HasPrefix(path, "/inbox/notices/"):
		return NoNotice(idAfter("/inbox/notices/"))
	case fault.NodeCode == "WORK_NOT_FOUND" && strings.HasPrefix(path, "/work/"):
		return missing("work", idAfter("/work/"), fault.NodeCode, `"clarkcant work" lists what is running`)
	}
	return fault
}
