package sandbox

import (
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// ServeHTTP answers one request as the real node would.
func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE, OPTIONS")
	w.Header().Set("Access-Control-Allow-Headers", "authorization, content-type, mcp-protocol-version, mcp-session-id, x-clarkcant-surface")
	w.Header().Set("Date", n.now().UTC().Format(http.TimeFormat))
	if err := n.route(w, r); err != nil {
		writeError(w, r, err)
	}
}

func (n *Node) route(w http.ResponseWriter, r *http.Request) error {
	// Dot segments are resolved, and nothing is percent-decoded.
	target := r.URL.ResolveReference(&url.URL{}).EscapedPath()
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if document := n.publicDocument(target); document != nil && r.Method == http.MethodGet {
		return answerWith(w)(document, nil)
	}
	if !n.authorized(r) {
		return refuse(http.StatusUnauthorized, "UNAUTHENTICATED", "a valid bearer token is required")
	}

	// Conversation and inbox routes ignore empty segments; the others match exactly.
	segments := strings.Split(path.Clean("/" + target)[1:], "/")
	switch {
	case target == "/mcp":
		return n.serveMCP(w, r)
	case target == "/node" && r.Method == http.MethodGet:
		return answerWith(w)(n.describe(), nil)
	case target == "/stop" && r.Method == http.MethodPost:
		return answerWith(w)(n.stopAll(), nil)
	case segments[0] == "conversations" && len(segments) == 1:
		return n.routeConversations(w, r)
	case segments[0] == "conversations":
		return n.routeConversation(w, r, segments[1], segments[2:])
	case segments[0] == "inbox":
		return n.routeInbox(w, r, segments[1:])
	case segments[0] == "attachments":
		return n.routeAttachments(w, r, segments[1:])
	case r.Method == http.MethodGet && matches(segments, "artifacts/*"):
		return answerWith(w)(describeArtifact(segments[1]))
	case r.Method == http.MethodGet && matches(segments, "artifacts/*/content"):
		return serveArtifact(w, segments[1])
	case r.Method == http.MethodPost && target == "/signals":
		return acceptReport(w, r, "source", "topic", "payload", "occurredAt", "dedupeKey")
	case r.Method == http.MethodPost && matches(segments, "peers/*/notices"):
		return acceptReport(w, r)
	case n.options.Older:
		return noRoute()
	}
	return n.routeUnlisted(w, r, segments)
}

func (n *Node) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(n.options.Token)) == 1
}

func (n *Node) routeConversations(w http.ResponseWriter, r *http.Request) error {
	if r.Method == http.MethodGet {
		return answerWith(w)(n.listConversations(), nil)
	}
	if r.Method != http.MethodPost {
		return wrongMethod()
	}
	body, err := readFields(r)
	if err != nil {
		return err
	}
	c, err := n.createConversation(body.text("title"))
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusCreated, c.address)
	return nil
}

func (n *Node) routeConversation(w http.ResponseWriter, r *http.Request, id string, rest []string) error {
	c, err := n.conversation(id)
	if err != nil {
		return err
	}
	if r.Method == http.MethodGet && matches(rest, "timeline") {
		return answerWith(w)(n.timeline(c, r.URL.Query()))
	}
	if r.Method != http.MethodPost {
		return noRoute()
	}
	body, err := readFields(r)
	if err != nil {
		return err
	}
	message := incoming{text: body.text("text"), origin: originOf(r)}
	message.attachments, err = n.attachmentsOf(c, body)
	if err != nil {
		return err
	}
	switch {
	case matches(rest, "messages"):
		message.interrupts = true
		result, err := n.send(r.Context(), c, message)
		if err == nil {
			writeJSON(w, result.status(), n.messageBody(c, result))
		}
		return err
	case matches(rest, "messages/stream"):
		return n.serveStream(w, r, c, message)
	case matches(rest, "stop"):
		return answerWith(w)(n.stopReply(c), nil)
	case matches(rest, "questions/*/answer"):
		return answerWith(w)(n.answerQuestion(r.Context(), c, rest[1], body, message.origin))
	case matches(rest, "questions/*/ask-again"):
		return answerWith(w)(n.askAgain(c, rest[1]))
	case matches(rest, "questions/*/cancel"):
		return answerWith(w)(n.cancelQuestion(c, rest[1]))
	}
	return noRoute()
}

func (n *Node) routeAttachments(w http.ResponseWriter, r *http.Request, rest []string) error {
	if r.Method == http.MethodGet && matches(rest, "*/content") {
		return n.download(w, rest[0])
	}
	if r.Method != http.MethodPost || len(rest) > 0 {
		return noRoute()
	}
	whole := r.Body
	r.Body = http.MaxBytesReader(nil, whole, maxUploadBody)
	body, err := readFields(r)
	if errors.As(err, new(*http.MaxBytesError)) {
		// The node answers only once the whole body has arrived.
		_, _ = io.Copy(io.Discard, whole)
		writeNested(w, http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", "the body is too large")
		return nil
	}
	if err != nil {
		return err
	}
	return answerWithStatus(w, http.StatusCreated)(n.upload(body))
}

func (n *Node) routeInbox(w http.ResponseWriter, r *http.Request, rest []string) error {
	switch {
	case len(rest) == 0 || matches(rest, "summary"):
		if r.Method != http.MethodGet {
			return wrongMethod()
		}
		inbox := n.readInbox()
		if len(rest) == 0 {
			return answerWith(w)(inbox, nil)
		}
		return answerWith(w)(map[string]int{"waiting": len(inbox.Waiting), "unread": inbox.Unread}, nil)
	case matches(rest, "notices/*/actions/*"):
		if r.Method != http.MethodPost {
			return wrongMethod()
		}
		body, err := readFields(r)
		if err != nil {
			return err
		}
		id, _ := url.PathUnescape(rest[1]) // An escaped path always unescapes.
		return answerWith(w)(n.actOnNotice(id, rest[3], body))
	}
	return noRoute()
}

// acceptReport takes a signal or a notice for a peer. The sandbox has no automations and no peers, so nothing follows.
func acceptReport(w http.ResponseWriter, r *http.Request, required ...string) error {
	body, err := readFields(r)
	if err != nil {
		return err
	}
	for _, name := range required {
		if !body.has(name) {
			return invalid(name + " is required")
		}
	}
	writeJSON(w, http.StatusAccepted, acceptedBody{Accepted: true})
	return nil
}

// answerWith returns a function that turns a route's results into a 200 answer.
func answerWith(w http.ResponseWriter) func(body any, err error) error {
	return answerWithStatus(w, http.StatusOK)
}

func answerWithStatus(w http.ResponseWriter, status int) func(body any, err error) error {
	return func(body any, err error) error {
		if err == nil {
			writeJSON(w, status, body)
		}
		return err
	}
}

// matches reports whether segments fit pattern, in which * is one segment.
func matches(segments []string, pattern string) bool {
	matched, _ := path.Match(pattern, strings.Join(segments, "/"))
	return matched
}

// originOf returns what the node records as the source of a request's turn.
func originOf(r *http.Request) string {
	switch surface := r.Header.Get("X-Clarkcant-Surface"); surface {
	case "composer":
		return "person"
	case "mcp", "relay":
		return surface
	}
	return "cli-api"
}

func noRoute() error {
	return refuse(http.StatusNotFound, "NOT_FOUND", "no such route")
}

func wrongMethod() error {
	return refuse(http.StatusMethodNotAllowed, "METHOD_NOT_ALLOWED", "this route does not take that method")
}
