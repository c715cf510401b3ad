package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
)

// oracle is what the store should hold, worked out from the commits that it accepted.
// Invariants read it after every commit, which the store itself is too slow for; inspect compares the two.
type oracle struct {
	// prefix starts the labels of runs.
	prefix string
	// runs are in the order of creation, and include the erased.
	runs  []*run
	byKey map[state.Key]*run
	byID  map[string]*run
	plans map[string]*plan.Plan
	// outbox holds when each message was sent.
	outbox map[state.MessageID]int64
	// written holds when each attempt was last written.
	written map[state.TaskAddress]int64
	// handouts holds the times of each task definition's claims, and clock the latest time of any batch.
	handouts map[string][]int64
	clock    int64
	lastStep int64
	// batchTime is that of the batch that is being entered.
	batchTime int64
	// lastChanged holds the run of the last Change, if there has been one.
	lastChanged []*run
}

func newOracle() *oracle {
	return &oracle{
		byKey: map[state.Key]*run{}, byID: map[string]*run{}, plans: map[string]*plan.Plan{},
		outbox: map[state.MessageID]int64{}, written: map[state.TaskAddress]int64{}, handouts: map[string][]int64{},
	}
}

// run is one run as it is stored.
type run struct {
	*state.Run
	label  string
	erased bool
	// tasks are in the order of N.
	tasks    []*state.Task
	work     map[int]*state.Work
	blobs    map[int64][]byte
	skills   skillLog
	upgrades upgradeLog
	// history holds every header that the run has had.
	history []*state.Run
}

func (r *run) open() bool { return !r.erased && !r.Status.Terminal() }

func (r *run) find(n int) (at int, found bool) {
	return slices.BinarySearchFunc(r.tasks, n, func(t *state.Task, n int) int { return cmp.Compare(t.N, n) })
}

// task returns nil if there is no such attempt.
func (r *run) task(n int) *state.Task {
	if at, found := r.find(n); found {
		return r.tasks[at]
	}
	return nil
}

// newest returns the last attempt with a name, or nil.
func (r *run) newest(ref string, scope state.Scope) *state.Task {
	for _, t := range slices.Backward(r.tasks) {
		if t.Ref == ref && slices.Equal(t.Scope, scope) {
			return t
		}
	}
	return nil
}

func (r *run) put(t *state.Task) {
	if at, found := r.find(t.N); found {
		r.tasks[at] = t
	} else {
		r.tasks = slices.Insert(r.tasks, at, t)
	}
}

func (r *run) data(payload state.Payload) []byte {
	if payload.Blob != 0 {
		return r.blobs[payload.Blob]
	}
	return payload.Data
}

// dropped reports whether an attempt is in a pass that keepLastN has given up, and so may be half deleted.
func (r *run) dropped(t *state.Task) bool {
	return slices.ContainsFunc(t.Scope, func(pass state.Pass) bool {
		loop := r.task(pass.Loop)
		return loop == nil || pass.Number <= loop.Loop.Dropped
	})
}

func (l *oracle) node(t *state.Task) *plan.Node {
	if t.Shape != "" {
		return l.plans[t.Shape].First
	}
	if t.Undoes != 0 {
		return l.plans[t.Plan].Undoing(t.PlanRef())
	}
	return l.plans[t.Plan].Node(t.PlanRef())
}

// openTasks lists the open attempts of open runs that pass a test.
func (l *oracle) openTasks(keep func(*state.Task) bool) (tasks []*state.Task) {
	for _, r := range l.runs {
		for _, t := range r.tasks {
			if !r.erased && !r.Over() && t.Open() && keep(t) {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}

// quiet reports whether nothing that a run has sent is still on its way.
func (l *oracle) quiet(key state.Key) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(l.outbox)), func(id state.MessageID) bool { return id.From == key })
}

func (l *oracle) atRest() bool {
	return len(l.outbox) == 0 && !slices.ContainsFunc(l.runs, func(r *run) bool { return r.restless() })
}

func (r *run) restless() bool { return r.open() || !r.erased && (r.Draining || r.Undo.Active()) }

// committed enters a stored batch in the oracle, and tries the invariants on each part of it.
func (w *world) committed(n *node, batch *store.Batch, outcome *store.Outcome) {
	if w.over {
		return
	}
	l := w.oracle
	l.clock, l.batchTime = max(l.clock, batch.Now), batch.Now
	for _, admission := range outcome.Admissions {
		l.outbox[admission.ID] = w.now
		w.tally["admission"]++
	}
	for i, change := range batch.Changes {
		if refusal := outcome.Refusals[i]; refusal != nil {
			w.logf("%s is refused a change of %s: %v", n.name, l.label(change.Key), refusal)
			w.tally["refused change"]++
			if engine.IsOverQuota(refusal) {
				w.tally["start over quota"]++
			}
		} else {
			w.changed(n, change)
		}
	}
	for _, beat := range batch.Heartbeats {
		if r := l.byKey[beat.Run]; r != nil && r.task(beat.N) != nil && r.task(beat.N).Open() {
			t := *r.task(beat.N)
			t.UpdateTime = batch.Now
			r.put(&t)
		}
	}
	for _, claimed := range outcome.Claims {
		for _, t := range claimed.Tasks {
			w.claimed(n, t, batch.Now)
		}
	}
}

func (w *world) changed(n *node, change *state.Change) {
	l := w.oracle
	for _, source := range change.Plans {
		if l.plans[source.Hash] == nil {
			l.plans[source.Hash] = must(plan.Compile(source.Source))
		}
	}
	r := l.byKey[change.Key]
	if change.After != nil || change.Erase {
		if !onlyAsks(change) {
			l.lastStep = w.now
		}
		w.check(r, func(i invariant) error { return ask2(i.change, w, r, change) })
		r = l.enter(change)
		l.lastChanged = []*run{r}
		fire(w.runChanged)
		w.count(change)
	}
	for _, write := range change.Tasks {
		if write.After != nil {
			l.written[write.After.Address()] = w.now
		}
		w.workers.noteRelease(write)
	}
	w.enterEntries(change)
	for _, sent := range change.Sent {
		l.outbox[sent.ID] = w.now
	}
	for _, id := range change.Consumed {
		delete(l.outbox, id)
	}
	if w.tracing() {
		w.logf("%s stores %s", n.name, l.describeChange(change))
	}
	if r != nil && !r.erased {
		w.check(r, func(i invariant) error { return ask(i.run, w, r) })
	}
}

// onlyAsks is true of a step that asks after a child in another namespace, which a stranded run would do for ever.
func onlyAsks(change *state.Change) bool {
	return len(change.Sent) > 0 && !slices.ContainsFunc(change.Sent, func(sent state.Envelope) bool {
		order := must(sent.Open()).Order
		return order == nil || !order.Ask
	})
}

func (l *oracle) enter(change *state.Change) *run {
	r := l.byKey[change.Key]
	if r == nil {
		r = &run{label: fmt.Sprintf("%srun%d", l.prefix, len(l.runs)+1), work: map[int]*state.Work{}, blobs: map[int64][]byte{}, skills: newSkillLog()}
		l.runs, l.byKey[change.Key], l.byID[change.After.ID] = append(l.runs, r), r, r
	}
	if change.Erase {
		r.erased, r.tasks, r.work, r.blobs = true, nil, map[int]*state.Work{}, map[int64][]byte{}
		return r
	}
	r.Run, r.history = change.After, append(r.history, change.After)
	r.skills.enter(change)
	if change.DropWork {
		clear(r.work)
	}
	if change.Rearm {
		delete(r.work, 0)
		if r.Due != 0 {
			r.work[0] = &state.Work{Due: r.Due}
		}
	}
	for _, write := range change.Tasks {
		r.write(write)
	}
	r.noteUpgrade(change)
	for _, blob := range change.Blobs {
		r.blobs[blob.ID] = blob.Bytes()
	}
	for _, id := range change.DroppedBlobs {
		delete(r.blobs, id)
	}
	return r
}

func (r *run) write(write state.TaskWrite) {
	before, after := write.Before, write.After
	if before != nil && before.HasWork {
		delete(r.work, before.N)
	}
	if after == nil {
		r.tasks = slices.DeleteFunc(r.tasks, func(t *state.Task) bool { return t.N == before.N })
		return
	}
	t := *after
	if stored := r.task(t.N); stored != nil && before != nil && t.UpdateTime == before.UpdateTime {
		t.UpdateTime = stored.UpdateTime // a heartbeat stays
	}
	r.put(&t)
	if write.Work != nil {
		r.work[t.N] = write.Work
	}
}

func (w *world) claimed(n *node, t *state.Task, now int64) {
	l := w.oracle
	r := l.byKey[t.Run]
	w.logf("%s hands %s #%d %s to %s", n.name, r.label, t.N, t.Name(), t.WorkerID)
	w.check(r, func(i invariant) error { return ask2(i.claim, w, r, t) })
	if w.workers.drained[t.WorkerID] {
		w.fail(drainsHold, "%s hands %s to %s, which is drained", n.name, describeTask(t), t.WorkerID)
	}
	if w.over {
		return
	}
	work := *r.work[t.N]
	work.Ready, work.Claimed = false, true
	if work.ClaimMillis != 0 {
		work.Due = now + work.ClaimMillis
	}
	r.work[t.N] = &work
	r.put(t)
	l.handouts[t.DefName], l.lastStep = append(l.handouts[t.DefName], now), w.now
	to := handout{t.ID(), t.WorkerID}
	w.workers.claims[to], w.workers.served[t.WorkerID] = append(w.workers.claims[to], t), true
}
