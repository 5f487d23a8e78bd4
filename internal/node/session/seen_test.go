package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	h "clarkcant/internal/dev/harness"
)

func workEvent(n int) event { return event{kind: workEnded, id: fmt.Sprint(n)} }

// The rule: a thing is seen exactly if it was skipped, or some result that was not taken back held it.
func TestSeenIsWhatArrived(t *testing.T) {
	const size = 30
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var got seen
		var results []*contents
		// held has, for each result, the numbers that it still holds, as positions and as events.
		var held [][]int
		skipped := random.IntN(5)
		got.skip(span{0, skipped})
		for range 3 * maxRevocable {
			if len(results) == 0 || random.IntN(2) == 0 {
				numbers := []int{1 + random.IntN(size), 1 + random.IntN(size)}
				result := &contents{positions: spansOf(numbers...), events: []event{workEvent(numbers[0]), workEvent(numbers[1])}}
				got.give(result)
				results = append(results, result)
				held = append(held, numbers)
			} else if i := max(0, len(results)-1-random.IntN(maxRevocable)); len(held[i]) == 0 || random.IntN(2) == 0 {
				got.takeBack(results[i])
				held[i] = nil
			} else {
				number := held[i][0]
				got.leaveOut(results[i], contents{positions: spansOf(number), events: []event{workEvent(number)}})
				held[i] = slices.DeleteFunc(held[i], func(n int) bool { return n == number })
			}
			for number := 1; number <= size; number++ {
				arrived := slices.Contains(slices.Concat(held...), number)
				if got.knows(workEvent(number)) != arrived || got.has(number) != (arrived || number <= skipped) {
					t.Fatalf("seed %d: %d arrived: %t, but seen is %+v", seed, number, arrived, got)
				}
			}
		}
	}
}

func TestAnOldResultThatIsTakenBackIsNewsAgain(t *testing.T) {
	var s seen
	old := &contents{positions: spansOf(1), events: []event{workEvent(1)}}
	s.give(old)
	for i := range 2 * maxRevocable {
		s.give(&contents{positions: spansOf(2 + i)})
	}
	h.Equal(t, "before", s.has(1) && s.knows(workEvent(1)), true)
	s.takeBack(old)
	h.Equal(t, "afterwards", s.has(1) || s.knows(workEvent(1)), false)
	h.Equal(t, "the others", s.positions.count(), 2*maxRevocable)
	h.Equal(t, "results kept", len(s.revocable), maxRevocable)
}

func TestAReplyThatIsPlacedStaysWithItsResult(t *testing.T) {
	for _, later := range []int{0, maxRevocable} {
		var s seen
		reply := event{kind: turnReplied, turn: &turn{}}
		result := &contents{events: []event{reply}}
		s.give(result)
		for i := range later {
			s.give(&contents{positions: spansOf(10 + i)})
		}
		s.place(reply, spansOf(4))
		h.Equal(t, "position and event", fmt.Sprint(s.has(4), s.knows(reply)), "true false")
		if later == 0 {
			s.takeBack(result)
			h.Equal(t, "taken back", s.has(4), false)
		}
	}
}

func TestOnlyTheEventsOfAForgottenTurnGo(t *testing.T) {
	var s seen
	gone, kept := event{turn: &turn{}}, event{turn: &turn{}}
	for range maxRevocable + 1 {
		s.give(&contents{events: []event{gone, kept, workEvent(1)}})
	}
	s.forgetTurn(gone.turn)
	h.Equal(t, "known", fmt.Sprint(s.knows(gone), s.knows(kept), s.knows(workEvent(1))), "false true true")
}
