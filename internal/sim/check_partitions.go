package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const redoneOnce = "a redo replaces each run downstream once, on new data only"

// partitionLog is what has been consumed and redone.
type partitionLog struct {
	// consumptions are in the order of their commits.
	consumptions []consumption
	redone       []model.RedoneRun
	// unanswered counts the redos whose outcome is not known.
	unanswered int
}

type consumption struct {
	top *run
	// topStart tells a restart of it.
	topStart  int64
	partition state.Partition
	// upstream is nil if the attempt was discarded by the very step that may have completed it.
	upstream   *run
	generation int
}

func partitionOf(r *run) state.Partition {
	p, _ := r.OwnPartition()
	return p
}

// last returns the last top run that was created with a partition, or nil.
func (l *oracle) last(p state.Partition) *run {
	for _, r := range slices.Backward(l.runs) {
		if own, has := r.OwnPartition(); has && own == p {
			return r
		}
	}
	return nil
}

func (r *run) present() bool { return !r.erased && r.Removal == state.Present }

func (l *oracle) current(p state.Partition) *run {
	if r := l.last(p); r != nil && r.present() {
		return r
	}
	return nil
}

// consumesCurrentRuns holds that a task completes only with a current, completed run that no redo has promised to replace,
// and that a missing run is started only if it is missing.
func consumesCurrentRuns(w *world, r *run, change *state.Change) error {
	if r == nil {
		if p, has := change.After.OwnPartition(); has && change.After.Depth > 0 {
			w.tally["missing run started"]++
			if w.oracle.current(p) != nil {
				return fmt.Errorf("%v was started as missing, and had a run", p)
			}
		}
		return nil
	}
	top := r
	for top.ParentTask.Run != 0 {
		top = w.oracle.byKey[top.ParentTask.Run]
	}
	for _, write := range change.Tasks {
		before, t := write.Before, write.After
		if !before.Awaits() {
			continue
		}
		c := consumption{top: top, topStart: top.StartTime, partition: before.Await.Partition}
		if t != nil && t.Resets == before.Resets {
			owner, p := w.ownerOf(c.partition)
			id := textIn(outputIn(change, t), "workflowId")
			if id == "" || owner == nil {
				continue
			}
			c.upstream = owner.oracle.byID[id]
			if err := w.checkConsumed(owner, p, c.upstream); err != nil {
				return err
			}
			c.generation = c.upstream.Generation
			if owner != w && c.upstream.Status != model.WorkflowCompleted { // it was reopened a moment ago
				c.generation = -1
			}
		}
		w.partitions.consumptions = append(w.partitions.consumptions, c)
	}
	return nil
}

func outputIn(change *state.Change, t *state.Task) []byte {
	if t.Output.Blob != 0 {
		return slice.Find(change.Blobs, func(blob state.Blob) bool { return blob.ID == t.Output.Blob }).Bytes()
	}
	return t.Output.Data
}

func (w *world) checkConsumed(owner *world, p state.Partition, upstream *run) error {
	completed := func(header *state.Run) bool { return header.Status == model.WorkflowCompleted }
	switch {
	case upstream == nil || partitionOf(upstream) != p || !slices.ContainsFunc(upstream.history, completed):
		return fmt.Errorf("a task has consumed what never completed %v", p)
	case owner != w: // no transaction spans the two
		w.tally["foreign run consumed"]++
	case upstream != w.oracle.current(p) || !completed(upstream.Run):
		return fmt.Errorf("a task has consumed %s, which is not the current, completed run", w.oracle.describeHeader(upstream.Run))
	case slices.ContainsFunc(w.partitions.redone, func(r model.RedoneRun) bool { return r.Replaces == upstream.ID }):
		return fmt.Errorf("a task has consumed %s after its redo", upstream.label)
	}
	return nil
}

// checkRedo tries the answer to a redo. Those of the earlier consumers of its partitions that are still current must be in it.
func (w *world) checkRedo(runs []model.RedoneRun, earlier []consumption) error {
	at := func(p state.Partition) int {
		return slices.IndexFunc(runs, func(r model.RedoneRun) bool { return p == state.Partition{Workflow: r.WorkflowName, Name: r.Partition} })
	}
	for _, c := range earlier {
		if own := partitionOf(c.top); c.upstream != nil && at(c.partition) >= 0 && w.oracle.current(own) == c.top && at(own) < 0 {
			return fmt.Errorf("%s has consumed %s, and is not among %v", c.top.label, c.upstream.label, runs)
		}
	}
	for _, c := range w.partitions.consumptions {
		isNew := c.top.Origin.Redo && slices.ContainsFunc(runs, func(r model.RedoneRun) bool { return r.WorkflowID == c.top.ID })
		if i := at(c.partition); isNew && i >= 0 && c.upstream != nil && runs[i].Replaces == c.upstream.ID {
			return fmt.Errorf("the new %s has consumed the old %s", c.top.label, c.upstream.label)
		}
	}
	return nil
}

// redosWereFinished holds that at rest each partition has had a run for each redo that listed it, and for no other.
func redosWereFinished(w *world, atRest bool) error {
	for _, r := range w.oracle.runs {
		p, has := r.OwnPartition()
		if !atRest || !has {
			continue
		}
		started, promised := 0, 0
		for _, other := range w.oracle.runs {
			if other.Origin.Redo && partitionOf(other) == p {
				started++
			}
		}
		for _, redone := range w.partitions.redone {
			if redone.WorkflowName == p.Workflow && redone.Partition == p.Name {
				promised++
			}
		}
		if started < promised || started > promised+w.partitions.unanswered {
			return fmt.Errorf("%v was redone %d times, for %d answered redos and %d others", p, started, promised, w.partitions.unanswered)
		}
	}
	return nil
}

func (w *world) entriesOf(kind state.EntryKind) []*state.Entry {
	return must(w.store.FindEntries(context.Background(), store.EntryFilter{Kind: kind, Size: 10_000})).Hits
}

// partitionsAreOwed names a redo that is left, or a partition that has a change to pass on.
func partitionsAreOwed(w *world) error {
	for _, entry := range slices.Concat(w.entriesOf("redo"), w.entriesOf(state.CurrentRuns)) {
		if entry.Kind == "redo" || entry.Due != 0 && entry.Due < w.now+time.Hour.Milliseconds() {
			return fmt.Errorf("a %s entry is due in %d ms: %s", entry.Kind, entry.Due-w.now, entry.Body)
		}
	}
	return nil
}

// currentRunsAreStored holds that each current run has a row that agrees with it, and at rest that the row knows if it is stale.
func currentRunsAreStored(w *world, atRest bool) error {
	for _, r := range w.oracle.runs {
		p, has := r.OwnPartition()
		if !has || w.oracle.last(p) != r {
			continue
		}
		var c state.Current
		if entry := must(w.store.Entry(context.Background(), p.Ref())); entry.Version != 0 {
			must(0, wire.DecodeStored(entry.Body, &c))
		}
		stale, sure := w.isStale(r)
		switch {
		case c.HasRun() != r.present() || r.present() && (c.ID != r.ID || c.Status != r.Status || c.EndTime != r.EndTime):
			return fmt.Errorf("the row of %s says %+v", w.oracle.describeHeader(r.Run), c)
		case atRest && (c.Redo != "" || sure && c.Stale != stale):
			return fmt.Errorf("%s is stale: %t, and at rest its row says %+v", r.label, stale, c)
		case atRest && sure && stale:
			w.tally["stale run"]++
		}
	}
	if waits := w.entriesOf(state.PartitionWaits); atRest && slices.ContainsFunc(waits, func(e *state.Entry) bool { return e.Due == 0 }) {
		return fmt.Errorf("%d waits are left over", len(waits))
	}
	return nil
}

// isStale is not sure of a removed run, which stays as it was just then.
func (w *world) isStale(r *run) (stale, sure bool) {
	sure = r.present()
	seen := map[state.Partition]bool{}
	for _, c := range slices.Backward(w.partitions.consumptions) {
		if c.top != r || seen[c.partition] {
			continue
		}
		seen[c.partition] = true
		owner, p := w.ownerOf(c.partition)
		switch {
		case c.upstream == nil || owner == nil || owner != w && c.generation > 0: // a foreign run may have completed again meanwhile
			sure = false
		case r.Status == model.WorkflowCompleted && c.topStart != r.StartTime:
		case owner.oracle.last(p) != c.upstream || c.upstream.Generation != c.generation:
			return true, r.present()
		default:
			if inherited, known := owner.isStale(c.upstream); inherited && known {
				return true, r.present()
			} else if !known {
				sure = false
			}
		}
	}
	return false, sure
}
