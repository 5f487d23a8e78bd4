package bridge

// queue makes messages wait for earlier ones. Every ordering rule is a queue,
// and a message starts when none of its queues holds it back.
type queue struct {
	first, last *entry
}

// role is how a message takes part in a queue.
type role int

const (
	waits  role = 1 << iota // for the blocking messages ahead of it
	blocks                  // the waiting messages behind it, until it has finished

	inTurn = waits | blocks
)

// entry is one message's place in one queue.
type entry struct {
	flight     *flight
	queue      *queue // nil once it has left
	role       role
	prev, next *entry
}

// join puts f at the back of q.
func (q *queue) join(f *flight, role role) {
	if q.first == nil {
		role &^= waits
	}
	if role == 0 {
		return
	}
	if role&waits != 0 {
		f.waitingFor++
	}
	t := &entry{flight: f, queue: q, role: role, prev: q.last}
	if q.last == nil {
		q.first = t
	} else {
		q.last.next = t
	}
	q.last = t
	f.entries = append(f.entries, t)
}

// leave gives up t's place, and calls release for each message that need wait no longer.
func (t *entry) leave(release func(*flight)) {
	q := t.queue
	if q == nil {
		return
	}
	t.unlink()
	for q.first != nil && q.first.role&waits != 0 {
		front := q.first
		if front.role &^= waits; front.role == 0 {
			front.unlink()
		}
		release(front.flight)
	}
}

func (t *entry) unlink() {
	if t.prev == nil {
		t.queue.first = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next == nil {
		t.queue.last = t.prev
	} else {
		t.next.prev = t.prev
	}
	t.queue, t.prev, t.next = nil, nil, nil
}

// flights yields the queue's messages in order. The caller must not change the queue meanwhile.
func (q *queue) flights(yield func(*flight) bool) {
	for t := q.first; t != nil && yield(t.flight); t = t.next {
	}
}

// queues holds a queue for each key that has messages.
type queues map[string]*queue

func (qs queues) of(key string) *queue {
	q := qs[key]
	if q == nil {
		q = new(queue)
		qs[key] = q
	}
	return q
}

// tidy forgets the key's queue if it is empty.
func (qs queues) tidy(key string) {
	if q := qs[key]; q != nil && q.first == nil {
		delete(qs, key)
	}
}
