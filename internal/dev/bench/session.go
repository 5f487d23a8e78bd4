package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// killAfter is how long past its timing a bridge may take before it is killed.
const killAfter = time.Minute

// session is a client talking to one running bridge.
type session struct {
	cmd    *exec.Cmd
	stdin  io.Writer
	stdout *bufio.Reader

	calls *calls
	// size is the least that an answer to one call can measure.
	size        int
	messageSize int
	// answered[i] is whether the call with id i+1 has its answer.
	answered []bool
	// launch is the time from starting the process to its answer to initialize.
	launch time.Duration
}

// withSession starts a bridge, shakes hands, runs use, and kills the bridge. It
// returns the CPU time of the whole process.
func withSession(b bridge, srv *server, use func(*session) error) (cpu time.Duration, err error) {
	home, err := os.MkdirTemp("", "bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	o := srv.options
	ctx, kill := context.WithTimeout(context.Background(), o.duration+remoteCalls*o.pace+killAfter)
	defer kill()
	cmd, err := b.command(ctx, srv, home)
	if err != nil {
		return 0, err
	}
	s := &session{cmd: cmd, calls: newCalls(o), size: srv.size}
	if err := s.connect(o); err != nil {
		return 0, err
	}

	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	err = s.shakeHands(srv, began)
	if err == nil {
		err = use(s)
	}
	kill()
	_ = cmd.Wait() // It reports the kill.
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), err
}

func (s *session) connect(o *options) (err error) {
	s.stdin, err = s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if o.utf16 {
		s.stdin = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(s.stdin)
	}
	stdout, err := s.cmd.StdoutPipe()
	// A whole line fits, even if the bridge escapes it anew, so none is copied.
	s.stdout = bufio.NewReaderSize(stdout, 2*s.size*o.batch+256<<10)
	return err
}

func (s *session) shakeHands(srv *server, began time.Time) error {
	if _, err := fmt.Fprintf(s.stdin, initializeRequest, srv.options.client); err != nil {
		return err
	}
	line, err := s.readLine()
	if err != nil {
		return err
	}
	s.launch = time.Since(began)
	if !bytes.Contains(line, []byte(srv.mark)) {
		return fmt.Errorf("the answer to initialize is not the server's: %.200s", line)
	}
	_, err = io.WriteString(s.stdin, initialized)
	return err
}

func (s *session) readLine() ([]byte, error) {
	line, err := s.stdout.ReadSlice('\n')
	if err != nil {
		return nil, fmt.Errorf("no answer (-stderr may show why): %w", err)
	}
	return line, nil
}

// compose returns several new messages for one write.
func (s *session) compose(count int) (messages []byte) {
	messages = make([]byte, 0, count*s.messageSize)
	for range count {
		messages = s.calls.appendMessage(messages)
	}
	s.messageSize = len(messages)/count + 16
	s.answered = append(s.answered, make([]bool, s.calls.made-len(s.answered))...)
	return messages
}

// receive reads the answer to one message, and returns when it had arrived.
func (s *session) receive() (time.Time, error) {
	for {
		line, err := s.readLine()
		if err != nil {
			return time.Time{}, err
		}
		arrived := time.Now()
		if id, _ := member(line, `"id":`); id != nil {
			return arrived, s.check(line)
		}
	}
}

// check accepts only whole replies to calls that still lack one.
func (s *session) check(line []byte) error {
	batch := s.calls.batch
	if len(line) < batch*s.size || bytes.Count(line, []byte(replyMark)) != batch {
		return fmt.Errorf("an answer of %d bytes is not the server's whole reply: %.200s", len(line), line)
	}
	for range batch {
		var text []byte
		text, line = member(line, `"id":`)
		id, _ := strconv.Atoi(string(text))
		if id < 1 || id > len(s.answered) || s.answered[id-1] {
			return fmt.Errorf("no call with id %s awaits an answer", text)
		}
		s.answered[id-1] = true
	}
	return nil
}

// roundTrip times one message with nothing else in flight.
func (s *session) roundTrip() (time.Duration, error) {
	message, began := s.compose(1), time.Now()
	if _, err := s.stdin.Write(message); err != nil {
		return 0, err
	}
	arrived, err := s.receive()
	return arrived.Sub(began), err
}

// load keeps inFlight messages in flight for as long as more allows, and
// returns once all are answered. Answers that arrive together are replaced by
// one write.
func (s *session) load(inFlight int, more func() bool) error {
	// Writing has a goroutine of its own, since a bridge may read no more until its answers are read.
	writes := make(chan []byte, inFlight)
	defer close(writes)
	go func() {
		for messages := range writes {
			_, _ = s.stdin.Write(messages) // a failure shows as a missing answer
		}
	}()
	for open := 0; ; open-- {
		// Some bridges follow an answer with a blank line, so the buffer may never be empty.
		anotherArrived := open > 0 && s.stdout.Buffered() >= s.size
		if !anotherArrived && more() {
			writes <- s.compose(inFlight - open)
			open = inFlight
		}
		if open == 0 {
			return nil
		}
		if _, err := s.receive(); err != nil {
			return err
		}
	}
}
