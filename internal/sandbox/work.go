package sandbox

import (
	"net/http"
	"net/url"
	"slices"

	"clarkcant/internal/node/tools"
)

// workEntry is a job as /work lists it.
type workEntry struct {
	WorkID         string `json:"workId"`
	Kind           string `json:"kind"`
	Title          string `json:"title"`
	State          string `json:"state"`
	ConversationID string `json:"conversationId,omitempty"`
	StartedAt      string `json:"startedAt"`
	EndedAt        string `json:"endedAt,omitempty"`
	Position       int    `json:"position,omitempty"`
}

type workList struct {
	Limit int         `json:"limit"`
	Work  []workEntry `json:"work"`
}

func (n *Node) listWork(query url.Values) workList {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.forgetFinishedLocked()
	list := workList{Limit: maxRunning, Work: []workEntry{}}
	only := query.Get("conversationId")
	for _, j := range slices.Backward(n.jobs) {
		if j.parked() || (only != "" && only != j.conversationID()) {
			continue
		}
		if !j.active() && query.Get("includeFinished") != "1" {
			continue
		}
		entry := workEntry{
			WorkID: j.id, Kind: j.kind, Title: j.title(), State: j.state,
			ConversationID: j.conversationID(), StartedAt: instant(j.started), Position: n.positionLocked(j),
		}
		if !j.active() {
			entry.EndedAt = instant(j.ended)
		}
		list.Work = append(list.Work, entry)
	}
	return list
}

type sessionEntry struct {
	SessionID string `json:"sessionId"`
	Title     string `json:"title"`
	Status    string `json:"status"`
}

type sessionList struct {
	Running  int            `json:"running"`
	Queued   int            `json:"queued"`
	Limit    int            `json:"limit"`
	Sessions []sessionEntry `json:"sessions"`
}

func (n *Node) listSessions() sessionList {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.forgetFinishedLocked()
	list := sessionList{len(n.backgroundLocked(jobRunning)), len(n.backgroundLocked(jobQueued)), maxRunning, []sessionEntry{}}
	for _, j := range slices.Backward(n.jobs) {
		if j.kind == backgroundJob {
			list.Sessions = append(list.Sessions, sessionEntry{j.id, j.title(), j.state})
		}
	}
	return list
}

func (n *Node) startSession(body fields) (*acceptedBody, error) {
	text := tools.Trim(body.text("text"))
	if text == "" || body.text("conversationId") == "" {
		return nil, invalid("conversationId and text must be strings that are not blank")
	}
	c, err := n.conversation(body.text("conversationId"))
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	j, err := n.startBackgroundLocked(c, text)
	if err != nil {
		return nil, err
	}
	return &acceptedBody{Accepted: true, SessionID: j.id, State: j.state, Position: n.positionLocked(j)}, nil
}

type workCancelled struct {
	WorkID  string `json:"workId"`
	Outcome string `json:"outcome"`
}

func (n *Node) cancelWork(id string) (*workCancelled, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	j := n.jobLocked(id)
	if j == nil {
		return nil, refuse(http.StatusNotFound, "WORK_NOT_FOUND", "no such work")
	}
	if !j.active() {
		return &workCancelled{id, "already-ended"}, nil
	}
	outcome := map[string]string{jobRunning: "stopped", jobQueued: "dequeued"}[j.state]
	n.cancelLocked(j)
	return &workCancelled{id, outcome}, nil
}

type taskCancelled struct {
	TaskID    string `json:"taskId"`
	State     string `json:"state"`
	Confirmed bool   `json:"confirmed"`
}

func (n *Node) cancelTask(id string) (*taskCancelled, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	j := n.jobLocked(id)
	if j == nil || j.kind != taskJob || !j.active() {
		return nil, refuse(http.StatusConflict, "TASK_NOT_CANCELLABLE", "no such task, or it has ended")
	}
	if !n.cancelLocked(j) {
		return &taskCancelled{id, "cancel-requested", false}, nil
	}
	return &taskCancelled{id, "cancelled", true}, nil
}

func (n *Node) jobLocked(id string) *job {
	n.forgetFinishedLocked()
	if i := slices.IndexFunc(n.jobs, func(j *job) bool { return j.id == id }); i >= 0 {
		return n.jobs[i]
	}
	return nil
}
