package harness

import (
	"net/http"
	"net/http/httptest"
)

// Get returns the body of a node's answer to a GET. It uses no network, so a test's faults and counts leave it out.
func Get(node http.Handler, token, path string) []byte {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	node.ServeHTTP(response, request)
	return response.Body.Bytes()
}
