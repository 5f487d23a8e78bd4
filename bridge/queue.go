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
		role &^= waits // nothing is ahead of it
	}
	if role == 0 {
		return
	}
	if role&waits != 0 {
		f.waitingFor++
	}
	e := &entry{flight: f, queue: q, role: role, prev: q.last}
	if q.last == nil {
		q.first = e
	} else {
		q.last.next = e
	}
	q.last = e
	f.entries = append(f.entries, e)
}

// leave gives up e's place, and calls release for each message that need wait no longer.
func (e *entry) leave(release func(*flight)) {
	q := e.queue
	if q == nil {
		return
	}
	e.unlink()
	for q.first != nil && q.first.role&waits != 0 {
		front := q.first
		front.role &^= waits
		if front.role == 0 {
			front.unlink()
		}
		release(front.flight)
	}
}

func (e *entry) unlink() {
	if e.prev == nil {
		e.queue.first = e.next
	} else {
		e.prev.next = e.next
	}
	if e.next == nil {
		e.queue.last = e.prev
	} else {
		e.next.prev = e.prev
	}
	e.queue = nil
	e.prev = nil
	e.next = nil
}

// flights yields the queue's messages in order. The caller must not change the queue meanwhile.
func (q *queue) flights(yield func(*flight) bool) {
	for e := q.first; e != nil; e = e.next {
		if !yield(e.flight) {
			return
		}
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
