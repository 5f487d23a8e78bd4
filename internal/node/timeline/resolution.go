package timeline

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
