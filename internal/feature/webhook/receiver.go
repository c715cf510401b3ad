package webhook

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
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
	// From is the time since which the log's deliveries are indexed under it, or 0 until that is known.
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

// covers reports whether a shape, which may be nil, needs nothing more for the deliveries since a time.
func (sh *shape) covers(from, now int64) bool {
	return sh != nil && sh.From != 0 && sh.From <= from && sh.Used >= now-renewMillis
}

// cover returns once every delivery since a time is indexed under a shape, and every later one will be.
func (s *Service) cover(ctx context.Context, workflow string, paths []string, from int64) error {
	ref := s.receivers.Ref(workflow)
	if r, err := s.receivers.Load(ctx, ref); err != nil || r.find(paths).covers(from, s.host.Now()) {
		return err
	}
	unlock, _ := s.locks.Lock(ctx, s.host, ref.ID)
	defer unlock()
	return s.receivers.Edit(ctx, ref, func(r *receiverRow) (err error) {
		sh := r.find(paths)
		switch {
		case sh.covers(from, s.host.Now()):
			return nil
		case sh == nil:
			return cmp.Or(s.addShape(ctx, r, workflow, paths), store.ErrEntry) // which reads the row again
		case sh.From == 0: // only now is the shape known to be stored
			sh.From = s.host.Now() + clockMillis
		case sh.From > from:
			err, sh.From = s.catchUp(ctx, workflow, paths, from, sh.From), from
		}
		if err != nil {
			return err
		}
		sh.Used = s.host.Now()
		return cmp.Or(s.host.CommitEntries(r.write()), store.ErrEntry)
	})
}

// coverDeclared adds the shapes that a workflow's latest definition spells out, so that its first task has nothing to catch up on.
// It fails with store.ErrEntry if that has changed the row.
func (s *Service) coverDeclared(ctx context.Context, workflow string, r *receiverRow) error {
	view, err := s.host.Catalog.Cached(ctx)
	if err != nil {
		return err
	}
	def, err := view.Workflow(ctx, workflow, nil)
	if errors.Is(err, fault.ErrNotFound) || len(r.Shapes) >= maxShapes {
		return nil
	} else if err != nil {
		return err
	}
	for _, paths := range kind.MatchedPaths(def) {
		if r.find(paths).covers(math.MaxInt64, s.host.Now()) {
			continue
		}
		if err := s.cover(ctx, workflow, paths, math.MaxInt64); !fault.IsRefusal(err) {
			return cmp.Or(err, store.ErrEntry)
		}
	}
	return nil
}

// addShape also drops those that are no longer used.
func (s *Service) addShape(ctx context.Context, r *receiverRow, workflow string, paths []string) error {
	var kept []shape
	for _, sh := range r.Shapes {
		if sh.Used < s.host.Now()-2*renewMillis {
			waits, err := s.waits.Find(ctx, store.EntryFilter{Labels: state.Labels{Topic: shapeID(workflow, sh.Paths)}, Size: 1})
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
	kept = append(kept, shape{Paths: paths, Used: s.host.Now()})
	r.Shapes = kept
	return s.host.CommitEntries(r.write())
}
