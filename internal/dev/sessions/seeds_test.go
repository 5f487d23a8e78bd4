package sessions

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	h "clarkcant/internal/dev/harness"
	"clarkcant/transport"
)

var (
	seeds     = flag.Uint64("seeds", 30, "how many random sessions each test runs")
	firstSeed = flag.Uint64("from", 0, "the first seed")
)

func forEachSeed(t *testing.T, session func(t *testing.T, seed uint64)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		h.Fake(t, fmt.Sprint("seed ", seed), func(t *testing.T) { session(t, seed) })
	}
}

func assisted(b *bridge.Bridge, client *transport.Client) func() {
	return assist.Attach(b, client, assist.Options{Version: "test"}).Close
}

func initialize(clientName string) string {
	return `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"clientInfo":{"name":"` + clientName + `"}}}`
}

// dice is one actor's source of choices. Each has its own, so that the order in
// which goroutines run does not change what a seed means.
type dice struct{ *rand.Rand }

func newDice(seed, actor uint64) dice { return dice{rand.New(rand.NewPCG(seed, actor))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// upTo returns a time to the nanosecond, so that two actors hardly ever act at once.
func (d dice) upTo(limit time.Duration) time.Duration {
	return 1 + time.Duration(d.Int64N(int64(limit)))
}

// aWhile is as likely to be a moment as a few seconds or a minute or two.
func (d dice) aWhile() time.Duration {
	return d.upTo(pick(d, 50*time.Millisecond, 4*time.Second, 100*time.Second))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
