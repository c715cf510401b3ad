package decider

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/model"
)

const epoch = 1_700_000_000_000

// memory is a World that holds one run, and applies its Changes as a store would.
type memory struct {
	t       testing.TB
	scripts *script.Pool
	now     int64
	steps   int

	defs  map[string]*model.TaskDef
	plans map[string]*plan.Plan
	run   *state.Run
	tasks map[int]*state.Task
	work  map[int]*state.Work
	blobs map[int64][]byte
	items map[itemKey]state.RunItem
	tags  map[string]state.Tag
	// read counts the attempts and items that decisions were given.
	read int
	// itemsRead counts the items among them, and the reads that found none.
	itemsRead int
	// selects counts the times that attempts were asked for.
	selects int
	// widest is the most attempts that were given at once.
	widest int
}

func newMemory(t testing.TB) *memory {
	scripts := script.NewPool(script.Options{Timeout: time.Minute})
	t.Cleanup(scripts.Close)
	return &memory{
		t: t, scripts: scripts, now: epoch, defs: map[string]*model.TaskDef{}, plans: map[string]*plan.Plan{},
		tasks: map[int]*state.Task{}, work: map[int]*state.Work{}, blobs: map[int64][]byte{},
		items: map[itemKey]state.RunItem{}, tags: map[string]state.Tag{},
	}
}

func (m *memory) Tasks(s state.Select) ([]*state.Task, error) {
	found := s.Arrange(slices.DeleteFunc(slices.Collect(maps.Values(m.tasks)), func(t *state.Task) bool { return !s.Matches(t) }))
	m.read += len(found)
	m.selects++
	m.widest = max(m.widest, len(found))
	return found, nil
}

func (m *memory) Items(s state.RunItemSelect) ([]state.RunItem, error) {
	found := s.Arrange(slices.DeleteFunc(slices.Collect(maps.Values(m.items)), func(item state.RunItem) bool { return !s.Matches(&item) }))
	m.read += len(found)
	m.itemsRead += max(len(found), 1)
	return found, nil
}

func (m *memory) Blob(id int64) (*jsonv.Doc, error) {
	if m.blobs[id] == nil {
		m.t.Fatalf("blob %d is read but not stored", id)
	}
	return jsonv.NewDoc(m.blobs[id]), nil
}

func (m *memory) Plan(hash string) (*plan.Plan, error)        { return m.plans[hash], nil }
func (m *memory) TaskDef(name string) (*model.TaskDef, error) { return m.defs[name], nil }
func (*memory) Kinds() kind.Version                           { return kind.Latest() }
func (*memory) LatestVersion(string) (*int, error)            { return new(1), nil }
func (*memory) Env(string) (string, bool, error)              { return "", false, nil }
func (*memory) Secret(string) (string, bool, error)           { return "hunter2", true, nil }
func (*memory) ServerVariable(string) (string, bool, error)   { return "", false, nil }
func (*memory) CheckSecret(string) error                      { return nil }
func (*memory) PausedUntil(string) (int64, error)             { return 0, nil }
func (*memory) Polled(string, string, int64) (bool, error)    { return false, nil }
func (*memory) OutOfTime() bool                               { return false }

func (m *memory) Eval(request eval.Request) (jsonv.Raw, error) {
	return m.scripts.Eval(m.t.Context(), request)
}

func (m *memory) TryEval(request eval.Request) (jsonv.Raw, error) { return m.Eval(request) }

func (m *memory) Shape(task *model.WorkflowTask, kinds kind.Version) (*plan.Plan, error) {
	return m.compile(plan.FreezeShape(task, kinds, m))
}

func (m *memory) StorePlan(p *plan.Plan) (*plan.Plan, error) { return m.compile(p.Source, nil) }

func (m *memory) compile(source []byte, err error) (*plan.Plan, error) {
	if err != nil {
		return nil, err
	}
	if m.plans[plan.Hash(source)] == nil {
		m.plans[plan.Hash(source)], err = plan.Compile(source)
	}
	return m.plans[plan.Hash(source)], err
}

func (m *memory) decide(command Command) (*state.Change, error) {
	decision := New(m.run, m, Conditions{Now: m.now, Zone: time.UTC, Steps: m.steps})
	if err := decision.Apply(command); err != nil {
		return nil, err
	}
	return decision.Finish()
}

// apply decides twice, which must give the same Change, and stores that.
func (m *memory) apply(command Command) (*state.Change, error) {
	first, _ := m.decide(command)
	change, err := m.decide(command)
	if !reflect.DeepEqual(first, change) {
		m.t.Fatalf("deciding %T twice gave two changes", command)
	}
	if err != nil || change.After == nil {
		return change, err
	}
	m.run = change.After
	if change.DropWork {
		clear(m.work)
	}
	for _, blob := range change.Blobs {
		m.blobs[blob.ID] = blob.Bytes()
	}
	for _, id := range change.DroppedBlobs {
		delete(m.blobs, id)
	}
	for _, write := range change.Items {
		if m.items[itemKey{write.Kind, write.ID}] = write.RunItem; write.Delete {
			delete(m.items, itemKey{write.Kind, write.ID})
		}
	}
	for _, write := range change.Tags {
		if m.tags[write.Name] = write.Tag; write.Delete {
			delete(m.tags, write.Name)
		}
	}
	for _, write := range change.Tasks {
		if write.Before != nil {
			delete(m.tasks, write.Before.N)
			delete(m.work, write.Before.N)
		}
		if write.After != nil {
			m.tasks[write.After.N] = write.After
		}
		if write.Work != nil {
			m.work[write.After.N] = write.Work
		}
	}
	return change, nil
}

// named returns the newest attempt with a name.
func (m *memory) named(name string) *state.Task {
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(m.tasks))) {
		if m.tasks[n].Name() == name {
			return m.tasks[n]
		}
	}
	m.t.Fatalf("no attempt is named %s", name)
	return nil
}

// claim does what a store does for a poll.
func (m *memory) claim(name string) {
	t, work := *m.named(name), *m.work[m.named(name).N]
	if !work.Ready {
		m.t.Fatalf("%s is not ready", name)
	}
	t.Status, t.UpdateTime, t.CallbackAfter = model.TaskInProgress, m.now, 0
	t.StartTime = earliest(t.StartTime, m.now)
	t.PollCount++
	t.Version++
	if work.Ready, work.Claimed = false, true; work.ClaimMillis != 0 {
		work.Due = earliest(work.Due, m.now+work.ClaimMillis)
	}
	m.tasks[t.N], m.work[t.N] = &t, &work
}

// nextDue returns the earliest deadline, which is 0 if there is none.
func (m *memory) nextDue() (n int, due int64) {
	due = m.run.Due
	for _, other := range slices.Sorted(maps.Keys(m.work)) {
		if at := m.work[other].Due; at != 0 && (due == 0 || at < due) {
			n, due = other, at
		}
	}
	return n, due
}
