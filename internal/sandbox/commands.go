package sandbox

import (
	"slices"
	"strings"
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

// stopPhrases end the running turn and all that wait, when one is a whole message.
var stopPhrases = []string{"stop", "stop it", "stop now", "dừng lại"}

func sentenceWords(text string) []string {
	return strings.Fields(strings.ToLower(strings.TrimRight(text, ".!?")))
}

// answerAsHostLocked answers a message that is a command to the host. Clark never sees it, and
// its files are dropped. For any other message it returns nil.
func (n *Node) answerAsHostLocked(c *conversation, message incoming, s script) *turn {
	answered := func(intent *appIntent, blocks ...block) *turn {
		return endedTurn(outcome{replies: []storedMessage{n.storeHostLocked(c, blocks...)}, intent: intent})
	}
	// Two kinds of command become a turn instead, so that their files are not lost.
	keepsFiles := !message.bare() && !n.options.Older

	if s.act == actHostCommand {
		isBackgroundRequest := s.command == "/background" && s.rest != ""
		if isBackgroundRequest && keepsFiles {
			return nil
		}
		return answered(commandIntents[s.command], n.runCommandLocked(c, s.command, s.rest)...)
	}
	words := sentenceWords(message.text)
	if slices.Contains(stopPhrases, strings.Join(words, " ")) {
		c.stopTurns()
		return answered(&appIntent{"intent"}, textBlock("Stopping the reply."))
	}
	answer, intent := readAppSentence(words)
	if intent == nil || (intent.Kind == "refused" && keepsFiles) {
		return nil
	}
	return answered(intent, textBlock(answer))
}

// readAppSentence returns the host's answer to a short sentence that starts with the
// first two words of a command to the app. Any other text has no intent.
func readAppSentence(words []string) (string, *appIntent) {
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
func (n *Node) runCommandLocked(c *conversation, command, argument string) []block {
	card := block{Type: "command-card", Owner: "host"}
	switch command {
	case "/model":
		card.Title = "Models"
		card.Detail = "The sandbox has only its script."
		card.Rows = []commandRow{
			{Label: "sandbox/scripted", Note: "Quotes what you say", Current: true},
			{Label: "sandbox/imaginary", Note: "Not signed in", Badge: badge{Text: "unavailable", Tone: "warning"}},
		}
		return []block{textBlock("Clark is using sandbox/scripted."), card}
	case "/develop":
		card.Title = "Widgets in development"
		card.Empty = "No widget folder has been chosen."
		return []block{textBlock("The sandbox has no widgets to develop."), card}
	case "/background":
		if argument == "" {
			return []block{textBlock("Say what to do after /background.")}
		}
		if _, err := n.startBackgroundLocked(c, argument); err != nil {
			return []block{textBlock(queueFull)}
		}
		return []block{textBlock("The work was sent to the background. Its result will appear here.")}
	}
	return []block{textBlock("The sandbox host handled " + command + "; Clark did not see it.")}
}
