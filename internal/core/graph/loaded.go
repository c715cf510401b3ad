package graph

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Loaded is a Source over attempts that are all in memory, with their payloads and plans.
type Loaded struct {
	tasks []*state.Task
	plans map[string]*plan.Plan

	byName map[[2]string][]*state.Task
	byRef  map[string][]*state.Task
	byFork map[int][]*state.Task
	// unfinished are those that are pending or have not succeeded.
	unfinished []*state.Task
}

// NewLoaded takes attempts in the order of N.
func NewLoaded(tasks []*state.Task, plans map[string]*plan.Plan) *Loaded {
	return &Loaded{tasks: tasks, plans: plans}
}

// Select implements Source.
func (l *Loaded) Select(s state.Select) []*state.Task {
	candidates := l.tasks
	l.index()
	switch {
	case len(s.Numbers) == 1:
		at, _ := slices.BinarySearchFunc(l.tasks, s.Numbers[0], func(t *state.Task, n int) int { return t.N - n })
		candidates = l.tasks[at:min(at+1, len(l.tasks))]
	case s.Fork != 0:
		candidates = l.byFork[s.Fork]
	case s.Open || s.Pending || s.Statuses != nil && !slices.ContainsFunc(s.Statuses, model.TaskStatus.Successful):
		candidates = l.unfinished
	}
	if s.Refs != nil {
		candidates = nil
		for _, ref := range s.Refs {
			if s.InPass {
				candidates = append(candidates, l.byName[[2]string{ref, s.Pass}]...)
			} else {
				candidates = append(candidates, l.byRef[ref]...)
			}
		}
	}
	return s.Arrange(slices.DeleteFunc(slices.Clone(candidates), func(t *state.Task) bool { return !s.Matches(t) }))
}

func (l *Loaded) index() {
	if l.byRef != nil {
		return
	}
	l.byName, l.byRef, l.byFork = map[[2]string][]*state.Task{}, map[string][]*state.Task{}, map[int][]*state.Task{}
	for _, t := range l.tasks {
		name := [2]string{t.Ref, t.Pass}
		l.byName[name] = append(l.byName[name], t)
		l.byRef[t.Ref] = append(l.byRef[t.Ref], t)
		if t.Pending || !t.Status.Successful() {
			l.unfinished = append(l.unfinished, t)
		}
		if t.Fork != 0 {
			l.byFork[t.Fork] = append(l.byFork[t.Fork], t)
		}
	}
}

// Open implements Source.
func (*Loaded) Open(payload state.Payload) *jsonv.Doc { return jsonv.NewDoc(payload.Data) }

// Plan implements Source.
func (l *Loaded) Plan(hash string) *plan.Plan { return l.plans[hash] }
