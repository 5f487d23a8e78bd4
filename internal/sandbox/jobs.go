package sandbox

import (
	"context"
	"slices"
	"time"
)

// job is a task or a background session: work that stores its result later.
type job struct {
	id           string
	conversation *conversation
	text         string
	isTask       bool
	stop         context.CancelFunc
}

// startJobLocked starts a job and returns its id.
func (n *Node) startJobLocked(j *job, delay time.Duration) string {
	if j.isTask {
		j.id = n.newIDLocked("task")
	} else {
		j.id = n.newIDLocked("work")
	}
	if n.closed {
		return j.id
	}
	ctx, stop := context.WithCancel(n.life)
	j.stop = stop
	n.jobs = append(n.jobs, j)
	n.work.Go(func() {
		defer stop()
		pause(ctx, delay)
		n.mu.Lock()
		defer n.mu.Unlock()
		if ctx.Err() == nil {
			n.finishJobLocked(j)
		}
	})
	return j.id
}

func (n *Node) finishJobLocked(j *job) {
	n.jobs = slices.DeleteFunc(n.jobs, func(other *job) bool { return other == j })
	if j.isTask {
		n.storeHostLocked(j.conversation, textBlock("Task "+j.id+" finished.\n"+scriptedReply(j.text)))
		return
	}
	n.storeHostLocked(j.conversation, textBlock(scriptedReply(j.text)))
	n.notifyLocked(j.conversation, notice{SourceKind: "background", Category: "result", Severity: "success", Title: "Background work finished"})
}
