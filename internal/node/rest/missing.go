package rest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// ErrNoRoute marks a node that lacks a route which is outside the stable API.
var ErrNoRoute = errors.New("this node does not offer")

// explainNoRoute turns the node's answer to an unknown route into ErrNoRoute.
func explainNoRoute(err error, feature string) error {
	if err == nil || rpc.AsFault(err).NodeCode != "NOT_FOUND" {
		return err
	}
	return problem.Newf("%w %s", ErrNoRoute, feature).Fixf(`It may be too old. To update it, run "git pull" and its setup again in its checkout`)
}

// NoConversation says that the node does not have that conversation.
func NoConversation(id string) *rpc.Fault {
	return missing("conversation", id, rpc.NotFound, `"clarkcant conversations" lists the latest ones`)
}

// NoNotice says that the node does not have that notice.
func NoNotice(id string) *rpc.Fault {
	return missing("notice", id, rpc.NotFound, `It may have been dismissed; "clarkcant inbox" lists the notices`)
}

func missing(kind, id, code, next string) *rpc.Fault {
	return &rpc.Fault{Code: rpc.Refused, Status: http.StatusNotFound, NodeCode: code, Cause: fmt.Sprintf("the node has no %s %.80q (%s)", kind, id, code), Next: next}
}

// nameMissing puts the id from path into a refusal that only says "not found".
func nameMissing(fault *rpc.Fault, path string) *rpc.Fault {
	idAfter := func(segment string) string {
		_, rest, _ := strings.Cut(path, segment)
		id, _, _ := strings.Cut(rest, "/")
		id, _ = url.PathUnescape(id)
		return id
	}
	const inboxShows = `"clarkcant inbox" shows what waits`
	switch code := fault.NodeCode; {
	case code == "QUESTION_NOT_FOUND" && strings.Contains(path, "/questions/"):
		return missing("question", idAfter("/questions/"), code, inboxShows)
	case code == "WORK_NOT_FOUND" && strings.HasPrefix(path, "/work/"):
		return missing("work", idAfter("/work/"), code, `"clarkcant work" lists what is running`)
	case code != rpc.NotFound:
		return fault
	case strings.HasPrefix(path, "/inbox/notices/"):
		return NoNotice(idAfter("/inbox/notices/"))
	case matches("/conversations/*/questions/*/cancel", path): // it has one code for both
		fault.Cause = fmt.Sprintf("the node has no open question %.80q in a conversation %.80q (%s)", idAfter("/questions/"), idAfter("/conversations/"), code)
		fault.Next = inboxShows
	case strings.HasPrefix(path, "/conversations/") && !strings.Contains(path, "/widgets/"):
		return NoConversation(idAfter("/conversations/"))
	case strings.Count(path, "/") > 1:
		fault.Cause = fmt.Sprintf("the node has nothing at %.120q (%s)", path, code)
		fault.Next = "Check the ids in the path"
	}
	return fault
}
