package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// ending is the data of a stream's done event.
type ending struct {
	Resolution string
	MessageIDs []string
	Timeline   page
}

// stream is a message that was sent by the stream route.
type stream struct {
	body io.Closer
	// running is closed at the first event, unless that is also the last. ended is closed once the fields below are set.
	running, ended chan struct{}

	beganAt, endedAt time.Time
	done             ending
	err              error
}

// send returns once the node has accepted the message. surface may be empty.
func (t *trial) send(surface, text string, attachmentIDs ...string) *stream {
	body := object{"text": text}
	if len(attachmentIDs) > 0 {
		body["attachmentIds"] = attachmentIDs
	}
	response := t.openAccepted(request{path: t.route("messages/stream"), body: body.json(), surface: surface})
	s := &stream{body: response.Body, running: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		defer response.Body.Close()
		s.err = s.read(bufio.NewReader(response.Body))
		s.endedAt = time.Now()
	}()
	return s
}

func (s *stream) read(lines *bufio.Reader) error {
	var event string
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return errors.New("the stream ended with no done event")
		}
		field, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if field == "event" {
			event = value
		}
		if field != "data" {
			continue
		}
		isFirst := s.beganAt.IsZero()
		if isFirst {
			s.beganAt = time.Now()
		}
		switch {
		case event == "done":
			return json.Unmarshal([]byte(value), &s.done)
		case event == "error":
			return fmt.Errorf("the stream ended with the error %s", value)
		case isFirst:
			close(s.running)
		}
	}
}

// end waits for the stream's done event.
func (t *trial) end(s *stream) ending {
	<-s.ended
	if s.err != nil {
		t.failf("%v", s.err)
	}
	return s.done
}

// reply waits for the last message that the stream's done event names.
func (t *trial) reply(s *stream) message {
	done := t.end(s)
	if len(done.MessageIDs) == 0 {
		t.failf("a message ended as %q, and named no reply", done.Resolution)
	}
	reply, stored := t.log().withID(done.MessageIDs[len(done.MessageIDs)-1])
	if !stored {
		t.failf("the reply %v is not in the conversation", done.MessageIDs)
	}
	return reply
}

// modelReply is reply for a check that can show nothing if the model failed.
func (t *trial) modelReply(s *stream) message {
	reply := t.reply(s)
	if s.done.Resolution == "model-failed" {
		t.skipf("the model failed: %s", reply.lastBlock().Detail)
	}
	return reply
}

// shortPrompt costs a model next to nothing.
const shortPrompt = "Reply with the one word ready, and use no tools."

// longTurn is a turn that has shown that it runs, and should go on for some seconds.
type longTurn struct {
	*stream
	// seenAt is when the check saw it running.
	seenAt time.Time
}

func (t *trial) beginLongTurn(surface string) longTurn {
	s := t.send(surface, scripted("slow 8s", "Use no tools. Write the numbers from 1 to 300 in English words, one on each line, leaving none out."))
	select {
	case <-s.running:
	case <-s.ended:
		t.modelReply(s)
		t.skipf("the model's reply came all at once")
	}
	return longTurn{s, time.Now()}
}

// margin is how long a check may need to act on a running turn.
const margin = 3 * time.Second

// skipIfBrief ends a check whose long turn may have ended by itself before the check could act on it.
func (t *trial) skipIfBrief(turn longTurn) {
	t.modelReply(turn.stream)
	if turn.endedAt.Sub(turn.seenAt) < margin {
		t.skipf("the model finished its long reply in under %v", margin)
	}
}
