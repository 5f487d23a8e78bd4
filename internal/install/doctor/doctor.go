// Package doctor checks each step between a client and the node. It writes
// nothing, starts no program and reports no secret.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/rpc"
)

// Status is how a check came out.
type Status string

// The statuses. Only Fail makes the run fail.
const (
	OK   Status = "ok"
	Note Status = "note"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Check is one line of the report.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Handshake is what a session through the bridge showed.
type Handshake struct {
	ProtocolVersion string
	Tools           int
	// RoundTrip is the time of one ping.
	RoundTrip time.Duration
}

// Doctor is one run of checks.
type Doctor struct {
	Env discovery.Environment
	// Dir is the working folder.
	Dir    string
	Prober *Prober
	// Validate refuses settings that the bridge would not start with.
	Validate func(*discovery.Settings) error
	// Handshake runs a session through the real bridge.
	Handshake func(context.Context, *discovery.Settings) (Handshake, error)
	// Show is given each check as soon as it is done.
	Show func(Check)

	// Failure is the cause of the first check that failed.
	Failure error
}

func (d *Doctor) report(status Status, name, format string, args ...any) {
	d.Show(Check{Name: name, Status: status, Detail: fmt.Sprintf(format, args...)})
}

// fail reports err. Without a fix, it takes the one in err.
func (d *Doctor) fail(name string, err error, fix string) {
	if d.Failure == nil {
		d.Failure = err
	}
	check := Check{Name: name, Status: Fail, Detail: err.Error(), Fix: fix}
	if fault, ok := errors.AsType[*rpc.Fault](err); ok {
		check.Detail = fault.Cause
		if fix == "" {
			check.Fix = fault.Next
		}
	}
	d.Show(check)
}
