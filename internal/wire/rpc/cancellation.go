package rpc

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
)

// Cancellation is the cause of a context that notifications/cancelled ended.
type Cancellation struct {
	ID     jsontext.Value // of the request
	Reason string
	ReadAt time.Time
}

// CancellationOf reads a notifications/cancelled.
func CancellationOf(call *Call) *Cancellation {
	params := call.AllParams()
	return &Cancellation{ID: params.Get("requestId"), Reason: rawjson.String(params.Get("reason")), ReadAt: call.ReadAt}
}

func (c *Cancellation) Error() string { return "cancelled by the client" }
