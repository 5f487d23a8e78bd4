package stdio

import (
	"io"
	"os"
	"testing"
	"time"
)

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}

func TestIsClosedPipe(t *testing.T) {
	reader, writer := pipe(t)
	reader.Close()
	if _, err := writer.WriteString("x"); !IsClosedPipe(err) {
		t.Errorf("%v does not count as a closed pipe", err)
	}
	if IsClosedPipe(nil) || IsClosedPipe(io.ErrShortWrite) {
		t.Error("another outcome counts as a closed pipe")
	}
}

func TestOnReaderGone(t *testing.T) {
	reader, writer := pipe(t)
	gone := make(chan error, 1)
	OnReaderGone(writer, func(err error) { gone <- err })
	select {
	case <-gone:
		t.Fatal("the reader is still there")
	case <-time.After(300 * time.Millisecond):
	}
	reader.Close()
	select {
	case err := <-gone:
		if !IsClosedPipe(err) {
			t.Errorf("got %v", err)
		}
	case <-time.After(time.Minute):
		t.Fatal("the reader left unnoticed")
	}
}
