package conversation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// WorkSource tells about the work that a node does apart from any turn.
type WorkSource interface {
	// Work lists a conversation's work, newest first, or fails with ErrNoWorkList.
	// If task is set and unfinished, the list has it even while it is not running.
	Work(ctx context.Context, conversation, task string) ([]Work, error)
	// Notices returns the notices that report the end of work, newest first.
	Notices(ctx context.Context) ([]Notice, error)
}

// ErrNoWorkList is the error of a node, or a gateway, that does not list work.
var ErrNoWorkList = errors.New("the node does not list its work")

// Work is one entry of the node's list.
type Work struct {
	ID, Title, State   string
	Background, Active bool
	Started, Ended     time.Time
}

// Notice says that some work has ended. The node has redacted its text.
type Notice struct {
	WorkID, Conversation, Title, Body string
	Background, Failed                bool
	At                                time.Time
}

const (
	// workTitleLength is how much of its request becomes a work's title.
	workTitleLength = 120
	// noticeGrace is how long after its end a work's notice may still come.
	noticeGrace = 2 * time.Second
)

// Job is work that goes on after its turn: a task, or background work. It has ended when
// the node's list or its notice says so, and never because a message mentions it.
type Job struct {
	// Title is the start of its request, as the node lists it.
	Title  string
	Began  time.Time
	IsTask bool

	conversation *Conversation
	source       WorkSource
	// acknowledged is the position of what the node answered at once, which is not the result.
	acknowledged int

	mu      sync.Mutex
	id      string    // "" until the node has named it
	endedAt time.Time // when it was first seen to be over
	hidden  bool
}

// JobEnd is how a Job ended.
type JobEnd struct {
	// State is Replied, Failed or Lost, and Cause says why for the last two.
	State State
	Cause string
	// Result is nil if the work stored none.
	Result *Stored
	// Inferred is set if the node named no work. It is the id of the first that ended since the message.
	Inferred string
}

// Job returns the work that the turn began, or nil. The caller has taken the turn's reply.
func (t *Turn) Job(source WorkSource) *Job {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	status, request, commanded := t.statusLocked(), t.message.Text, false
	if timeline.HostCommand(status.Resolution) {
		request, commanded = cutBackgroundCommand(request)
	}
	if !commanded && (status.State != Deferred || status.AwaitsReply()) {
		return nil
	}
	return &Job{
		Title: tools.Trim(tools.Cut(tools.CollapseSpaces(request), workTitleLength)), Began: t.Began, IsTask: status.TaskID != "",
		conversation: t.conversation, source: source, id: cmp.Or(status.TaskID, t.request.response.WorkID),
		acknowledged: slices.Max(append(status.ReplyAt, t.Before)),
	}
}

// cutBackgroundCommand returns the words after "/background", or else the text as it is.
func cutBackgroundCommand(text string) (request string, found bool) {
	if words := strings.Fields(text); len(words) > 1 && strings.EqualFold(words[0], "/background") {
		return text[len(words[0]):], true
	}
	return text, false
}

// ActiveJobs returns the background work that the node lists as unfinished, whoever began it. A node that cannot say has none.
func (c *Conversation) ActiveJobs(ctx context.Context, source WorkSource) (jobs []*Job) {
	list, _ := source.Work(ctx, c.ID, "")
	for _, work := range list {
		if work.Background && work.Active {
			jobs = append(jobs, &Job{
				Title: work.Title, Began: c.LocalTime(work.Started), conversation: c, source: source, id: work.ID,
				acknowledged: max(c.Log().End-keptEntries, 0),
			})
		}
	}
	return jobs
}

// Find looks the job up in the node's list. Not every route gives its id, but its title is the request.
// The Work has no ID if the job is not listed.
func (j *Job) Find(ctx context.Context) (Work, error) {
	c, task := j.conversation, ""
	if j.IsTask {
		task = j.id
	}
	list, err := j.source.Work(ctx, c.ID, task)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.hidden = j.hidden || errors.Is(err, ErrNoWorkList)
	for _, work := range list {
		if work.ID == j.id || (j.id == "" && work.Background && tools.Trim(work.Title) == j.Title && j.isSinceStart(work.Started)) {
			if j.id == "" {
				j.id = work.ID
			}
			return work, nil
		}
	}
	return Work{}, err
}

// Hidden reports whether the node lists no work. A job that it refused, or lost in a restart, then looks like one that runs.
func (j *Job) Hidden() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.hidden
}

// isSinceStart compares one of the node's times with the job's start. We know its clock only to a second or so.
func (j *Job) isSinceStart(at time.Time) bool {
	return !j.conversation.LocalTime(at).Before(j.Began.Add(-noticeGrace))
}

// Check asks the node once. It returns nil while the job goes on. others are the ids of work that is known not to be this.
func (j *Job) Check(ctx context.Context, others []string) (*JobEnd, error) {
	work, err := j.Find(ctx)
	hasList := !errors.Is(err, ErrNoWorkList)
	if work.Active || (err != nil && hasList) {
		return nil, err
	}
	notices, err := j.source.Notices(ctx)
	if err != nil {
		return nil, err
	}

	j.mu.Lock()
	id := j.id
	if j.endedAt.IsZero() {
		j.endedAt = time.Now()
	}
	noticeMayCome := !hasList || time.Since(j.endedAt) < noticeGrace
	j.mu.Unlock()
	var notice *Notice
	for _, n := range notices {
		if n.WorkID == id && id != "" {
			notice = &n
			break
		}
		if id == "" && !hasList && n.Background && n.Conversation == j.conversation.ID && j.isSinceStart(n.At) && !slices.Contains(others, n.WorkID) {
			notice = &n // the oldest stays
		}
	}

	end := &JobEnd{State: Replied}
	if notice != nil && id == "" {
		end.Inferred = notice.WorkID
	}
	switch {
	case notice == nil && noticeMayCome:
		return nil, nil
	case notice == nil && work.ID == "":
		return &JobEnd{State: Lost, Cause: "the node lists no work for this message, and no notice of its end; it may have refused the work or restarted, or the notice was dismissed"}, nil
	case notice == nil && work.State != "done":
		end.State, end.Cause = Failed, "it is "+work.State
	case notice != nil && work.State != "done" && (work.ID != "" || notice.Failed):
		end.State, end.Cause = Failed, notice.Title
	}
	if end.Result, err = j.findResult(ctx, notice, work); err != nil {
		return nil, err
	}
	return end, nil
}

// findResult returns the host's message that was stored just before the notice. The notice's
// text only helps to choose between messages that are about as near.
func (j *Job) findResult(ctx context.Context, notice *Notice, work Work) (result *Stored, _ error) {
	// If the person has dismissed the notice, the result is what was stored as the work ended.
	ended, nearest, quoted := work.Ended, 100*time.Millisecond, ""
	if notice != nil {
		if notice.Body == "" && !j.IsTask {
			return nil, nil // background work stores no message for an empty result
		}
		ended, nearest, quoted = notice.At, time.Minute, strings.TrimRight(notice.Body, ".…")
	}
	c := j.conversation
	err := OpenAfter(c.node, c.ID, j.acknowledged, func(stored Stored) {
		apart := stored.At.Sub(ended).Abs()
		if notice != nil && !holdsAll(tools.CollapseSpaces(stored.Message.Text()), strings.Split(quoted, timeline.Redacted)) {
			apart += time.Second
		}
		if notice != nil && stored.At.After(ended) {
			apart += 2 * time.Second // it counts only if none was stored before
		}
		if apart < nearest && mayBeResult(stored) {
			result, nearest = &stored, apart
		}
	}).Refresh(ctx)
	return result, err
}

// mayBeResult leaves out the host's records of answers and approvals, and its requests for one.
func mayBeResult(stored Stored) bool {
	return stored.Kind == FromHost && !slices.ContainsFunc(stored.Message.Blocks, func(block timeline.Block) bool {
		return block.Args != timeline.ToolArgs{} || block.Type == timeline.ApprovalCard || block.Type == timeline.QuestionCard
	})
}

func holdsAll(text string, pieces []string) bool {
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(text, piece) })
}
