package harness

// Forget drops the record of what has arrived, for a test that measures memory.
func (n *Node) Forget() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.posts = nil
}
