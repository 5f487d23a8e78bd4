package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
)

// trial drives one node on a fake clock.
type trial struct {
	*testing.T
	node *Node
	// id is an empty conversation.
	id string
}

func try(t *testing.T, options Options, test func(trial)) {
	synctest.Test(t, func(t *testing.T) {
		node := New(options)
		defer node.Close()
		test(trial{t, node, node.Seed("Practice", 0)})
	})
}

// answer is what the node sent for one request.
type answer struct {
	t *testing.T
	*httptest.ResponseRecorder
}

// do sends "METHOD path" with the token. In the path and the body, $C is t.id.
func (t trial) do(route, body string) answer {
	method, path, _ := strings.Cut(strings.ReplaceAll(route, "$C", t.id), " ")
	r := httptest.NewRequest(method, path, strings.NewReader(strings.ReplaceAll(body, "$C", t.id)))
	r.Header.Set("Authorization", "Bearer "+t.node.Token())
	w := httptest.NewRecorder()
	t.node.ServeHTTP(w, r)
	return answer{t.T, w}
}

func (t trial) tool(name, arguments string) answer {
	return t.do("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+name+`","arguments":`+arguments+`}}`)
}

func (t trial) say(text string) answer {
	return t.do("POST /conversations/$C/messages", `{"text":"`+text+`"}`)
}

// start runs a request until it waits, and returns the means to collect its answer.
func start(request func() answer) <-chan answer {
	done := make(chan answer, 1)
	go func() { done <- request() }()
	synctest.Wait()
	return done
}

// wantStored checks the conversation: each message's "role: text" must start as given.
func (t trial) wantStored(prefixes ...string) {
	t.Helper()
	var got []string
	for _, message := range t.node.Messages(t.id) {
		got = append(got, message.Role+": "+message.Text())
	}
	matches := len(got) == len(prefixes)
	for i := 0; matches && i < len(got); i++ {
		matches = strings.HasPrefix(got[i], prefixes[i])
	}
	if !matches {
		t.Errorf("stored %q, want %q", got, prefixes)
	}
}

// at returns the value at a dotted path as text, in which # is a list's length.
// A null or absent value is "<nil>".
func (a answer) at(path string) string {
	var value any
	if err := json.Unmarshal(a.Body.Bytes(), &value); err != nil {
		a.t.Errorf("%v in %q", err, a.Body)
	}
	for step := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		object, _ := value.(map[string]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else if isList && step == "#" {
			value = len(list)
		}
	}
	return fmt.Sprint(value)
}

// want checks the status, and facts of the form path=value or path~substring.
func (a answer) want(status int, facts ...string) answer {
	a.t.Helper()
	if a.Code != status {
		a.t.Errorf("status %d, want %d: %.300s", a.Code, status, a.Body)
	}
	for _, fact := range facts {
		i := strings.IndexAny(fact, "=~")
		got, want := a.at(fact[:i]), fact[i+1:]
		if got != want && (fact[i] == '=' || !strings.Contains(got, want)) {
			a.t.Errorf("want %s, got %q in %.300s", fact, got, a.Body)
		}
	}
	return a
}
