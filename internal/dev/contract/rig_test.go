package main

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// A bend stands between the checks and the sandbox, and makes it behave as another node might.
type bend func(node *sandbox.Node, w http.ResponseWriter, r *http.Request)

func straight(node *sandbox.Node, w http.ResponseWriter, r *http.Request) { node.ServeHTTP(w, r) }

// runOnSandbox runs checks, with all allowed, over real HTTP on an in-memory network and a fake clock.
func runOnSandbox(t *testing.T, options sandbox.Options, b bend, chosen []check) (counts map[verdict]int, printed string) {
	synctest.Test(t, func(t *testing.T) {
		node := sandbox.New(options)
		defer node.Close()
		network := harness.NewListener()
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b(node, w, r) })}
		go func() { _ = server.Serve(network) }()
		defer server.Close()

		var out strings.Builder
		s := suite{
			target:    target{"http://sandbox.invalid", node.Token()},
			transport: &http.Transport{DisableKeepAlives: true, DialContext: network.Dial},
			turns:     true, click: true, out: &out,
		}
		var err error
		counts, err = s.run(t.Context(), chosen)
		if err != nil {
			t.Error(err)
		}
		printed = out.String()
	})
	return counts, printed
}

// answers replaces text in the answers on paths that hold a word.
func answers(path, old, replacement string) bend {
	return on(path, func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		node.ServeHTTP(replacingWriter{w, old, replacement}, r)
	})
}

type replacingWriter struct {
	http.ResponseWriter
	old, replacement string
}

func (w replacingWriter) Write(data []byte) (int, error) {
	_, err := io.WriteString(w.ResponseWriter, strings.ReplaceAll(string(data), w.old, w.replacement))
	return len(data), err
}

func (w replacingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// requests replaces text in the bodies of requests.
func requests(old, replacement string) bend {
	return func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		r.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(peekBody(r), old, replacement)))
		node.ServeHTTP(w, r)
	}
}

func peekBody(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

// on bends only the requests whose path holds a word.
func on(path string, b bend) bend {
	return func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, path) {
			b(node, w, r)
		} else {
			node.ServeHTTP(w, r)
		}
	}
}

// fixed answers in the node's place.
func fixed(status int, body string) bend {
	return func(_ *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		peekBody(r)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// marked gives every request the same surface.
func marked(surface string) bend {
	return func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		r.Header.Set("X-Clarkcant-Surface", surface)
		node.ServeHTTP(w, r)
	}
}

// while applies a bend as long as a condition holds in the check's conversation.
func while(holds func(node *sandbox.Node, id string) bool, b bend) bend {
	return func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		if ids := node.ConversationIDs(); len(ids) > 0 && holds(node, ids[0]) {
			b(node, w, r)
		} else {
			node.ServeHTTP(w, r)
		}
	}
}

func turnRuns(node *sandbox.Node, id string) bool { return node.Running(id) != "" }

func workRuns(node *sandbox.Node, id string) bool { return len(node.Working(id)) > 0 }

// afterwards acts on the node when a stream's request has ended.
func afterwards(act func(node *sandbox.Node, id string)) bend {
	return on("/stream", func(node *sandbox.Node, w http.ResponseWriter, r *http.Request) {
		node.ServeHTTP(w, r)
		act(node, node.ConversationIDs()[0])
	})
}
