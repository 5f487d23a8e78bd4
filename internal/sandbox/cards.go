package sandbox

import (
	"crypto/sha256"
	"fmt"

	"clarkcant/internal/node/timeline"
)

// The commands that the scripted Clark pretends to run, and where.
const (
	commandFolder   = "/srv/app"
	commandLabel    = "Run a command in " + commandFolder
	approvedCommand = "rm -rf build"
	unaskedCommand  = "git push --force"
	terminalCommand = "npm run dev"
)

func textBlock(text string) block {
	return block{Type: timeline.TextBlock, Format: "plain", Content: text}
}

func systemCard(subject, status, title, detail string) block {
	return block{Type: timeline.SystemCard, Owner: "host", Subject: subject, Status: status, Title: title, Detail: detail}
}

// closingCard ends every reply of the model, and no message of the host.
func closingCard() block {
	card := systemCard("connection", "done", "Answered by the sandbox's script", "No model was asked.")
	card.Fields = []cardField{{Label: "Model", Value: "sandbox/scripted"}}
	card.ModelNote.Version = 1
	return card
}

// stoppedCard differs from the closing card only in its words. They are written
// out here so that a mistake in the client's copy of them fails a test.
func stoppedCard(english bool) block {
	title, label := "Đã dừng theo yêu cầu", "Kết thúc"
	if english {
		title = "Stopped on request"
		label = "Ended"
	}
	card := closingCard()
	card.Title = title
	card.Fields = append(card.Fields, cardField{Label: label, Value: title})
	return card
}

// commandActivity records a command. Its label names only the folder.
func commandActivity(command, status, output string) block {
	return block{
		Type: timeline.ToolActivity, ToolCallID: toolCallID, Name: "run_command", Label: commandLabel,
		Status: status, Args: toolArgs{Command: command}, Result: output,
	}
}

// evidenceFor returns the block that follows a command's activity.
func evidenceFor(activity block) block {
	if activity.Status == "failed" {
		return block{Type: "evidence", Summary: "The command exited with status 1.", Verdict: "contradicted"}
	}
	return block{Type: "evidence", Summary: "The command exited with status 0.", Verdict: "verified"}
}

func formCard(id, title string) block {
	return block{Type: timeline.FormCard, Owner: "host", FormID: id, Title: title, Fields: []cardField{
		{ID: "name", Label: "Name", Kind: "text", Required: true, Placeholder: "As on your passport"},
		{ID: "city", Label: "City", Kind: "select", Required: true, Options: []string{"Hanoi", "Huế", "Da Nang"}},
		{ID: "notes", Label: "Notes", Kind: "textarea"},
	}}
}

func artifactBlock(label string) block {
	return block{
		Type: timeline.Artifact, Label: label, ArtifactID: artifactID,
		MimeType: artifactType, SizeBytes: len(artifactContent), Digest: digest(artifactContent),
	}
}

func terminalCard() block {
	return block{Type: "terminal-session-card", Owner: "host", Title: "Terminal", Cwd: commandFolder, Ran: terminalCommand}
}

// unknownCard stands for a kind of card that a later node may add.
func unknownCard(title string) block {
	return block{
		Type: "itinerary-card", Owner: "host", Title: title, BookingCode: "QX7-42",
		Legs: []leg{{"Hanoi", "Huế", 75}, {"Huế", "Da Nang", 150}},
	}
}

func digest(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
