package sandbox

import "clarkcant/internal/node/timeline"

// runCommandLocked answers a slash command, which Clark never sees.
func (n *Node) runCommandLocked(c *conversation, command, argument string) []timeline.Block {
	card := timeline.Block{Type: "command-card", Owner: "host"}
	switch command {
	case "/model":
		card.Title, card.Detail = "Models", "The sandbox has only its script."
		card.Rows = []timeline.Row{
			{Label: "sandbox/scripted", Note: "Quotes what you say", Current: true},
			{Label: "sandbox/imaginary", Note: "Not signed in", Tag: timeline.Badge{Text: "unavailable", Tone: "warning"}},
		}
		return []timeline.Block{textBlock("Clark is using sandbox/scripted."), card}
	case "/develop":
		card.Title, card.Empty = "Widgets in development", "No widget folder has been chosen."
		return []timeline.Block{textBlock("The sandbox has no widgets to develop."), card}
	case "/background":
		if argument == "" {
			return []timeline.Block{textBlock("Say what to do after /background.")}
		}
		if _, err := n.startBackgroundLocked(c, argument); err != nil {
			return []timeline.Block{textBlock(queueFull)}
		}
		return []timeline.Block{textBlock("The work was sent to the background. Its result will appear here.")}
	}
	return []timeline.Block{textBlock("The sandbox host handled " + command + "; Clark did not see it.")}
}
