package batch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// doubler takes a millisecond over a batch, and an hour over one with a negative item.
type doubler struct {
	Sender[int, int]
	log     sync.Mutex
	batches [][]int
}

func newDoubler() *doubler {
	d := new(doubler)
	d.Go = func(task func()) { go task() }
	d.Send = func(ctx context.Context, items []int) (doubled []int, err error) {
		d.log.Lock()
		d.batches = append(d.batches, slices.Sorted(slices.Values(items)))
		d.log.Unlock()
		takes := time.Millisecond
		if slices.Min(items) < 0 {
			takes = time.Hour
		}
		select {
		case <-time.After(takes):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		for _, item := range items {
			doubled = append(doubled, 2*item)
		}
		return doubled, nil
	}
	return d
}

// begin returns once the call is waiting. It must end in want, or else in its own answer.
func (d *doubler) begin(ctx context.Context, t *testing.T, item, bytes int, want error) {
	go func() {
		if got, err := d.Do(ctx, item, bytes); !errors.Is(err, want) || err == nil && got != 2*item {
			t.Errorf("item %d got %d, %v", item, got, err)
		}
	}()
	synctest.Wait()
}

func (d *doubler) sent(t *testing.T, want ...[]int) {
	t.Helper()
	synctest.Wait()
	d.log.Lock()
	defer d.log.Unlock()
	if !slices.EqualFunc(d.batches, want, slices.Equal) {
		t.Errorf("sent %v, want %v", d.batches, want)
	}
}

func TestItemsGoAtOnceOrElseTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		for item := range 5 {
			d.begin(t.Context(), t, item, 1, nil)
		}
		d.sent(t, []int{0}, []int{1})
		time.Sleep(time.Second)
		d.sent(t, []int{0}, []int{1}, []int{2, 3, 4})
	})
}

func TestSlowRequestsHoldUpNoOtherForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		for _, item := range []int{-1, -2, 3} {
			d.begin(t.Context(), t, item, 1, nil)
		}
		time.Sleep(patience)
		d.sent(t, []int{-1}, []int{-2}, []int{3})
		time.Sleep(2 * time.Hour)
	})
}

func TestABatchIsBoundedInBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		for item := range 20 {
			d.begin(t.Context(), t, item, MaxBytes/3, nil)
		}
		time.Sleep(time.Second)
		synctest.Wait()
		if longest := slices.MaxFunc(d.batches, func(a, b []int) int { return len(a) - len(b) }); len(longest) != 3 || len(slices.Concat(d.batches...)) != 20 {
			t.Errorf("sent %v", d.batches)
		}
	})
}

func TestACallerGoesWithoutTakingOthersAlong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		early, leaveEarly := context.WithCancel(t.Context())
		late, leaveLate := context.WithCancel(t.Context())
		d.begin(t.Context(), t, 1, 1, nil)
		d.begin(t.Context(), t, 2, 1, nil)
		d.begin(early, t, 3, 1, context.Canceled)
		d.begin(late, t, 4, 1, context.Canceled)
		d.begin(t.Context(), t, -5, 1, nil)
		leaveEarly()
		time.Sleep(time.Second)
		leaveLate()
		time.Sleep(2 * time.Hour)
		d.sent(t, []int{1}, []int{2}, []int{-5, 4})
	})
}
