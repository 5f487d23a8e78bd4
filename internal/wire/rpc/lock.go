package rpc

import "context"

// Lock is a mutex that can be waited for under a context.
type Lock chan struct{}

// NewLock returns a Lock that is free.
func NewLock() Lock { return make(Lock, 1) }

// Take waits for the lock. If ctx ends first, it returns the cause.
func (l Lock) Take(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Release frees the lock.
func (l Lock) Release() { <-l }
