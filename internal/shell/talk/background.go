package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

const (
	// workTitleLength is how much of its request becomes a work's title.
	workTitleLength = 120
	// noticeGrace is how long after its end a work's notice may still come.
	noticeGrace = 2 * time.Second
)

// background is the wait for one piece of background work. Its result carries no
// id, and other jobs store theirs in the same conversation. But its notice names the
// work, quotes the result's start, and is stored just after it.
type background struct {
	*Session
	result  *result
	request string
	notef   func(string, ...any)

	workID  string
	work    rest.Work // as last listed; zero once the node has forgotten it
	endedAt time.Time // when it was first seen to be over
}

func (b *background) await(ctx context.Context) error {
	down := outage{notef: b.notef}
	for pace := (conversation.Backoff{}); ; {
		done, err := b.poll(ctx)
		switch {
		case errors.Is(err, rest.ErrNoRoute):
			return b.awaitFirstResult(ctx)
		case done || conversation.Lasting(err):
			return err
		case ctx.Err() == nil:
			down.note(err)
		}
		if !pace.Wait(ctx) {
			return context.Cause(ctx)
		}
	}
}

// poll looks once. Until done, its error is a failure to look.
func (b *background) poll(ctx context.Context) (done bool, _ error) {
	list, err := b.Node.Work(ctx, b.result.id, true)
	if err != nil {
		return false, err
	}
	if b.work = b.find(list.Value.Work); b.work.Active() {
		return false, nil
	}
	if b.workID == "" {
		return true, errors.New("the node lists no background work for this message\nIts answer above may say why")
	}
	notice, err := b.noticeOf(ctx, b.workID)
	if b.endedAt.IsZero() {
		b.endedAt = time.Now()
	}
	if err != nil || (notice == nil && time.Since(b.endedAt) < noticeGrace) {
		return false, err
	}
	stored, err := b.stored(ctx, notice)
	if err != nil {
		return false, err
	}
	b.result.end(conversation.Replied, stored...)
	if stored == nil && b.work.State == "done" {
		b.notef("the work has ended, and stored no result")
	}
	switch {
	case notice != nil:
		return true, b.result.judge(b.work.State == "done" || (b.work.State == "" && notice.Severity == "success"), notice.Title)
	case b.work.State == "":
		b.result.Outcome = conversation.Lost
		return true, fmt.Errorf("the node no longer knows work %s, and has no result for it\nIt may have restarted; send the message again", b.workID)
	}
	return true, b.result.judge(b.work.State == "done", "it is "+b.work.State)
}

// find picks our work from a list that is newest first. A stream does not always give its id, but its title is the request.
func (b *background) find(list []rest.Work) rest.Work {
	title := tools.Trim(tools.Cut(strings.Join(strings.Fields(b.request), " "), workTitleLength))
	var earliest time.Time // rules out an older job with the same words, should ours have been refused
	for _, answer := range b.result.Reply {
		earliest = instant(answer.CreatedAt).Add(-noticeGrace)
	}
	i := slices.IndexFunc(list, func(work rest.Work) bool {
		if b.workID != "" {
			return work.WorkID == b.workID
		}
		return work.Kind == "background" && tools.Trim(work.Title) == title && !instant(work.StartedAt).Before(earliest)
	})
	if i < 0 {
		return rest.Work{}
	}
	b.workID = list[i].WorkID
	return list[i]
}

// stored finds the work's result: the host's message that the notice quotes, and of several the nearest
// to it in time. If the person has dismissed the notice, it is the one stored as the work ended.
func (b *background) stored(ctx context.Context, notice *rest.Notice) (found []timeline.Message, _ error) {
	collapsed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	quoted, ended, nearest := "", instant(b.work.EndedAt), 100*time.Millisecond
	if notice != nil {
		if quoted, ended, nearest = collapsed(strings.TrimRight(notice.Body, ".…")), instant(notice.CreatedAt), time.Minute; quoted == "" {
			return nil, nil
		}
	}
	for page, err := range conversation.Pages(ctx, b.turns(), b.result.id, conversation.Query{After: b.result.Before}) {
		messages, undecodable := page.Messages()
		if err = errors.Join(err, undecodable); err != nil {
			return nil, err
		}
		for _, entry := range conversation.Interpret(messages, page.Start) {
			apart := instant(entry.Message.CreatedAt).Sub(ended).Abs()
			if apart < nearest && mayBeResult(entry) && !b.result.holds(entry.Message) && strings.Contains(collapsed(entry.Message.Text()), quoted) {
				found, nearest = []timeline.Message{entry.Message}, apart
			}
		}
	}
	return found, nil
}

// awaitFirstResult serves a node that does not list its work.
func (b *background) awaitFirstResult(ctx context.Context) error {
	err := b.awaitEntry(ctx, b.result, b.notef, func(entry conversation.Entry) bool {
		return mayBeResult(entry) && !b.result.holds(entry.Message)
	})
	if err == nil {
		b.notef("this node does not say which work a result belongs to; this is the first one since the message")
	}
	return err
}

// noticeOf returns the notice that reports a work's end, or nil.
func (s *Session) noticeOf(ctx context.Context, workID string) (*rest.Notice, error) {
	inbox, err := s.Node.Inbox(ctx)
	for _, notice := range slices.Concat(inbox.Value.Notices, inbox.Value.SnoozedNotices()) {
		if notice.Reports(workID) {
			return &notice, nil
		}
	}
	return nil, err
}
