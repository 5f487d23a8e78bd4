package rest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/problem"
)

// ErrPersonOnly marks a request that may be a person's decision.
var ErrPersonOnly = errors.New("403 PERSON_ONLY")

// ErrNotID marks a word that cannot name a conversation, question or notice.
var ErrNotID = errors.New("not an id")

// openWrites are the routes that a machine may POST to, besides the notice actions.
// The node mostly trusts its clients to refuse the rest, and the rest keeps growing.
var openWrites = []string{
	"/conversations",
	"/conversations/*/messages",
	"/conversations/*/messages/stream",
	"/conversations/*/questions/*/answer",
	"/conversations/*/questions/*/cancel",
	"/conversations/*/questions/*/ask-again",
	"/conversations/*/stop",
	"/background-sessions",
	"/work/*/cancel",
	"/tasks/*/cancel",
	searchPath,
	"/stop",
	"/attachments",
	"/signals",
	"/peers/*/notices",
	"/mcp",
}

// CommonPaths returns the best-known paths that take method and have no id in them.
func CommonPaths(method string) []string {
	switch method {
	case http.MethodGet:
		return []string{"/node", "/conversations", "/inbox", "/inbox/summary", "/work", "/background-sessions", healthPath, "/openapi.json"}
	case http.MethodPost:
		return slices.DeleteFunc(slices.Clone(openWrites), func(path string) bool { return strings.Contains(path, "*") })
	}
	return nil
}

// Route is a request that a machine may make, spelt exactly as it will be sent.
type Route struct {
	method, target string
}

// OpenRoute checks a method and a path, with or without a query, that a user gave.
func OpenRoute(method, target string) (Route, error) {
	method = strings.ToUpper(method)
	if flaw := flawIn(target); flaw != "" {
		return Route{}, fmt.Errorf("the path %q %s, so it could lead to another route\nNothing was sent. Write the path out plainly", target, flaw)
	}
	target = escapeTarget(target)
	path, _, _ := strings.Cut(target, "?")
	// A proxy may decode the path before the node reads it, so both readings must be open.
	decoded, _ := url.PathUnescape(path)
	if !isOpen(method, path) || !isOpen(method, decoded) {
		return Route{}, personOnly(method, path)
	}
	return Route{method, target}, nil
}

func personOnly(method, path string) error {
	return fmt.Errorf("%w: %s %s may be a decision for a person\nNothing was sent. Do this in the ClarkCant app", ErrPersonOnly, method, path)
}

// isPublic reports whether the node answers without a token.
func (r Route) isPublic() bool {
	path, _, _ := strings.Cut(r.target, "?")
	return r.method == http.MethodOptions ||
		(r.method == http.MethodGet && slices.Contains([]string{healthPath, discoveryPath, "/openapi.json"}, path))
}

// flawIn names what a URL parser would rewrite in target, or returns "".
func flawIn(target string) string {
	path, _, _ := strings.Cut(target, "?")
	decoded, err := url.PathUnescape(path)
	switch {
	case !strings.HasPrefix(path, "/"):
		return "does not start with a slash"
	case err != nil:
		return "has a % that starts no escape"
	case strings.HasPrefix(decoded, "//"):
		return "starts with two slashes"
	case strings.Contains(decoded, `\`):
		return "has a backslash"
	case strings.Contains(target, "#"):
		return "has a #"
	case strings.ContainsFunc(target, unicode.IsControl):
		return "has a tab, line break or other control character"
	case strings.HasSuffix(target, " "):
		return "ends with a space"
	case slices.ContainsFunc(strings.Split(decoded, "/"), isDots):
		return "has a . or .. segment"
	}
	return ""
}

func isDots(segment string) bool { return segment == "." || segment == ".." }

// escapeTarget percent-encodes the bytes that may not stand in a URL, and only those.
func escapeTarget(target string) string {
	var escaped strings.Builder
	for _, b := range []byte(target) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func isOpen(method, path string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return !isGuardedRead(method, path)
	case http.MethodPost:
		return slices.ContainsFunc(openWrites, func(pattern string) bool { return matches(pattern, path) }) ||
			slices.ContainsFunc(tools.NoticeActions, func(action string) bool { return matches("/inbox/notices/*/actions/"+action, path) })
	}
	return false
}

func isGuardedRead(method, path string) bool {
	// The node ignores empty segments.
	route := "/" + strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), "/")
	under := func(prefix string) bool { return strings.HasPrefix(route+"/", prefix+"/") }
	if method == http.MethodGet {
		return under("/providers") && route != "/providers/auth"
	}
	return under("/providers") || under("/decision-provider") || route == "/map-tiles/key"
}

// matches compares segment by segment; * stands for one that is not empty.
func matches(pattern, path string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"), func(want, got string) bool {
		return want == got || (want == "*" && got != "")
	})
}

// CheckIDs refuses an id that no encoding protects: URL parsers and proxies drop or resolve it.
func CheckIDs(ids ...string) error {
	for _, id := range ids {
		for part := range strings.SplitSeq(strings.ReplaceAll(id, `\`, "/"), "/") {
			if part == "" || isDots(part) {
				return problem.Newf("%.80q is %w, so nothing was sent", id, ErrNotID).Fixf(`"clarkcant conversations", "clarkcant inbox" and "clarkcant work" list the ids`)
			}
		}
	}
	return nil
}

// pathTo fills each %s of format with an id, encoded so that it stays one segment.
func pathTo(format string, ids ...string) (string, error) {
	if err := CheckIDs(ids...); err != nil {
		return "", err
	}
	segments := make([]any, len(ids))
	for i, id := range ids {
		segments[i] = url.PathEscape(id)
	}
	return fmt.Sprintf(format, segments...), nil
}
