// Package workers runs jobs on goroutines that are kept, because growing a new
// goroutine's stack is a tenth of a call's cost.
package workers

// maxIdle is how many goroutines stay for later jobs.
const maxIdle = 64

// Job ends by handing its worker to Pool.TakeBack.
type Job interface {
	Run(Worker)
}

// Worker is a goroutine that waits for its next Job.
type Worker chan Job

// Pool has no lock of its own: its owner's guards it. The zero value is ready for use.
type Pool struct {
	idle   []Worker
	closed bool
}

// Start runs job on the worker that came back last, or on a new one.
func (p *Pool) Start(job Job) {
	if last := len(p.idle) - 1; last >= 0 {
		p.idle[last] <- job
		p.idle = p.idle[:last]
		return
	}
	go func() {
		worker := make(Worker, 1)
		job.Run(worker)
		for next := range worker {
			next.Run(worker)
		}
	}()
}

// TakeBack keeps a worker for a later job, or ends it.
func (p *Pool) TakeBack(worker Worker) {
	if p.closed || len(p.idle) >= maxIdle {
		close(worker)
	} else {
		p.idle = append(p.idle, worker)
	}
}

// Close ends the idle workers, and each of the others as it comes back.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		close(worker)
	}
	p.idle = nil
	p.closed = true
}
