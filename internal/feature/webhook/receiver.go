package webhook

import (
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

const (
	// maxShapes bounds what a delivery costs.
	maxShapes = 100
	// A task renews a shape that is older than renewMillis. One that is twice as old may go if no task waits on it,
	// since a task that begins to at that moment would have to write the row too.
	renewMillis = int64(time.Hour / time.Millisecond)
)

// receiverRow has the shapes of one workflow.
type receiverRow struct {
	entries.Row
	Shapes []shape `json:"shapes"`
}

// shape is a set of paths that tasks match on.
type shape struct {
	Paths []string `json:"paths"`
	Used  int64    `json:"used"`
	// From is the time since which the log's deliveries are indexed under it, or 0 before its first catch-up.
	From int64 `json:"from,omitzero"`
}

func shapeID(workflow string, paths []string) string {
	return state.EntryID(workflow, state.EntryID(paths...))
}

func (r *receiverRow) find(paths []string) *shape {
	if at := slices.IndexFunc(r.Shapes, func(sh shape) bool { return slices.Equal(sh.Paths, paths) }); at >= 0 {
		return &r.Shapes[at]
	}
	return nil
}

func (r *receiverRow) write() state.EntryWrite {
	write := state.EntryWrite{Entry: r.Entry}
	write.Body = entries.Encode(r)
	return write
}

func (sh *shape) covers(from int64) bool { return sh.From != 0 && sh.From <= from }

// cover returns once every delivery that a wait may take is indexed under its shape, and every later one will be.
func (s *Service) cover(ctx context.Context, w *waitRow) error {
	ref := s.receivers.Ref(w.Workflow)
	ready := func(sh *shape) bool { return sh != nil && sh.covers(w.From) && sh.Used >= s.host.Now()-renewMillis }
	if r, err := s.receivers.Load(ctx, ref); err != nil || ready(r.find(w.Paths)) {
		return err
	}
	unlock, _ := s.locks.lock(ctx, s.host, ref.ID)
	defer unlock()
	return s.receivers.Edit(ctx, ref, func(r *receiverRow) error {
		sh := r.find(w.Paths)
		switch {
		case ready(sh):
			return nil
		case sh == nil:
			if err := s.addShape(ctx, r, w); err != nil {
				return err
			}
			return store.ErrEntry // to read the row again, and catch up
		case !sh.covers(w.From):
			if err := s.catchUp(ctx, w.Workflow, sh.Paths, w.From, sh.From); err != nil {
				return err
			}
			sh.From = w.From
		}
		sh.Used = s.host.Now()
		return s.host.CommitEntries(r.write())
	})
}

// addShape also drops those that are no longer used.
func (s *Service) addShape(ctx context.Context, r *receiverRow, w *waitRow) error {
	var kept []shape
	for _, sh := range r.Shapes {
		if sh.Used < s.host.Now()-2*renewMillis {
			waits, err := s.waits.Find(ctx, store.EntryFilter{Labels: state.Labels{Topic: shapeID(w.Workflow, sh.Paths)}, Size: 1})
			if err != nil {
				return err
			}
			if len(waits.Hits) == 0 {
				continue
			}
		}
		kept = append(kept, sh)
	}
	if len(kept) >= maxShapes {
		return fault.Invalid("the tasks of this workflow already match on %d different sets of paths, which is the limit: put what varies in the values", maxShapes)
	}
	kept = append(kept, shape{Paths: w.Paths, Used: s.host.Now()})
	r.Shapes = kept
	return s.host.CommitEntries(r.write())
}
