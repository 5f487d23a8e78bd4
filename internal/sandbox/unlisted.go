package sandbox

import "net/http"

// routeUnlisted serves the routes that are outside the node's stable API.
func (n *Node) routeUnlisted(w http.ResponseWriter, r *http.Request, segments []string) error {
	is := func(method, pattern string) bool { return r.Method == method && matches(segments, pattern) }
	switch {
	case is(http.MethodGet, "work"):
		return answerWith(w)(n.listWork(r.URL.Query()), nil)
	case is(http.MethodPost, "work/*/cancel"):
		return answerWith(w)(n.cancelWork(segments[1]))
	case is(http.MethodPost, "tasks/*/cancel"):
		return answerWith(w)(n.cancelTask(segments[1]))
	case is(http.MethodGet, "background-sessions"):
		return answerWith(w)(n.listSessions(), nil)
	case is(http.MethodPost, "background-sessions"):
		body, err := readFields(r)
		if err != nil {
			return err
		}
		return answerWithStatus(w, http.StatusAccepted)(n.startSession(body))
	case is(http.MethodGet, "search/sessions"):
		return answerWith(w)(n.search(searchRequest{query: r.URL.Query().Get("q"), limit: defaultResults}))
	case is(http.MethodPost, "search/sessions"):
		body, err := readFields(r)
		if err != nil {
			return err
		}
		return answerWith(w)(n.searchByBody(body))
	}
	return noRoute()
}
