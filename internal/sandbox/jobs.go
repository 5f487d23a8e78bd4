package sandbox

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/tools"
)

// The node's limits on background work.
const (
	maxRunning   = 3
	maxQueued    = 10
	maxJobTime   = 20 * time.Minute
	keepFinished = 10 * time.Minute
	maxFinished  = 20
	maxJobTitle  = 120
)

// The kinds and states of a job.
const (
	backgroundJob = "background"
	taskJob       = "task"

	jobQueued  = "queued"
	jobRunning = "running"
	jobDone    = "done"
	jobFailed  = "failed"
	jobStopped = "stopped"
)

const lingerFor = 2 * time.Second

const queueFull = "The background queue is full, so the request was not started."

// job is a task or a background session: work that stores its result later.
type job struct {
	id, kind, state string
	conversation    *conversation
	text            string
	started, ended  time.Time
	// stop is nil until the job runs.
	stop context.CancelFunc
	// approval is what a task waits for, if anything.
	approval *waitingItem
}

func (j *job) active() bool { return j.ended.IsZero() }

func (j *job) title() string {
	return tools.Cut(strings.Join(strings.Fields(j.text), " "), maxJobTitle)
}

// addJobLocked adds a job that is not yet running.
func (n *Node) addJobLocked(c *conversation, kind, text string) *job {
	prefix := map[string]string{backgroundJob: "work", taskJob: "task"}[kind]
	j := &job{id: n.newIDLocked(prefix), kind: kind, state: jobQueued, conversation: c, text: text, started: time.Now()}
	n.jobs = append(n.jobs, j)
	return j
}

// startBackgroundLocked starts background work, or queues it while three are running.
func (n *Node) startBackgroundLocked(c *conversation, text string) (*job, error) {
	if len(n.backgroundLocked(jobQueued)) >= maxQueued {
		return nil, refuse(http.StatusTooManyRequests, "BACKGROUND_BUSY", queueFull)
	}
	j := n.addJobLocked(c, backgroundJob, text)
	n.runQueuedLocked()
	return j, nil
}

// backgroundLocked returns the background work in one state, oldest first.
func (n *Node) backgroundLocked(state string) []*job {
	return slices.DeleteFunc(slices.Clone(n.jobs), func(j *job) bool { return j.kind != backgroundJob || j.state != state })
}

// positionLocked returns a job's place in the queue, from 1, or 0 if it is not there.
func (n *Node) positionLocked(j *job) int {
	return slices.Index(n.backgroundLocked(jobQueued), j) + 1
}

func (n *Node) runQueuedLocked() {
	if queue := n.backgroundLocked(jobQueued); len(queue) > 0 && len(n.backgroundLocked(jobRunning)) < maxRunning {
		n.runJobLocked(queue[0])
	}
}

func (n *Node) runJobLocked(j *job) {
	if n.closed {
		return
	}
	duration, ending := readJobScript(j.text)
	if j.kind == backgroundJob && duration > maxJobTime {
		duration, ending = maxJobTime, actFail
	}
	ctx, stop := context.WithCancel(n.life)
	j.state, j.stop = jobRunning, stop
	n.work.Go(func() {
		defer stop()
		if j.kind == taskJob && ending == actApproval {
			duration /= 2
			pause(ctx, duration)
			n.awaitApproval(ctx, j)
		}
		pause(ctx, duration)
		n.mu.Lock()
		defer n.mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case ending == actFail:
			n.endJobLocked(j, jobFailed, "The sandbox was told to fail, or the work ran out of time.")
		case ending == actSilent:
			n.endJobLocked(j, jobDone, "")
		default:
			n.endJobLocked(j, jobDone, scriptedReply(j.text))
		}
	})
}

// awaitApproval stores a note that names the task and is not its result.
func (n *Node) awaitApproval(ctx context.Context, j *job) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	j.approval = &waitingItem{
		Kind: "task-approval", ConversationID: j.conversation.ID, TaskID: j.id, ApprovalID: n.newIDLocked("approval"),
		Description: "Let the task go on", RequestedAt: instant(time.Now()), ExpiresAt: instant(time.Now().Add(waitingLife)),
	}
	n.storeHostLocked(j.conversation, textBlock("Task "+j.id+" is waiting for approval."))
}

// cancelLocked stops a job, and reports whether it has ended. A task that lingers
// only notes the request, and stops later.
func (n *Node) cancelLocked(j *job) bool {
	if _, ending := readJobScript(j.text); j.kind != taskJob || ending != actLinger {
		n.endJobLocked(j, jobStopped, "")
		return true
	}
	n.storeHostLocked(j.conversation, textBlock("A cancel was requested for task "+j.id+"."))
	life := n.life
	n.work.Go(func() {
		pause(life, lingerFor)
		n.mu.Lock()
		defer n.mu.Unlock()
		if life.Err() == nil && j.active() {
			n.endJobLocked(j, jobStopped, "")
		}
	})
	return false
}

// readJobScript returns how long a job with this text takes, and the act that ends it.
func readJobScript(text string) (time.Duration, act) {
	s := readScript(text)
	if s.act == actBackground || s.act == actDispatch {
		return s.delay + s.later, readScript(s.rest).act
	}
	return cmp.Or(s.delay, time.Second), s.act
}

// endJobLocked stores the job's result, if it has one, and then its notice.
func (n *Node) endJobLocked(j *job, state, result string) {
	if j.stop != nil {
		j.stop()
	}
	j.state, j.ended = state, time.Now()
	ending := map[string]struct{ verb, severity string }{
		jobDone: {"finished", "success"}, jobFailed: {"failed", "error"}, jobStopped: {"was stopped", "warning"},
	}[state]
	added := notice{Category: "result", Severity: ending.severity}
	if j.kind == taskJob {
		result = strings.TrimSpace("Task " + j.id + " " + ending.verb + ".\n" + result)
		added.SourceKind, added.Title = "worker", "A task "+ending.verb
		added.Subject = subject{Kind: "task", TaskID: j.id, ConversationID: j.conversation.ID}
	} else {
		added.SourceKind, added.Title = "background", "Background work "+ending.verb
		added.Subject = subject{Kind: "background-work", WorkID: j.id, ConversationID: j.conversation.ID}
		if state != jobDone {
			added.offers, added.work = []string{"retry"}, j.text
		}
	}
	if result != "" {
		n.storeHostLocked(j.conversation, textBlock(result))
	}
	added.Body = result
	n.notifyLocked(j.conversation, added)
	n.forgetFinishedLocked()
	n.runQueuedLocked()
}

// forgetFinishedLocked drops the finished jobs that the node no longer lists.
func (n *Node) forgetFinishedLocked() {
	finished := slices.DeleteFunc(slices.Clone(n.jobs), (*job).active)
	slices.SortStableFunc(finished, func(a, b *job) int { return a.ended.Compare(b.ended) })
	surplus := finished[:max(0, len(finished)-maxFinished)]
	n.jobs = slices.DeleteFunc(n.jobs, func(j *job) bool {
		return !j.active() && (time.Since(j.ended) >= keepFinished || slices.Contains(surplus, j))
	})
}
