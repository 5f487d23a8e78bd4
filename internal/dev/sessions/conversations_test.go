package sessions

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

var storyLines = flag.Int("story", 30, "how many events a failure prints")

const (
	askTool    = "ask_clark"
	answerTool = "answer_question"
	waitTool   = "wait_for_reply"
	readTool   = "read_conversation"
	inboxTool  = "read_inbox"
	stopTool   = "stop_reply"

	maxLatency  = 20 * time.Millisecond
	backlogText = "One of many results"
)

// world is a node, the clients of two bridges, a person and the host.
type world struct {
	*record
	t       *testing.T
	node    *sandbox.Node
	options sandbox.Options
	shared  []string
	clients []*client
	// turn is held by whoever is acting on the node.
	turn chan struct{}
	// faulty is whether the network fails.
	faulty bool
	// unhurried is whether turns and pauses can last for hours.
	unhurried bool
	// playing is false once the session winds down. The record's lock guards it.
	playing bool
}

// TestConversations lets them all write to the same conversations over a failing
// network, and then judges every result that a client got.
func TestConversations(t *testing.T) {
	forEachWorld(t, func(w *world, d dice) []finding {
		w.play(d, (*client).play, (*client).finish)
		return w.judge()
	})
}

// forEachWorld prints each session's first finding of each kind, and then how many sessions had one.
func forEachWorld(t *testing.T, session func(*world, dice) []finding) {
	sessionsWith := map[string]int{}
	forEachSeed(t, func(t *testing.T, seed uint64) {
		w := newWorld(t, seed)
		first := map[string]bool{}
		for _, f := range session(w, newDice(seed, 1)) {
			if !first[f.kind] {
				first[f.kind] = true
				sessionsWith[f.kind]++
				t.Errorf("%s: %s\nolder=%t noQueue=%t restamps=%t skew=%v\n%s", f.kind, f.detail,
					w.options.Older, w.options.NoQueue, w.options.RestampReplies, w.options.ClockSkew, w.story(f.conversation, f.at))
			}
		}
	})
	for _, kind := range slices.Sorted(maps.Keys(sessionsWith)) {
		t.Logf("%d of %d sessions: %s", sessionsWith[kind], *seeds, kind)
	}
}

func newWorld(t *testing.T, seed uint64) *world {
	d := newDice(seed, 0)
	w := &world{
		record: &record{began: time.Now(), messages: map[string]*stored{}, logs: map[string][]*stored{}},
		t:      t, turn: make(chan struct{}, 1), playing: true, faulty: !d.oneIn(5), unhurried: d.oneIn(4),
	}
	w.options = sandbox.Options{
		Token: h.Token, BeforeStore: w.store, OnSteer: w.steer, SteerWaiting: d.oneIn(2),
		Older: d.oneIn(5), English: d.oneIn(2), DoubleCards: d.oneIn(4), RestampReplies: d.oneIn(8),
	}
	w.options.NoQueue = w.options.Older && d.oneIn(2)
	w.options.StopWaitingFirst = d.oneIn(3) && !w.options.RestampReplies
	w.options.ClockSkew = pick(d, 0, -3*time.Second, 4*time.Second, -9*time.Hour, 9*time.Hour)
	w.node = sandbox.New(w.options)
	for range pick(d, 1, 1, 2) {
		w.shared = append(w.shared, w.node.Seed("", pick(d, 0, 2, 6)))
	}
	for i := range uint64(pick(d, 1, 2, 2)) {
		w.clients = append(w.clients, newClient(w, string(rune('A'+i)), newDice(seed, 10+i), newDice(seed, 20+i)))
	}
	t.Cleanup(w.node.Close)
	return w
}

// alone runs an action on the node, and keeps other actions out until all that
// it set off has settled: the fake clock moves only then.
func (w *world) alone(action func()) {
	w.turn <- struct{}{}
	action()
	time.Sleep(time.Nanosecond)
	w.locked(func() { w.arriving = nil })
	<-w.turn
}

// play has every client act at once while others interfere, and then finish in peace.
func (w *world) play(d dice, act, finish func(*client)) {
	var clients, others sync.WaitGroup
	for _, c := range w.clients {
		clients.Go(func() { act(c) })
	}
	over := make(chan struct{})
	others.Go(func() {
		pace := pick(d, 40*time.Second, 3*time.Minute, 10*time.Minute)
		if w.unhurried {
			pace *= 10
		}
		for {
			select {
			case <-time.After(d.upTo(pace)):
				w.interfere(d)
			case <-over:
				return
			}
		}
	})
	clients.Wait()
	close(over)
	others.Wait()

	// Every turn ends, and each client collects what is left over a sound network.
	w.locked(func() { w.playing = false })
	time.Sleep(time.Second)
	for _, id := range w.node.ConversationIDs() {
		for w.node.Running(id) != "" {
			time.Sleep(time.Minute)
		}
	}
	time.Sleep(2 * time.Minute)
	for _, c := range w.clients {
		finish(c)
	}
}

// interfere is one act of the person, the host or the node's machine.
func (w *world) interfere(d dice) {
	id, roll := pick(d, w.shared...), d.IntN(40)
	text := pick(d, "yes", "slow 2s yes", "slow 20s mine", "slow 70s pay")
	if w.unhurried && d.oneIn(3) {
		text = "slow 3h mine"
	}
	downtime, link := d.upTo(pick(d, 100*time.Millisecond, 20*time.Second)), pick(d, w.clients...).link
	switch {
	case link.Tunnel && d.oneIn(4):
		link.drop(downtime)
		return
	case roll < 3 && !w.options.RestampReplies:
		w.restartNode(downtime)
		return
	}
	w.alone(func() {
		switch {
		case roll < 9:
			w.personSays(id, text)
		case roll < 12:
			w.personSays(id, text)
			w.personSays(id, "and this too")
		case roll < 13 && !w.options.RestampReplies:
			w.node.PersonHangsUp(id, "and one more")
		case roll < 15:
			w.node.PersonInterrupts(id, text)
		case roll < 17:
			w.note(id, "the person presses stop")
			w.node.PersonStops(id)
		case roll < 27:
			then := pick(d, "", "slow 5s", "slow 60s", "runs 70s", "runs 10s refused")
			if w.node.PersonApproves(id, then) {
				w.note(id, "the person approves: %s", then)
			}
		case roll < 28:
			w.node.PersonDenies(id)
		case roll < 30:
			w.node.PersonDismissesNotices()
		case roll < 31:
			w.node.PersonOpensTerminal(id)
		case roll < 39 || !d.oneIn(4):
			w.node.HostSays(id, "Another job's result")
		default:
			w.note(id, "the host stores 230 messages")
			for range 230 {
				w.node.HostSays(id, backlogText)
			}
		}
	})
}

func (w *world) personSays(id, text string) {
	// Where stamps say nothing, a steered message cannot be told from a running turn.
	if !w.options.RestampReplies || w.node.Running(id) == "" {
		w.node.PersonSays(id, text)
	}
}

func (w *world) restartNode(downtime time.Duration) {
	w.note("", "the node crashes, and is down for %s", fmt.Sprint(downtime.Round(time.Millisecond)))
	for _, c := range w.clients {
		defer c.link.beginOutage()()
		defer c.link.Up()
	}
	w.alone(func() {
		for _, c := range w.clients {
			c.link.Down()
		}
		w.node.Restart()
	})
	time.Sleep(downtime)
}
