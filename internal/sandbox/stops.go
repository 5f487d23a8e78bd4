package sandbox

// stopTurns stops the running turn and those that wait, and counts them. It
// needs the node's lock.
func (c *conversation) stopTurns() (stopped int) {
	for _, t := range c.turns {
		if t.ctx.Err() == nil {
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
	for _, j := range n.jobs {
		j.stop()
		if j.isTask {
			result.Stopped.Tasks++
			continue
		}
		result.Stopped.Background++
		n.notifyLocked(j.conversation, notice{
			SourceKind: "background", Category: "result", Severity: "warning",
			Title: "Background work was stopped", offers: []string{"retry"}, work: j.text,
		})
	}
	n.jobs = nil
	return result
}
