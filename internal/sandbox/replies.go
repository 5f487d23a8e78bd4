package sandbox

import (
	"cmp"
	"errors"
	"slices"

	"clarkcant/internal/node/timeline"
)

// finishLocked stores the reply of a turn that has ended or was stopped.
func (n *Node) finishLocked(c *conversation, t *turn) (outcome, error) {
	result := outcome{resolution: timeline.Model}
	reply := storedMessage{Role: timeline.Assistant, CreatedAt: t.message.stamp}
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
	case t.failure() != "":
		result.resolution = timeline.ModelFailed
		reply.Blocks = []block{systemCard("connection", "blocked", "The model did not answer", t.failure())}
		if t.message.sensitive {
			reply.Blocks[0].Fields = []cardField{{Label: "Code", Value: "MODEL_DATA_CLASS_UNAVAILABLE"}}
		}
	case s.act == actPark:
		result = outcome{resolution: timeline.TaskParked, jobID: n.addJobLocked(c, taskJob, t.message.text).id}
		reply.Blocks = []block{
			textBlock("The message is parked as a task."),
			systemCard("capability", "blocked", "No model is set up", "The sandbox was told to act as a node with no model."),
		}
	case s.act == actDispatch:
		task := n.addJobLocked(c, taskJob, t.message.text)
		n.runJobLocked(task)
		result = outcome{resolution: timeline.TaskDispatched, jobID: task.id}
		reply.Blocks = []block{textBlock("The message was handed to a task.")}
	default:
		reply.Blocks = n.completeLocked(c, t, reply.Blocks)
	}
	if n.options.RestampReplies {
		reply.CreatedAt = c.nextStamp(n.now())
	}
	if id := result.taskID(); id != nil {
		reply.TaskID = *id
	}
	c.updateOrder = t.updateOrder
	c.UpdatedAt = t.message.stamp
	result.replies = []storedMessage{n.storeReplyLocked(c, reply, t.messageID)}
	if t.message.isAnswer {
		n.unindexed[result.replies[0].MessageID] = true
	}
	return result, nil
}

// completeLocked adds to a reply's text what is never streamed.
func (n *Node) completeLocked(c *conversation, t *turn, blocks []block) []block {
	for _, text := range t.steered {
		blocks = append(blocks, textBlock("You added: \""+text+"\""))
	}
	closing := closingCard()
	switch s := t.script; s.act {
	case actFallback:
		closing.Detail = "sandbox/imaginary is not signed in, so sandbox/scripted answered."
		closing.ModelNote.Fallback = true
	case actWithheld:
		closing.Detail = "Withheld from the model: 2 notes that look like credentials."
	case actArtifact:
		blocks = append(blocks, artifactBlock(cmp.Or(s.rest, "colours.csv")))
	case actCard:
		blocks = append(blocks, unknownCard(cmp.Or(s.rest, "Your trip")))
	case actTerminal:
		n.openTerminalLocked(c)
		blocks = append(blocks, terminalCard())
	case actTask:
		n.runJobLocked(n.addJobLocked(c, taskJob, t.message.text))
	case actJob:
		n.runJobLocked(n.addJobLocked(c, packageJob, t.message.text))
	case actPeer:
		n.notifyFromPeerLocked(cmp.Or(s.rest, "The backup has finished"), "It took 47 minutes.")
	case actCommand:
		activity := commandActivity(unaskedCommand, s.toolStatus(), s.commandOutput())
		blocks = slices.Insert(blocks, 0, activity, evidenceFor(activity))
	case actQuestion:
		asked := n.now()
		if s.expired {
			asked = asked.Add(-waitingLife)
		}
		card := n.askLocked(c, s.questionType, s.rest, asked, t.message.stamp)
		if n.options.DoubleCards {
			n.storeHostLocked(c, card)
		}
		blocks = append(blocks, card)
	case actApproval:
		blocks = append(blocks, n.requestCommandLocked(c, t))
	case actView:
		view := block{Type: "surface"}
		view.Snapshot.TextAlternative = cmp.Or(s.rest, "A bar chart: red 3, green 5, blue 2")
		blocks = append(blocks, view)
	case actForm:
		blocks = append(blocks, formCard(n.newIDLocked("form"), cmp.Or(s.rest, "Practice form")))
	case actCredential:
		blocks = append(blocks, block{Type: timeline.CredentialCard, Owner: "host", Purpose: cmp.Or(s.rest, "Sign in to a practice service")})
	case actReason:
		blocks = slices.Insert(blocks, 0, block{Type: timeline.Reasoning, Content: reasoning})
	case actTool:
		activity := block{Type: timeline.ToolActivity, ToolCallID: toolCallID, Name: toolName, Label: toolLabel, Status: s.toolStatus()}
		blocks = slices.Insert(blocks, 0, activity)
	}
	return append(blocks, closing)
}
