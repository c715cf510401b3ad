package sim

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

var errInjected = fault.Unavailable("injected fault")

// faultyStore is one node's connection to the store. Others may run, and anything may fail, before and after each call.
// A method that is not wrapped here passes straight through, so wrap each that an actor comes to reach.
type faultyStore struct {
	store.Store
	node *node
}

// disturb delays, or fails, a call on its way there or back. crashes is the chance that the node dies on it.
func (l *faultyStore) disturb(crashes float64) error {
	n, w := l.node, l.node.w
	delay := 0
	switch {
	case w.chance(0.3):
		delay = w.between(1, 4)
	case w.recovering:
	case w.chance(0.01):
		delay = w.between(20, 600)
	case w.chance(w.stalls):
		delay = store.LeaseMillis + w.between(0, 900)
	}
	w.sleep(delay)
	if !w.recovering && w.nodeFaults && w.chance(crashes) {
		w.replace(n)
	}
	if n.dead || w.deleted || w.now < n.cutUntil || !w.recovering && w.chance(w.storeFaults) {
		return errInjected
	}
	return nil
}

func withFaults[T any](l *faultyStore, crashes float64, call func() (T, error)) (result T, err error) {
	if err := l.disturb(crashes); err != nil {
		return result, err
	}
	answer, err := call()
	if lost := l.disturb(crashes); lost != nil {
		return result, lost
	}
	return answer, err
}

func (l *faultyStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	stored := false
	outcome, err := withFaults(l, 0.004*float64(min(len(batch.Changes), 2)), func() (*store.Outcome, error) {
		outcome, err := l.Store.Commit(ctx, batch)
		stored = err == nil
		if stored {
			l.node.w.committed(l.node, batch, outcome)
		}
		return outcome, err
	})
	if stored && err != nil {
		l.node.w.logf("%s does not learn that its commit was stored", l.node.name)
		l.node.w.tally["commit of unknown outcome"]++
	}
	return outcome, err
}

func (l *faultyStore) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	return withFaults(l, 0, func() (*store.Due, error) { return l.Store.TakeDue(ctx, now, limit) })
}

func (l *faultyStore) PeekDeadlines(ctx context.Context, now int64, after store.Deadline, limit int) ([]store.Deadline, error) {
	return withFaults(l, 0, func() ([]store.Deadline, error) { return l.Store.PeekDeadlines(ctx, now, after, limit) })
}

func (l *faultyStore) TakeDeadlines(ctx context.Context, now int64, addresses []state.TaskAddress) ([]store.Deadline, error) {
	l.node.w.tally["deadlines in turn"]++
	return withFaults(l, 0.01, func() ([]store.Deadline, error) { return l.Store.TakeDeadlines(ctx, now, addresses) })
}

func (l *faultyStore) HastenMessages(ctx context.Context, now int64) error {
	_, err := withFaults(l, 0, func() (any, error) { return nil, l.Store.HastenMessages(ctx, now) })
	return err
}

func (l *faultyStore) Holdings(ctx context.Context) ([]store.Holding, error) {
	return withFaults(l, 0, func() ([]store.Holding, error) { return l.Store.Holdings(ctx) })
}

func (l *faultyStore) Park(ctx context.Context, claimed *state.Task, now int64) (bool, error) {
	return withFaults(l, 0, func() (bool, error) { return l.Store.Park(ctx, claimed, now) })
}

func (l *faultyStore) LeaseRun(ctx context.Context, key state.Key, node, now, until int64) (bool, error) {
	return withFaults(l, 0.01, func() (bool, error) { return l.Store.LeaseRun(ctx, key, node, now, until) })
}

func (l *faultyStore) Run(ctx context.Context, key state.Key) (*state.Run, error) {
	return withFaults(l, 0, func() (*state.Run, error) { return l.Store.Run(ctx, key) })
}

func (l *faultyStore) Headers(ctx context.Context, keys []state.Key) ([]*state.Run, error) {
	return withFaults(l, 0, func() ([]*state.Run, error) { return l.Store.Headers(ctx, keys) })
}

func (l *faultyStore) Alias(ctx context.Context, id string) (state.Key, error) {
	return withFaults(l, 0, func() (state.Key, error) { return l.Store.Alias(ctx, id) })
}

func (l *faultyStore) Tasks(ctx context.Context, key state.Key, selection state.Select) ([]*state.Task, error) {
	return withFaults(l, 0, func() ([]*state.Task, error) { return l.Store.Tasks(ctx, key, selection) })
}

func (l *faultyStore) Items(ctx context.Context, key state.Key, selection state.RunItemSelect) ([]state.RunItem, error) {
	return withFaults(l, 0, func() ([]state.RunItem, error) { return l.Store.Items(ctx, key, selection) })
}

func (l *faultyStore) Blob(ctx context.Context, key state.Key, id int64) ([]byte, error) {
	return withFaults(l, 0, func() ([]byte, error) { return l.Store.Blob(ctx, key, id) })
}

func (l *faultyStore) Blobs(ctx context.Context, refs []store.BlobRef, limit store.BlobLimit) ([]store.Content, error) {
	return withFaults(l, 0, func() ([]store.Content, error) { return l.Store.Blobs(ctx, refs, limit) })
}

func (l *faultyStore) PageTasks(ctx context.Context, key state.Key, filter store.TaskFilter) (store.Page[state.Task], error) {
	return withFaults(l, 0, func() (store.Page[state.Task], error) { return l.Store.PageTasks(ctx, key, filter) })
}

func (l *faultyStore) Plan(ctx context.Context, hash string) ([]byte, error) {
	return withFaults(l, 0, func() ([]byte, error) { return l.Store.Plan(ctx, hash) })
}

func (l *faultyStore) Snapshot(ctx context.Context, key state.Key, extent store.Extent) (*state.Run, []*state.Task, error) {
	var tasks []*state.Task
	run, err := withFaults(l, 0, func() (run *state.Run, err error) {
		run, tasks, err = l.Store.Snapshot(ctx, key, extent)
		return run, err
	})
	return run, tasks, err
}

func (l *faultyStore) ListRuns(ctx context.Context, filter store.RunFilter) ([]store.RunRef, error) {
	return withFaults(l, 0, func() ([]store.RunRef, error) { return l.Store.ListRuns(ctx, filter) })
}

func (l *faultyStore) SearchRuns(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	return withFaults(l, 0, func() (store.Page[state.Run], error) { return l.Store.SearchRuns(ctx, search) })
}

func (l *faultyStore) SearchTasks(ctx context.Context, search store.Search[state.Task]) (store.Page[state.Task], error) {
	return withFaults(l, 0, func() (store.Page[state.Task], error) { return l.Store.SearchTasks(ctx, search) })
}

func (l *faultyStore) Entry(ctx context.Context, ref state.EntryRef) (*state.Entry, error) {
	return withFaults(l, 0, func() (*state.Entry, error) { return l.Store.Entry(ctx, ref) })
}

func (l *faultyStore) Messages(ctx context.Context, from state.Key, before int64) ([]state.Envelope, error) {
	return withFaults(l, 0, func() ([]state.Envelope, error) { return l.Store.Messages(ctx, from, before) })
}

func (l *faultyStore) OpenTopRuns(ctx context.Context) (int, error) {
	return withFaults(l, 0, func() (int, error) { return l.Store.OpenTopRuns(ctx) })
}

func (l *faultyStore) Polls(ctx context.Context, taskType string) ([]store.Poll, error) {
	return withFaults(l, 0, func() ([]store.Poll, error) { return l.Store.Polls(ctx, taskType) })
}

func (l *faultyStore) MetaRevision(ctx context.Context) (int64, error) {
	return withFaults(l, 0, func() (int64, error) { return l.Store.MetaRevision(ctx) })
}

func (l *faultyStore) Documents(ctx context.Context, kind store.Kind, name string) ([]store.Document, error) {
	return withFaults(l, 0, func() ([]store.Document, error) { return l.Store.Documents(ctx, kind, name) })
}

func (l *faultyStore) WriteDocuments(ctx context.Context, revision int64, put, drop []store.Document) error {
	_, err := withFaults(l, 0.01, func() (any, error) { return nil, l.Store.WriteDocuments(ctx, revision, put, drop) })
	return err
}

func (l *faultyStore) AllDocuments(ctx context.Context, kind store.Kind) ([]store.Document, error) {
	return withFaults(l, 0, func() ([]store.Document, error) { return l.Store.AllDocuments(ctx, kind) })
}

func (l *faultyStore) FindEntries(ctx context.Context, filter store.EntryFilter) (store.Page[state.Entry], error) {
	return withFaults(l, 0, func() (store.Page[state.Entry], error) { return l.Store.FindEntries(ctx, filter) })
}

func (l *faultyStore) Backlogs(ctx context.Context) ([]store.Backlog, error) {
	return withFaults(l, 0, func() ([]store.Backlog, error) { return l.Store.Backlogs(ctx) })
}

func (l *faultyStore) Logs(ctx context.Context, taskID string) ([]state.Log, error) {
	return withFaults(l, 0, func() ([]state.Log, error) { return l.Store.Logs(ctx, taskID) })
}

func (l *faultyStore) Shared() bool { return l.node.w.shared }
func (l *faultyStore) Far() bool    { return l.node.w.far }
func (l *faultyStore) Hears() bool  { return l.node.w.lostTopics < 1 }
func (l *faultyStore) Now() int64   { return l.node.Now() }

func (l *faultyStore) Announce(topics []string) {
	w := l.node.w
	for _, other := range w.live {
		if other != l.node && !l.node.dead && !w.chance(w.lostTopics) {
			other.topics = append(other.topics, topics...)
			fire(other.hasTopics)
		}
	}
}

func (l *faultyStore) Listen(ctx context.Context, heard func(topic string)) {
	for n := l.node; n.Wait(ctx, n.hasTopics, 0); n.topics = nil {
		for _, topic := range n.topics {
			heard(topic)
		}
	}
}
