package sandbox

import (
	"slices"
	"strings"

	"clarkcant/internal/node/timeline"
)

// appIntent says what the host made of a command to the app. The app's page carries it out, so here nothing happens.
type appIntent struct {
	Kind string `json:"kind"`
}

// commandIntents holds the few slash commands that have an intent.
var commandIntents = map[string]*appIntent{"/new": {"intent"}}

// appCommands are the sentences that the host understands. The real node has many more.
var appCommands = []struct{ sentence, kind, answer string }{
	{"start the voice session", "intent", "Starting the voice session."},
	{"end the voice session", "intent", "Ending the voice session."},
	{"switch to dark mode", "intent", "Switching to dark mode."},
	{"go back", "intent", "Going back."},
	{"attach a file", "intent", "Opening the file picker."},
	{"mở cài đặt", "intent", "Đang mở cài đặt."},
	{"quit the app", "needs-confirmation", "Quit the app? Confirm it there."},
}

const maxAppSentence = 8

// readAppSentence returns the host's answer to a short sentence that starts with the
// first two words of a command to the app. Any other text has no intent.
func readAppSentence(text string) (string, *appIntent) {
	words := strings.Fields(strings.ToLower(strings.TrimRight(text, ".!?")))
	if len(words) < 2 || len(words) > maxAppSentence {
		return "", nil
	}
	for _, command := range appCommands {
		switch known := strings.Fields(command.sentence); {
		case slices.Equal(words, known):
			return command.answer, &appIntent{command.kind}
		case slices.Equal(words[:2], known[:2]):
			return "I did not understand that command.", &appIntent{"refused"}
		}
	}
	return "", nil
}

// runCommandLocked answers a slash command, which Clark never sees.
func (n *Node) runCommandLocked(c *conversation, command, argument string) []timeline.Block {
	card := timeline.Block{Type: "command-card", Owner: "host"}
	switch command {
	case "/model":
		card.Title, card.Detail = "Models", "The sandbox has only its script."
		card.Rows = []timeline.Row{
			{Label: "sandbox/scripted", Note: "Quotes what you say", Current: true},
			{Label: "sandbox/imaginary", Note: "Not signed in", Badge: timeline.Badge{Text: "unavailable", Tone: "warning"}},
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
