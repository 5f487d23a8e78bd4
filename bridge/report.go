package bridge

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// report records a flight's fault, and returns what the client is to be told.
func (s *stdioSession) report(f *flight, answer []byte, err error) []byte {
	fault := rpc.AsFault(err)
	if !fault.Withdrawn && f.Method != rpc.Cancelled {
		s.firstFault.CompareAndSwap(nil, fault)
	}
	switch {
	case f.own != nil || answer != nil:
		return answer
	case f.IsRequest():
		return rpc.Failure(f.ID, fault.Wire())
	case f.ctx.Err() == nil:
		s.Log(fmt.Sprintf("%s failed: %v", describe(f), fault))
	}
	return nil
}

// trace logs a finished message without its contents.
func (s *stdioSession) trace(f *flight, answer rpc.Answer, err error) {
	outcome := "ok"
	switch message, _ := rpc.Parse(answer.Line); {
	case f.silenced.Load():
		outcome = "cancelled"
	case err != nil:
		outcome = fmt.Sprintf("fault(%d)", rpc.AsFault(err).Code)
	case message.Failed():
		outcome = fmt.Sprintf("error(%.12s)", rawjson.ObjectOf(message.Error).Get("code"))
	}
	status := "-"
	if answer.Status != 0 {
		status = fmt.Sprint(answer.Status)
	}
	s.Log(fmt.Sprintf("%s status=%s %s %v", describe(f), status, outcome, time.Since(f.ReadAt).Round(10*time.Microsecond)))
}

func describe(f *flight) string {
	kind := "bad message"
	if f.IsResponse() {
		kind = "response"
	}
	words := []string{plain(cmp.Or(f.Method, kind))}
	if f.Tool() != "" {
		words = append(words, plain(f.Tool()))
	}
	if rpc.IsID(f.ID) {
		words = append(words, fmt.Sprintf("id=%.80s", f.ID))
	}
	return strings.Join(words, " ")
}

// plain keeps a client's text short and on one line.
func plain(text string) string {
	quoted := fmt.Sprintf("%.80q", text)
	return quoted[1 : len(quoted)-1]
}
