package session

import (
	"math/rand/v2"
	"testing"
)

func TestSpansAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got spans
	want := map[int]bool{}
	for range 2000 {
		start, adding := random.IntN(40), random.IntN(2) == 0
		part := span{start, start + random.IntN(6)}
		if got = got.without(part); adding {
			got = got.with(part)
		}
		for position := part.start + 1; position <= part.end; position++ {
			if delete(want, position); adding {
				want[position] = true
			}
		}
		for position := range 50 {
			if got.has(position) != want[position] || got.count() != len(want) {
				t.Fatalf("%v is wrong at %d, or does not hold %d", got, position, len(want))
			}
		}
	}
}
