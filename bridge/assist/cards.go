package assist

import (
	"fmt"
	"slices"

	"clarkcant/internal/node/session"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// cardsIn returns what waits for the person among the messages that a report hands over.
func cardsIn(report *session.Report) (cards []timeline.Block) {
	messages := report.Messages()
	for _, card := range report.Open {
		if timeline.HasCard(messages, card) {
			cards = append(cards, card)
		}
	}
	for _, message := range messages {
		cards = append(cards, personsCards(message)...)
	}
	return cards
}

// personsCards returns a message's forms and requests for a credential. Nothing records whether they are still open.
func personsCards(message timeline.Message) []timeline.Block {
	return slices.DeleteFunc(slices.Clone(message.Blocks), func(block timeline.Block) bool {
		return block.Type != timeline.FormCard && block.Type != timeline.CredentialCard
	})
}

// stepsFor says what to do about each card.
func (c *toolCall) stepsFor(cards []timeline.Block) (steps []string) {
	for _, card := range cards {
		switch {
		case card.Type == timeline.CredentialCard:
			steps = append(steps, "Only the person can give the credential, in the ClarkCant app. Never ask them for it, and never put it in a message")
		case card.Type == timeline.FormCard:
			steps = append(steps, "The form is meant for the person. They can fill it in in the ClarkCant app, or give you the values to send as an ordinary message")
		case card.Type == timeline.ApprovalCard:
			steps = append(steps, approvalStep(card.ApprovalID, ""))
		case c.bridge.Filter.Allows(tools.AnswerQuestion):
			steps = append(steps, fmt.Sprintf("Question %s is meant for the person. Ask them, then call answer_question with this conversationId, that questionId and %s", word(card.QuestionID), answerArgument(card)))
		default:
			steps = append(steps, fmt.Sprintf("Question %s is meant for the person, who can answer it in the ClarkCant app", word(card.QuestionID)))
		}
	}
	return steps
}

// approvalSteps tells of the approvals that wait and have no card among those shown, such as a task's.
func (c *toolCall) approvalSteps(report *session.Report, shown []timeline.Block) (steps []string) {
	approvals := report.NewApprovals
	if report.Turn == nil && report.Expected == session.Approval {
		approvals = report.Activity.Approvals
	}
	for _, approval := range approvals {
		if slices.ContainsFunc(shown, func(card timeline.Block) bool { return card.ApprovalID == approval.ID }) {
			continue
		}
		what := ""
		if c.bridge.Filter.Allows(tools.ReadInbox) {
			what = fmt.Sprintf(", for %q", approval.What())
		}
		steps = append(steps, approvalStep(approval.ID, what))
	}
	return steps
}

// artifactStep says how the person gets the files among the messages, if there are any. A model is never given their bytes.
func (c *toolCall) artifactStep(messages []timeline.Message) []string {
	isArtifact := func(block timeline.Block) bool { return block.ArtifactID != "" }
	if !slices.ContainsFunc(messages, func(message timeline.Message) bool { return slices.ContainsFunc(message.Blocks, isArtifact) }) {
		return nil
	}
	command := "clarkcant api GET artifacts/ARTIFACT_ID/content" + optional(" --node ", c.options.NodeName)
	return []string{"The person can get an artifact in the ClarkCant app, or with `" + command + " > FILE`"}
}

func approvalStep(id, what string) string {
	return fmt.Sprintf("Only the person can give approval %s%s, in the ClarkCant app. Tell them, then %s to get what follows", word(id), what, collect)
}

func answerArgument(question timeline.Block) string {
	switch question.QuestionType {
	case timeline.Confirm:
		return "confirmed (true or false)"
	case timeline.SingleChoice:
		return "optionIds (exactly one of the options' ids)"
	case timeline.MultiChoice:
		return "optionIds (the ids of all chosen options)"
	}
	return "text"
}
