package sandbox

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// finishLocked stores the reply of a turn that has ended or was stopped.
func (n *Node) finishLocked(c *conversation, t *turn) (outcome, error) {
	result := outcome{resolution: timeline.Model}
	reply := timeline.Message{Role: timeline.Assistant, CreatedAt: t.message.stamp}
	if t.written.Len() > 0 {
		reply.Blocks = append(reply.Blocks, textBlock(t.written.String()))
		if t.script.act == actMarkdown {
			reply.Blocks[0].Format = "markdown"
		}
	}
	switch s := t.script; {
	case t.ctx.Err() != nil:
		reply.Blocks = append(reply.Blocks, stoppedCard(n.options.English))
	case s.act == actCrash:
		return outcome{}, errors.New("the sandbox was told to crash in this turn")
	case s.failure() != "":
		result.resolution = timeline.ModelFailed
		reply.Blocks = []timeline.Block{systemCard("connection", "blocked", "The model did not answer", s.failure())}
		if s.sensitive {
			reply.Blocks[0].Fields = []timeline.Field{{Label: "Code", Value: "MODEL_DATA_CLASS_UNAVAILABLE"}}
		}
	case s.act == actPark:
		result = outcome{resolution: timeline.TaskParked, jobID: n.addJobLocked(c, taskJob, t.message.text).id}
		reply.Blocks = []timeline.Block{
			textBlock("The message is parked as a task."),
			systemCard("capability", "blocked", "No model is set up", "The sandbox was told to act as a node with no model."),
		}
	case s.act == actDispatch:
		task := n.addJobLocked(c, taskJob, t.message.text)
		n.runJobLocked(task)
		result = outcome{resolution: timeline.TaskDispatched, jobID: task.id}
		reply.Blocks = []timeline.Block{textBlock("The message was handed to a task.")}
	default:
		reply.Blocks = n.completeLocked(c, t, reply.Blocks)
	}
	if n.options.RestampReplies {
		reply.CreatedAt = c.nextStamp()
	}
	if id := result.taskID(); id != nil {
		reply.TaskID = *id
	}
	c.updateOrder, c.UpdatedAt = t.updateOrder, t.message.stamp
	result.replies = []timeline.Message{n.storeReplyLocked(c, reply, t.messageID)}
	if t.message.isAnswer {
		n.unindexed[result.replies[0].MessageID] = true
	}
	return result, nil
}

// completeLocked adds to a reply's text what is never streamed.
func (n *Node) completeLocked(c *conversation, t *turn, blocks []timeline.Block) []timeline.Block {
	for _, text := range t.steered {
		blocks = append(blocks, textBlock("You added: \""+text+"\""))
	}
	closing := closingCard()
	switch s := t.script; s.act {
	case actFallback:
		closing.Detail = "sandbox/imaginary is not signed in, so sandbox/scripted answered."
		closing.ModelNote.Fallback = []byte("true")
	case actWithheld:
		closing.Detail = "Withheld from the model: 2 notes that look like credentials."
	case actArtifact:
		blocks = append(blocks, timeline.Block{
			Type: timeline.Artifact, Label: cmp.Or(s.rest, "colours.csv"), ArtifactID: artifactID, MimeType: artifactType, SizeBytes: int64(len(artifactContent)),
		})
	case actQuestion:
		asked := time.Now()
		if s.expired {
			asked = asked.Add(-waitingLife)
		}
		card := n.askLocked(c, s.questionType, s.rest, asked, t.message.stamp)
		if n.options.DoubleCards {
			n.storeHostLocked(c, card)
		}
		blocks = append(blocks, card)
	case actApproval:
		blocks = append(blocks, n.requestApprovalLocked(c, cmp.Or(s.rest, "Run a practice command"), s.later))
	case actView:
		view := timeline.Block{Type: "surface"}
		view.Snapshot.TextAlternative = cmp.Or(s.rest, "A bar chart: red 3, green 5, blue 2")
		blocks = append(blocks, view)
	case actForm:
		form := timeline.Block{Type: timeline.FormCard, Owner: "host", Title: cmp.Or(s.rest, "Practice form")}
		form.Fields = []timeline.Field{{Label: "Name"}, {Label: "City"}}
		blocks = append(blocks, form)
	case actCredential:
		blocks = append(blocks, timeline.Block{Type: timeline.CredentialCard, Owner: "host", Purpose: cmp.Or(s.rest, "Sign in to a practice service")})
	case actReason:
		blocks = slices.Insert(blocks, 0, timeline.Block{Type: timeline.Reasoning, Content: reasoning})
	case actTool:
		activity := timeline.Block{Type: timeline.ToolActivity, ToolCallID: toolCallID, Name: toolName, Label: toolLabel, Status: s.toolStatus()}
		blocks = slices.Insert(blocks, 0, activity)
	}
	return append(blocks, closing)
}

func textBlock(text string) timeline.Block {
	return timeline.Block{Type: timeline.TextBlock, Format: "plain", Content: text}
}

func systemCard(subject, status, title, detail string) timeline.Block {
	return timeline.Block{Type: timeline.SystemCard, Owner: "host", Subject: subject, Status: status, Title: title, Detail: detail}
}

// closingCard ends every reply of the model, and no message of the host.
func closingCard() timeline.Block {
	card := systemCard("connection", "done", "Answered by the sandbox's script", "No model was asked.")
	card.Fields = []timeline.Field{{Label: "Model", Value: "sandbox/scripted"}}
	card.ModelNote.Version = 1
	return card
}

// stoppedCard differs from the closing card only in its words. They are written
// out here so that a mistake in the client's copy of them fails a test.
func stoppedCard(english bool) timeline.Block {
	title, label := "Đã dừng theo yêu cầu", "Kết thúc"
	if english {
		title, label = "Stopped on request", "Ended"
	}
	card := closingCard()
	card.Title, card.Fields = title, append(card.Fields, timeline.Field{Label: label, Value: title})
	return card
}
