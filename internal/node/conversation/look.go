package conversation

import (
	"context"
	"errors"
	"math"
	"time"

	"clarkcant/internal/wire/rpc"
)

// lookLimit is how long the first try at reading the log may take. It is above
// the time for which the transport waits for a node that is down.
const lookLimit = 20 * time.Second

var errSilent = &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the node did not answer a read of the conversation", Next: "Try again"}

// look reads what the log has gained, and draws the consequences. A read that
// meets silence is tried again with twice the time, since the page may just be large.
func (c *thread) look(ctx context.Context, adopt bool) error {
	for limit := lookLimit; ; limit *= 2 {
		began := time.Now()
		bounded, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
		err := c.readOn(bounded, adopt)
		cancel()
		if fault, ok := errors.AsType[*rpc.Fault](err); ok && fault.TooLarge {
			err = c.passOverLargePage(ctx, err)
		}
		if errors.Is(err, errSilent) && ctx.Err() == nil && limit < 4*lookLimit {
			continue
		}
		if ctx.Err() == nil || err == nil {
			c.mu.Lock()
			c.judgeLocked(began, err)
			c.mu.Unlock()
		}
		return err
	}
}

// briefLimit bounds a read that something else is waiting for, and can do without.
const briefLimit = time.Second

func (c *thread) lookBriefly(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, briefLimit)
	defer cancel()
	return c.look(ctx, false)
}

// readOn reads to the end of the log. Past one page of backlog it goes straight
// to the newest, unless the reply to our turn may lie between.
func (c *thread) readOn(ctx context.Context, adopt bool) error {
	c.mu.Lock()
	t := c.turn
	query, mayJump := Query{After: c.position}, t == nil || t.state != Running
	delivered := t != nil && t.client == told
	skipOwn := t != nil && t.longReply && len(t.replyAt) == 0 && (c.position == t.before || (c.position == t.before+1 && t.prompt != nil))
	c.mu.Unlock()
	if skipOwn {
		// Our message and its reply are stored, so if nothing follows the next two, they are those two.
		page, err := readPage(ctx, c.node, c.id, Query{After: t.before + 2})
		switch page.release(); {
		case err != nil:
			return err
		case len(page.Raw) == 0 && (page.Cursor == nil || page.Cursor.End == t.before+2):
			c.recordOwnExchange(t)
			return nil
		case delivered && !page.Last && page.Cursor != nil:
			query.After = Newest
		}
	}
	for {
		jump := false
		for page, err := range Pages(ctx, c.node, c.id, query) {
			if err == nil {
				err = c.record(&page, adopt)
			}
			if err != nil {
				return err
			}
			if jump = mayJump && !page.Last && page.Cursor != nil; jump {
				break
			}
		}
		if !jump {
			return nil
		}
		query, mayJump = Query{After: Newest}, false
	}
}

// passOverLargePage counts what is too large to read, so that it does not block
// the conversation for ever. The last few messages still tell whether a turn is running.
func (c *thread) passOverLargePage(ctx context.Context, tooLarge error) error {
	// The node clamps the cursor to its newest message.
	end, err := c.node.Read(ctx, c.id, Query{After: math.MaxInt32})
	if end.release(); err != nil || end.Cursor == nil || end.Cursor.End >= math.MaxInt32 {
		return tooLarge
	}
	last := Page{Start: end.Cursor.End, End: end.Cursor.End, Last: true}
	for _, count := range []int{8, 2, 1} {
		if page, err := readPage(ctx, c.node, c.id, Query{After: max(end.Cursor.End-count, 0)}); err == nil {
			last = page
			break
		}
	}
	defer last.release()
	c.mu.Lock()
	t := c.turn
	switch {
	case t != nil && t.state == Running && t.requestOpen():
		c.mu.Unlock()
		return tooLarge // the request may still bring the reply
	case t != nil && t.state == Running:
		c.endLocked(t, Failed, tooLarge)
	}
	c.mu.Unlock()
	return c.record(&last, false)
}
