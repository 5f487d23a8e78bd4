package prompt

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

func plainLabel(time.Time) string { return "> " }

func readAll(t *testing.T, in io.Reader) (lines []string, _ error) {
	for plain := NewPlain(in); ; {
		line, err := plain.ReadLine(t.Context(), plainLabel, nil)
		if err != nil {
			return lines, err
		}
		lines = append(lines, line.Text)
	}
}

func TestPipedLinesAreTheSameHoweverSaved(t *testing.T) {
	for _, saved := range []string{"a\n\nế\n", "a\r\n\r\nế", "\xef\xbb\xbfa\r\rế\r", "\xff\xfea\x00\r\x00\n\x00\r\x00\n\x00\xbf\x1e"} {
		if lines, err := readAll(t, strings.NewReader(saved)); !errors.Is(err, io.EOF) || !slices.Equal(lines, []string{"a", "", "ế"}) {
			t.Errorf("%q: got %q, %v", saved, lines, err)
		}
	}
}

// endless is a line that never ends.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, strings.Repeat("x", len(p)))
	e.read += n
	return n, nil
}

func TestAHugeLineIsRefusedBeforeItIsRead(t *testing.T) {
	var line endless
	lines, err := readAll(t, io.MultiReader(strings.NewReader("first\n"), &line))
	if !slices.Equal(lines, []string{"first"}) || !strings.HasPrefix(err.Error(), "line 2 is over") || line.read > 5<<20 {
		t.Errorf("got %q and %v after %d bytes", lines, err, line.read)
	}
}
