package large

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// readLarge reads a large answer, and returns its slot and how long that took.
func readLarge(t *testing.T, limit Limit) (Slot, time.Duration) {
	began := time.Now()
	reader := limit.Reader(t.Context(), strings.NewReader(strings.Repeat("x", 2*Size)))
	if body, err := reader.ReadAll(-1, 4*Size); err != nil || len(body) != 2*Size {
		t.Errorf("read %d bytes: %v", len(body), err)
	}
	return reader.Slot.Move(), time.Since(began)
}

func TestAThirdLargeAnswerWaitsAndASmallOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit()
		first, _ := readLarge(t, limit)
		readLarge(t, limit)
		small := limit.Reader(t.Context(), strings.NewReader("x"))
		if _, err := small.ReadAll(1, Size); err != nil || small.Slot.Held() {
			t.Errorf("a small answer took a slot, or failed: %v", err)
		}
		time.AfterFunc(time.Hour, first.Release)
		if _, took := readLarge(t, limit); took != time.Hour {
			t.Errorf("the third answer waited for %v", took)
		}
	})
}

func TestASilentAnswerGivesUpItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit()
		readLarge(t, limit)
		body, node := io.Pipe()
		silent := limit.Reader(t.Context(), body)
		go func() { _, _ = silent.ReadAll(2*Size, 4*Size) }()
		_, _ = node.Write(make([]byte, Size))
		slot, took := readLarge(t, limit)
		if took != 5*time.Second {
			t.Errorf("the next answer waited for %v", took)
		}
		slot.Release()
		node.Close()
	})
}

func TestAnAnswerOverTheLimitIsRefused(t *testing.T) {
	const most = 100_000
	for size, want := range map[int]error{most: nil, most + 1: ErrTooLarge} {
		for _, declared := range []int64{-1, int64(size)} {
			reader := NewLimit().Reader(t.Context(), strings.NewReader(strings.Repeat("x", size)))
			if _, err := reader.ReadAll(declared, most); !errors.Is(err, want) {
				t.Errorf("%d bytes, declared as %d, gave %v", size, declared, err)
			}
		}
	}
}

func TestALargeAnswerWaitsBehindAnUnreadResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := NewResults()
		unread := results.SlotFor(t.Context(), make([]byte, Size+1))
		began := time.Now()
		results.SlotFor(t.Context(), make([]byte, Size))
		results.Wait(t.Context(), Slot{})

		time.AfterFunc(time.Hour, unread.Release)
		answer, _ := readLarge(t, NewLimit())
		results.Wait(t.Context(), answer)
		if took := time.Since(began); took != time.Hour {
			t.Errorf("it waited for %v", took)
		}
	})
}
