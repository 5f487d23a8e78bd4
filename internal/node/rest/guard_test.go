package rest

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"clarkcant/internal/node/tools"
)

func TestOpenRoutes(t *testing.T) {
	open := map[string]string{
		"get /node":                                "GET /node",
		"GET /":                                    "GET /",
		"HEAD /health":                             "HEAD /health",
		"OPTIONS /grants":                          "OPTIONS /grants",
		"GET /providers/auth":                      "GET /providers/auth",
		"GET /providers-list":                      "GET /providers-list",
		"GET /decision-provider":                   "GET /decision-provider",
		"GET /map-tiles/key":                       "GET /map-tiles/key",
		"GET /.well-known/clarkcant.json":          "GET /.well-known/clarkcant.json",
		"GET /search?q=xin chào&dir=../a\\b":       "GET /search?q=xin%20ch%C3%A0o&dir=../a%5Cb",
		"post /conversations":                      "POST /conversations",
		"POST /conversations/c/messages":           "POST /conversations/c/messages",
		"POST /conversations/c/messages/stream":    "POST /conversations/c/messages/stream",
		"POST /conversations/c/questions/q/answer": "POST /conversations/c/questions/q/answer",
		"POST /conversations/c/questions/q/cancel": "POST /conversations/c/questions/q/cancel",
		"POST /conversations/c/stop":               "POST /conversations/c/stop",
		"POST /stop?why=/grants":                   "POST /stop?why=/grants",
		"POST /attachments":                        "POST /attachments",
		"POST /mcp":                                "POST /mcp",
	}
	for _, action := range tools.NoticeActions {
		request := "POST /inbox/notices/a%3Ab/actions/" + action
		open[request] = request
	}
	for given, want := range open {
		method, target, _ := strings.Cut(given, " ")
		route, err := OpenRoute(method, target)
		if got := route.method + " " + route.target; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", given, got, err, want)
		}
	}
}

// cmd's tests show that each route known to be person-only sends nothing.
func TestWhatIsNotKnownToBeOpenIsRefused(t *testing.T) {
	for _, given := range []string{
		"POST /a-route-of-tomorrow", "POST /", "PUT /conversations", "DELETE /conversations/c", "PATCH /stop", "TRACE /node", " /node",
		"POST /stop/", "POST /Stop", "POST /%73top", "POST /conversations//stop", "POST /conversations/c/stop/more",
		"POST /conversations/c%2Fapprovals%2Fa%2Fdecide%3F/stop", "POST /grants?/stop",
		"POST /inbox/notices/n/actions/reconcile-confirmed", "POST /inbox/notices/n/actions/%64ismiss",
		"GET /%70roviders", "GET /providers%2Fauth%2Fkey", "GET /providers//auth/key", "GET /providers/?x=/auth",
	} {
		method, target, _ := strings.Cut(given, " ")
		if _, err := OpenRoute(method, target); !errors.Is(err, ErrPersonOnly) {
			t.Errorf("%s: got %v", given, err)
		}
	}
}

func TestIDsStayOneSegment(t *testing.T) {
	for id, want := range map[string]string{
		"conv_1": "conv_1", "a/delete?": "a%2Fdelete%3F", "a#b c": "a%23b%20c", "%2e%2e": "%252e%252e", `a\b`: "a%5Cb", "%s\n": "%25s%0A",
	} {
		if got, err := pathTo("/conversations/%s/stop", id); err != nil || got != "/conversations/"+want+"/stop" {
			t.Errorf("%q: got %q, %v", id, got, err)
		}
	}
	for _, id := range []string{"", ".", "..", "/", "a/../..", `..\a`} {
		if got, err := pathTo("/conversations/%s/stop", id); err == nil {
			t.Errorf("%q: got %q, want a refusal", id, got)
		}
	}
}

// resolveAsNode follows the WHATWG URL rules, by which the node reads a request's target.
func resolveAsNode(target string) string {
	target = strings.TrimFunc(target, func(r rune) bool { return r <= ' ' })
	target = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/", "%2e", ".", "%2E", ".").Replace(target)
	if end := strings.IndexAny(target, "?#"); end >= 0 {
		target = target[:end]
	}
	if strings.HasPrefix(target, "//") {
		_, target, _ = strings.Cut(strings.TrimLeft(target, "/"), "/")
	}
	return path.Clean("/" + target)
}

func FuzzOpenRoute(f *testing.F) {
	for _, target := range []string{
		"/stop", "/conversations/c/stop", "/conversations/../stop", "/conversations/%2e%2E/stop", `/conversations/c\delete#/stop`,
		"//host/providers", "/providers/auth", "/providers/auth/../key", "/pro\tviders", "/providers ", "/inbox/notices/n/actions/retry?a=b",
		"/%2Fhost/providers", "/conversations/[é]/messages", "/x/..%2Fproviders",
	} {
		f.Add("POST", target)
		f.Add("get", target)
	}
	openWrite := regexp.MustCompile(`^POST /(stop|attachments|mcp|conversations(/[^/]+/(messages(/stream)?|stop|questions/[^/]+/(answer|cancel)))?|` +
		`inbox/notices/[^/]+/actions/(` + strings.Join(tools.NoticeActions, "|") + `))$`)
	read := regexp.MustCompile(`^(GET|HEAD|OPTIONS) `)
	guardedRead := regexp.MustCompile(`^\w+ /providers(/|$)|^(HEAD|OPTIONS) /(decision-provider(/|$)|map-tiles/key$)`)

	f.Fuzz(func(t *testing.T, method, target string) {
		route, err := OpenRoute(method, target)
		if err != nil {
			return
		}
		parsed, err := url.Parse("http://node.invalid" + route.target)
		if err != nil || parsed.RequestURI() != route.target {
			t.Fatalf("%q would not be sent as it was checked: %v, %v", route.target, parsed, err)
		}
		byProxy := &url.URL{Path: parsed.Path}
		for _, sent := range []string{route.target, byProxy.EscapedPath()} {
			request := route.method + " " + resolveAsNode(sent)
			openRead := request == "GET /providers/auth" || (read.MatchString(request) && !guardedRead.MatchString(request))
			if !openRead && !openWrite.MatchString(request) {
				t.Fatalf("%s %q reaches %s", method, target, request)
			}
		}
	})
}
