package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
)

// noteJobs starts to watch the work that our turns have begun. Background work is looked
// up at once, since the node lists it only for a while and ask_clark gives no id for it.
func (r *record) noteJobs(ctx context.Context) {
	s := r.session
	var jobs []*conversation.Job
	s.mu.Lock()
	for _, t := range r.turns {
		if job := t.Job(s.Work); job != nil && !t.hasJob {
			t.hasJob = true
			jobs = append(jobs, job)
		}
	}
	r.jobs = append(r.jobs, jobs...)
	s.mu.Unlock()
	for _, job := range jobs {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		_, _ = job.Find(brief) // each later check tries again
		cancel()
	}
}

// adoptJobs asks the node for work that no turn of this session began, such as a retry, or work from before
// the client restarted.
func (r *record) adoptJobs(ctx context.Context) {
	s := r.session
	s.mu.Lock()
	expected, _ := r.expectedLocked()
	s.mu.Unlock()
	if s.OwnOnly || (expected != Nothing && expected != OtherMessage) {
		return
	}
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	jobs := r.ActiveJobs(brief, s.Work)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(r.jobs) == 0 { // or another call was quicker
		r.jobs = jobs
	}
}

// checkJobs asks the node about each job. A result then reaches the client as one of the host's messages.
func (r *record) checkJobs(ctx context.Context) error {
	s := r.session
	s.mu.Lock()
	jobs := slices.Clone(r.jobs)
	s.mu.Unlock()
	for _, job := range jobs {
		s.mu.Lock()
		others := r.endedWork
		s.mu.Unlock()
		end, err := job.Check(ctx, others)
		if err == nil && end != nil {
			err = r.Refresh(ctx) // the result may have been stored since the last read
		}
		if err != nil {
			return err
		}
		if end != nil {
			r.endJob(job, end)
		}
	}
	return nil
}

// checkJobsBriefly comes before a turn's report, so that a result which it hands over is not waited for again.
func (r *record) checkJobsBriefly(ctx context.Context) {
	r.session.mu.Lock()
	hasJobs := len(r.jobs) > 0
	r.session.mu.Unlock()
	if hasJobs {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = r.checkJobs(brief) // the next wait tries again
	}
}

func (r *record) endJob(job *conversation.Job, end *conversation.JobEnd) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	i := slices.Index(r.jobs, job)
	if i < 0 {
		return // another call was quicker
	}
	r.jobs = slices.Delete(r.jobs, i, i+1)
	if end.Inferred != "" {
		r.endedWork = append(r.endedWork, end.Inferred)
	}
	if end.Result != nil {
		r.ours = r.ours.with(only(end.Result.Position))
	} else {
		r.unanswered = append(r.unanswered, Unanswered{job.Title, cmp.Or(end.Cause, "the work has ended, and stored no result")})
	}
}
