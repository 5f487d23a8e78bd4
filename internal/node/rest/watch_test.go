package rest_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/wire/rpc"
)

// watch shows each inbox for a minute, and returns what arrived. An inbox of "" is a node that is down.
func watch(t *testing.T, inboxes ...string) (arrived string, requests int) {
	var current atomic.Value
	current.Store(inboxes[0])
	node := h.NewNode(t, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { fmt.Fprint(w, current.Load()) })
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, inbox := range inboxes {
			if inbox == "" {
				node.Down()
			} else {
				current.Store(inbox)
				node.Up()
			}
			time.Sleep(time.Minute)
		}
	}()
	client := node.Client()
	defer client.Close()
	var ids []string
	for arrivals := range (rest.Node{Client: client}).WatchInbox(ctx) {
		for _, arrival := range arrivals {
			if arrival.Notice != nil {
				ids = append(ids, arrival.Notice.NoticeID)
			} else {
				ids = append(ids, arrival.Waiting.ID())
			}
		}
	}
	return strings.Join(ids, " "), len(node.Posts())
}

func TestWatchInbox(t *testing.T) {
	const (
		old      = `{"noticeId":"old","createdAt":"1","readAt":"1"}`
		a        = `{"noticeId":"a","createdAt":"2"}`
		aRead    = `{"noticeId":"a","createdAt":"2","readAt":"3"}`
		aAgain   = `{"noticeId":"a","createdAt":"9"}`
		b        = `{"noticeId":"b","createdAt":"3"}`
		cRead    = `{"noticeId":"c","createdAt":"4","readAt":"4"}`
		question = `{"waiting":[{"questionId":"q"}]}`
	)
	notices := func(list ...string) string { return `{"notices":[` + strings.Join(list, ",") + `]}` }
	for name, c := range map[string]struct {
		inboxes []string
		want    string
	}{
		"starts with the unread, oldest first": {[]string{notices(b, a, old)}, "a b"},
		"one goes as another comes":            {[]string{notices(a), notices(b)}, "a b"},
		"marking is no arrival":                {[]string{notices(a), notices(aRead), notices(a)}, "a"},
		"read in the app before we looked":     {[]string{notices(a), notices(cRead, a)}, "a c"},
		"older ones come back into view":       {[]string{notices(a), notices(b), notices(a, old)}, "a b"},
		"a snooze ends":                        {[]string{notices(aRead), `{"snoozed":[` + aRead + `]}`, notices(aRead)}, "a"},
		"an id is used again":                  {[]string{notices(a), notices(aAgain)}, "a a"},
		"a question, once":                     {[]string{"{}", question, "{}", question}, "q"},
		"a restart":                            {[]string{notices(a), "", "", notices(b, a)}, "a b"},
		"not up yet":                           {[]string{"", "", notices(b, a, old)}, "a b"},
		"a proxy's page":                       {[]string{notices(a), "<html>", notices(b, a)}, "a b"},
	} {
		h.Fake(t, name, func(t *testing.T) {
			arrived, _ := watch(t, c.inboxes...)
			h.Equal(t, "arrived", arrived, c.want)
		})
	}
}

func TestWatchingAnIdleInboxBacksOff(t *testing.T) {
	h.Fake(t, "for an hour", func(t *testing.T) {
		_, requests := watch(t, strings.Fields(strings.Repeat("{} ", 60))...)
		if everyFiveSeconds := 720; requests < everyFiveSeconds || requests > everyFiveSeconds+20 {
			t.Errorf("%d requests", requests)
		}
	})
}
