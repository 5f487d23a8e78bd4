package transport

import (
	"bytes"
	"io"
	"iter"

	"github.com/tmaxmax/go-sse"

	"clarkcant/internal/wire/large"
	"clarkcant/internal/wire/rpc"
)

// Events reads an event stream. An event over rpc.MaxAnswer ends it with bufio.ErrTooLong.
func Events(body io.Reader) iter.Seq2[sse.Event, error] { return events(body, nil) }

func events(body io.Reader, awaitSlot func() error) iter.Seq2[sse.Event, error] {
	return sse.Read(&eventReader{source: body, awaitSlot: awaitSlot}, &sse.ReadConfig{MaxEventSize: rpc.MaxAnswer})
}

// eventReader returns from Read only with a full buffer or at the end of an
// event. go-sse searches all that it holds after every read, which is quadratic
// for a large event in small reads.
type eventReader struct {
	source    io.Reader
	awaitSlot func() error // called when an event has grown large
	lastByte  byte
	pending   int // how much has been read since an event ended
}

func (r *eventReader) Read(p []byte) (filled int, err error) {
	if r.pending > large.Size && r.awaitSlot != nil {
		if err := r.awaitSlot(); err != nil {
			return 0, err
		}
	}
	for filled < len(p) && err == nil {
		var n int
		n, err = r.source.Read(p[filled:])
		fresh := p[filled : filled+n]
		filled += n
		r.pending += n
		if r.endsEvent(fresh) {
			r.pending = 0
			break
		}
	}
	return filled, err
}

// endsEvent reports whether the bytes just read have a blank line, which may have begun in the read before.
func (r *eventReader) endsEvent(fresh []byte) bool {
	if len(fresh) == 0 {
		return false
	}
	acrossReads := []byte{r.lastByte, fresh[0]}
	r.lastByte = fresh[len(fresh)-1]
	return hasBlankLine(acrossReads) || hasBlankLine(fresh)
}

func hasBlankLine(data []byte) bool {
	return bytes.Contains(data, []byte("\n\n")) || bytes.Contains(data, []byte("\n\r")) || bytes.Contains(data, []byte("\r\r"))
}
