package sandbox

import "slices"

// stopTurns stops the running turn and those that wait, and counts them. It
// needs the node's lock.
func (c *conversation) stopTurns() (stopped int) {
	for _, t := range c.turns {
		if t.ctx.Err() == nil {
			t.stoppedWaiting = stopped > 0
			t.stop()
			stopped++
		}
	}
	return stopped
}

type replyStopped struct {
	Stopped bool `json:"stopped"`
}

func (n *Node) stopReply(c *conversation) replyStopped {
	n.mu.Lock()
	defer n.mu.Unlock()
	return replyStopped{c.stopTurns() > 0}
}

type allStopped struct {
	OK      bool `json:"ok"`
	Stopped struct {
		Commands   int `json:"commands"`
		Turns      int `json:"turns"`
		Background int `json:"background"`
		Jobs       int `json:"jobs"`
		Tasks      int `json:"tasks"`
		Terminals  int `json:"terminals"`
		Services   int `json:"services"`
	} `json:"stopped"`
}

func (n *Node) stopAll() allStopped {
	n.mu.Lock()
	defer n.mu.Unlock()
	result := allStopped{OK: true}
	for _, c := range n.conversations {
		result.Stopped.Turns += c.stopTurns()
	}
	// The newest go first, so that no queued job starts in a stopped one's place.
	for _, j := range slices.Backward(slices.Clone(n.jobs)) {
		if !j.active() || j.parked() {
			continue
		}
		switch j.kind {
		case backgroundJob:
			result.Stopped.Background++
		case taskJob:
			result.Stopped.Tasks++
		case packageJob:
			result.Stopped.Jobs++
		case commandJob:
			result.Stopped.Commands++
		case terminalJob:
			result.Stopped.Terminals++
		}
		n.endJobLocked(j, jobStopped, "")
	}
	return result
}
