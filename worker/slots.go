package worker

import (
	"context"
	"sync/atomic"
)

// slots counts those that are free: held neither by a function nor by an exchange that may fill them.
type slots struct {
	count atomic.Int64
	freed chan struct{}
}

func newSlots(count int) *slots {
	s := &slots{freed: make(chan struct{}, 1)}
	s.free(count)
	return s
}

func (s *slots) free(count int) {
	if count == 0 {
		return
	}
	s.count.Add(int64(count))
	select {
	case s.freed <- struct{}{}:
	default:
	}
}

func (s *slots) takeAll() int { return int(s.count.Swap(0)) }

// await returns true once some may be free, and false once ctx has ended. It is for one goroutine.
func (s *slots) await(ctx context.Context) bool {
	select {
	case <-s.freed:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
