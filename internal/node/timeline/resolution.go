package timeline

import "slices"

// A resolution says what became of a message that was sent to Clark.
const (
	// Model means that the model replied, or was stopped while replying.
	Model             = "model"
	ModelFailed       = "model-failed"
	TaskDispatched    = "task-dispatched"
	TaskParked        = "task-parked"
	Steered           = "steered"
	Background        = "background"
	BackgroundRefused = "background-refused"

	// Accepted is a host command's resolution in ask_clark.
	Accepted = "accepted"
	// AppIntent is a host command's resolution in a stream.
	AppIntent = "app-intent"
)

// Failed reports whether the turn ended without a reply, and none will come.
func Failed(resolution string) bool {
	return resolution == ModelFailed || resolution == BackgroundRefused || resolution == TaskParked
}

// Deferred reports whether the result will be stored later, as a message of its own.
func Deferred(resolution string) bool {
	return resolution == Steered || resolution == Background || resolution == TaskDispatched
}

// HostCommand reports whether the node answered the message itself, and no model ran.
func HostCommand(resolution string) bool { return resolution == Accepted || resolution == AppIntent }

// Unstored reports whether the node takes such a message without storing it.
func Unstored(resolution string) bool {
	return HostCommand(resolution) || resolution == Background || resolution == BackgroundRefused
}

// Holds reports whether the message has that question or approval.
func (m Message) Holds(card Block) bool {
	return slices.ContainsFunc(m.Blocks, func(block Block) bool {
		return block.Type == card.Type && block.QuestionID == card.QuestionID && block.ApprovalID == card.ApprovalID
	})
}

// HasCard reports whether a question or an approval is in one of the messages.
func HasCard(messages []Message, card Block) bool {
	return slices.ContainsFunc(messages, func(message Message) bool { return message.Holds(card) })
}
