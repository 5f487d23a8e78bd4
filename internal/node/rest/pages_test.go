package rest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

const testToken = "token-for-these-tests"

func serve(t *testing.T, handler http.Handler) Node {
	server := httptest.NewServer(handler)
	base, _ := url.Parse(server.URL)
	client := &transport.Client{URL: base, Local: true, Token: func(string) (string, error) { return testToken, nil }}
	t.Cleanup(server.Close)
	t.Cleanup(client.Close)
	return Node{Client: client}
}

func serveSandbox(t *testing.T, older bool) (Node, *sandbox.Node) {
	practice := sandbox.New(sandbox.Options{Token: testToken, Older: older})
	t.Cleanup(practice.Close)
	return serve(t, practice), practice
}

func serveText(t *testing.T, text string) Node {
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }))
}

func TestPagesGiveEachMessageOnce(t *testing.T) {
	for _, older := range []bool{false, true} {
		node, practice := serveSandbox(t, older)
		for _, total := range []int{0, 1, 200, 201, 500, 1001} {
			id := practice.Seed("", total)
			for _, last := range []int{0, 1, 200, 501, 5000} {
				name := fmt.Sprintf("older=%v total=%d last=%d", older, total, last)
				want := practice.Messages(id)
				if last > 0 {
					want = want[max(total-last, 0):]
				}
				var joined bytes.Buffer
				if err := WriteJoined(&joined, node.Pages(t.Context(), id, last)); err != nil {
					t.Fatal(name, err)
				}
				var got struct {
					Messages []struct{ MessageID string }
					Window   *struct {
						ToSequence         int
						HasOlder, HasNewer bool
						Sequences          []int
					}
				}
				if err := json.Unmarshal(joined.Bytes(), &got); err != nil {
					t.Fatal(name, err)
				}
				if !slices.EqualFunc(got.Messages, want, func(a struct{ MessageID string }, b timeline.Message) bool { return a.MessageID == b.MessageID }) {
					t.Errorf("%s: got %d messages, which are not the %d wanted", name, len(got.Messages), len(want))
				}
				if w := got.Window; (w == nil) != older {
					t.Errorf("%s: window is %v", name, w)
				} else if w != nil && (len(w.Sequences) != len(want) || w.HasNewer || w.HasOlder != (len(want) < total) || w.ToSequence != total) {
					t.Errorf("%s: the window does not describe the messages", name)
				}
			}
		}
	}
}

func TestJoinedPagesKeepKeysNumbersAndWidgets(t *testing.T) {
	pages := map[string]string{
		"0": `{"z":1.0,"messages":[{"n":9007199254740993}],"pins":["p"],"snapshots":["a"],"window":{"fromSequence":0,"toSequence":1,"hasNewer":true,"sequences":[1]},"cursor":1}`,
		"1": `{"z":1.0,"messages":[{"t":"<\ud800"}],"pins":["p"],"snapshots":["b"],"window":{"fromSequence":4,"toSequence":4,"hasNewer":false,"sequences":[4]},"cursor":2}`,
	}
	node := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.FormValue("after")]) }))
	var joined bytes.Buffer
	if err := WriteJoined(&joined, node.Pages(t.Context(), "c", 0)); err != nil {
		t.Fatal(err)
	}
	want := `{"z":1.0,"messages":[{"n":9007199254740993},{"t":"<\ud800"}],"pins":["p"],"snapshots":["a","b"],` +
		`"window":{"fromSequence":0,"toSequence":4,"hasNewer":false,"sequences":[1,4]},"cursor":2}`
	if got := strings.Join(strings.Fields(joined.String()), ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestUnusablePagesAreErrors(t *testing.T) {
	for _, body := range []string{
		`<html>`, `{}`, `{"messages":[1]}`, `{"messages":[]} x`,
		`{"messages":[{}],"window":{"toSequence":1,"hasNewer":true}}`, // the same page for ever
	} {
		_, _, err := conversation.Recent(t.Context(), Turns{Node: serveText(t, body)}, "c")
		if err == nil || rpc.AsFault(err).Code != rpc.Unusable {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
