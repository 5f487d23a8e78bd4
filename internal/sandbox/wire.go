package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// refusal is a route's error, in the node's flat shape.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Code + ": " + r.Message }

func refuse(status int, code, message string) error {
	return &refusal{status, code, message}
}

func invalid(message string) error {
	return refuse(http.StatusBadRequest, "INVALID_SCHEMA", message)
}

func notFound(what string) error {
	return refuse(http.StatusNotFound, "RESOURCE_NOT_FOUND", "no such "+what)
}

// fields is a JSON object whose members are checked one by one, as the node does.
type fields map[string]json.RawMessage

// field returns the named member if it is there with type T.
func field[T any](f fields, name string) (value T, ok bool) {
	var found *T
	if json.Unmarshal(f[name], &found) != nil || found == nil {
		return value, false
	}
	return *found, true
}

// text returns the named member if it is a string, else "".
func (f fields) text(name string) string {
	value, _ := field[string](f, name)
	return value
}

func (f fields) has(name string) bool { return f[name] != nil }

// set reports whether the member is there and is not null.
func (f fields) set(name string) bool { return f.has(name) && string(f[name]) != "null" }

// readFields reads a request's body; a blank one counts as {}.
func readFields(r *http.Request) (fields, error) {
	data, err := readBody(r)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	var body fields
	if json.Unmarshal(data, &body) != nil || body == nil {
		return nil, invalid("the body must be a JSON object")
	}
	return body, nil
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	data, err := io.ReadAll(r.Body)
	return bytes.Trim(data, " \t\r\n"), err
}

// encode writes value and a newline. Our values always encode, so the only
// possible error is that the caller has left, which the node ignores.
func encode(w io.Writer, value any, indent string) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// Sending the headers first makes the body chunked, as the real node's is.
	flush(w)
	encode(w, body, "")
}

func flush(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush()
}

// writeError answers with a refusal, or as the node does after an exception.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	if refused, ok := errors.AsType[*refusal](err); ok {
		writeJSON(w, refused.status, refused)
		return
	}
	if errors.Is(err, errGone) {
		hangUp(r)
	}
	writeNested(w, http.StatusInternalServerError, "INTERNAL_ERROR", err.Error())
}

// writeNested answers in the shape of the node's HTTP layer, which differs from its routes'.
func writeNested(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, map[string]refusal{"error": {Code: code, Message: message}})
}

// hangUp drops the request's connection. It returns only when ServeHTTP was
// called directly, with no server and so no connection.
func hangUp(r *http.Request) {
	if r.Context().Value(http.ServerContextKey) != nil {
		panic(http.ErrAbortHandler)
	}
}
