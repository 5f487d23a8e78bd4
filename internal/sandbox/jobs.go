package sandbox

import (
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

// The kinds of job.
const (
	backgroundJob = "background"
	taskJob       = "task"
	packageJob    = "job"
	commandJob    = "command"
	terminalJob   = "terminal"
)

// The states of a job.
const (
	jobQueued  = "queued"
	jobRunning = "running"
	jobDone    = "done"
	jobFailed  = "failed"
	jobStopped = "stopped"
)

const lingerFor = 2 * time.Second

const queueFull = "The background queue is full, so the request was not started."

// job is one entry in the node's list of work.
type job struct {
	id, kind, state string
	// conversation is nil for a terminal that belongs to none.
	conversation   *conversation
	text           string
	script         jobScript
	started, ended time.Time

	// A command has the approval that began it, and the script of Clark's reply to its receipt.
	approval *approval
	carryOn  script
}

func (j *job) active() bool { return j.ended.IsZero() }

func (j *job) parked() bool { return j.kind == taskJob && j.state == jobQueued }

func (j *job) title() string { return tools.Cut(tools.CollapseSpaces(j.text), maxJobTitle) }

func (j *job) conversationID() string {
	if j.conversation == nil {
		return ""
	}
	return j.conversation.ID
}

// addJobLocked adds a job that is not yet running.
func (n *Node) addJobLocked(c *conversation, kind, text string) *job {
	prefix := kind
	if kind == backgroundJob {
		prefix = "work"
	}
	j := &job{
		id: n.newIDLocked(prefix), kind: kind, state: jobQueued,
		conversation: c, text: text, script: readJobScript(kind, text), started: n.now(),
	}
	n.jobs = append(n.jobs, j)
	return j
}

// openTerminalLocked lists a terminal, which runs until it is closed.
func (n *Node) openTerminalLocked(c *conversation) *job {
	terminal := n.addJobLocked(c, terminalJob, "bash in "+commandFolder)
	terminal.state = jobRunning
	return terminal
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
	queue := n.backgroundLocked(jobQueued)
	if len(queue) > 0 && len(n.backgroundLocked(jobRunning)) < maxRunning {
		n.runJobLocked(queue[0])
	}
}

func (n *Node) runJobLocked(j *job) {
	j.state = jobRunning
	n.afterJobLocked(j, j.script.duration, func() {
		if j.kind == taskJob && j.script.ending == actApproval {
			n.requestStepLocked(j)
		} else {
			n.finishJobLocked(j)
		}
	})
}

// afterJobLocked is afterLocked for a step that is dropped if the job has ended by then.
func (n *Node) afterJobLocked(j *job, delay time.Duration, stepLocked func()) {
	n.afterLocked(delay, func() {
		if j.active() {
			stepLocked()
		}
	})
}

// finishJobLocked ends a job as its script says.
func (n *Node) finishJobLocked(j *job) {
	switch ending := j.script.ending; {
	case ending == actFail:
		n.endJobLocked(j, jobFailed, "The sandbox was told to fail, or the work ran out of time.")
	case ending == actSilent:
		n.endJobLocked(j, jobDone, "")
	case ending == actUncertain && j.kind == taskJob:
		j.conversation.uncertainTasks = append(j.conversation.uncertainTasks, j.id)
		n.endJobLocked(j, jobFailed, "Only the person can say whether its last step took effect.")
	default:
		n.endJobLocked(j, jobDone, scriptedReply(j.text))
	}
}

// cancelLocked stops a job, and reports whether it has ended. A task that lingers
// only notes the request, and stops later.
func (n *Node) cancelLocked(j *job) bool {
	stop := func() { n.endJobLocked(j, jobStopped, "") }
	if j.kind != taskJob || j.script.ending != actLinger {
		stop()
		return true
	}
	n.storeHostLocked(j.conversation, textBlock("A cancel was requested for task "+j.id+"."))
	n.afterJobLocked(j, lingerFor, stop)
	return false
}

func (n *Node) endJobLocked(j *job, state, result string) {
	j.state = state
	j.ended = n.now()
	switch j.kind {
	case terminalJob:
	case commandJob:
		n.reportCommandLocked(j)
	default:
		n.reportJobLocked(j, result)
	}
	n.forgetFinishedLocked()
	n.runQueuedLocked()
}

// reportJobLocked stores an ended job's result, if it has one, and then its notice.
func (n *Node) reportJobLocked(j *job, result string) {
	verb, severity := j.howItEnded()
	added := notice{Category: "result", Severity: severity}
	switch j.kind {
	case taskJob:
		result = strings.TrimSpace("Task " + j.id + " " + verb + ".\n" + result)
		added.SourceKind = "worker"
		added.Title = "A task " + verb
		added.Subject = subject{Kind: "task", TaskID: j.id, ConversationID: j.conversation.ID}
	case packageJob:
		added.SourceKind = "package"
		added.Title = "A package's job " + verb
		added.Subject = subject{Kind: "conversation", ConversationID: j.conversation.ID}
	default:
		added.SourceKind = "background"
		added.Title = "Background work " + verb
		added.Subject = subject{Kind: "background-work", WorkID: j.id, ConversationID: j.conversation.ID}
		if j.state != jobDone {
			added.offers = []string{"retry"}
			added.work = j.text
		}
	}
	if result != "" {
		n.storeHostLocked(j.conversation, textBlock(result))
	}
	added.Body = result
	n.notifyLocked(j.conversation, added)
}

// howItEnded returns the words for an ended job, and its notice's severity.
func (j *job) howItEnded() (verb, severity string) {
	switch {
	case slices.Contains(j.conversation.uncertainTasks, j.id):
		return "has an uncertain outcome", "warning"
	case j.state == jobFailed:
		return "failed", "error"
	case j.state == jobStopped:
		return "was stopped", "warning"
	}
	return "finished", "success"
}

// forgetFinishedLocked drops the finished jobs that the node no longer lists.
func (n *Node) forgetFinishedLocked() {
	n.jobs = slices.DeleteFunc(n.jobs, func(j *job) bool {
		if j.active() {
			return false
		}
		leavesAtOnce := j.kind == commandJob || j.kind == terminalJob
		return leavesAtOnce || n.now().Sub(j.ended) >= keepFinished
	})
	finished := slices.DeleteFunc(slices.Clone(n.jobs), (*job).active)
	slices.SortStableFunc(finished, func(a, b *job) int { return a.ended.Compare(b.ended) })
	surplus := finished[:max(0, len(finished)-maxFinished)]
	n.jobs = slices.DeleteFunc(n.jobs, func(j *job) bool { return slices.Contains(surplus, j) })
}
