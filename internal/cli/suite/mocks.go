package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const workerID = "attacca-test"

func (m *Mock) status() model.TaskStatus {
	if m.Status == "" && m.Reason != "" {
		return model.TaskFailed
	}
	return cmp.Or(model.TaskStatus(m.Status), model.TaskCompleted)
}

func (m *Mock) isReply() bool { return m.Text != nil || m.ToolCalls != nil || m.Tokens != nil }

// script is the mocks under one key. They are given out in order, and the last again and again.
type script struct {
	// path is its place in the file.
	path  string
	mocks []Mock
	given int
}

// scripts has a test's mocks, and then its file's.
type scripts [2]map[string]*script

func scriptsOf(path string, mocks Mocks) map[string]*script {
	all := map[string]*script{}
	for key, list := range mocks {
		all[key] = &script{path: path + "." + key, mocks: list}
	}
	return all
}

// find is safe for concurrent use.
func (s scripts) find(t *state.Task) *script {
	for _, all := range s {
		for _, name := range namesOf(t) {
			if found := all[name]; found != nil {
				return found
			}
		}
	}
	return nil
}

// turnID names what one mock answers: an attempt, or one of its requests.
type turnID struct {
	state.TaskAddress
	resets, round int
	called        bool
}

func turnOf(t *state.Task) turnID { return turnID{t.Address(), t.Resets, t.Rounds, t.Called} }

// awaitsUpdate is true of an asyncComplete task that has made its request.
func awaitsUpdate(t *state.Task) bool { return t.Called && !t.Delayed }

// turn is a mock that has been given out.
type turn struct {
	*Mock
	path string
	// number counts the test's turns from 1.
	number int
	// due is when its result comes, or never once it has.
	due int64
}

// round is what one look at the open tasks has found.
type round struct {
	open     []*state.Task
	acted    bool
	unmocked []*state.Task
	// next is when a mock needs the player again.
	next int64
}

// answer gives each open task what its mock has for it by now.
func (p *player) answer(ctx context.Context) (r round, err error) {
	r.next = never
	if r.open, err = p.openTasks(ctx); err != nil {
		return r, err
	}
	for _, t := range r.open {
		if err := p.answerTask(ctx, t, &r); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (p *player) answerTask(ctx context.Context, t *state.Task, r *round) error {
	row, call := kind.Of(t.Type), p.calls.of(t)
	isWorkers := row.Class == kind.Worker && t.Type != model.TypeFork && t.Type != model.TypeSkill
	notYet := t.Deferred || t.Delayed && t.Status == model.TaskScheduled || row.Class == kind.Outgoing && call == nil && !awaitsUpdate(t)
	if notYet || !takesMocks(row) || row.Class == kind.Worker && !isWorkers {
		return nil
	}
	u := p.turns[turnOf(t)]
	if u == nil {
		found := p.scripts.find(t)
		if found == nil || awaitsUpdate(t) && found.given >= len(found.mocks) { // a step may end it instead
			if isWorkers || call != nil {
				r.unmocked = append(r.unmocked, t)
			}
			return nil
		}
		var err error
		if u, err = p.giveOut(t, found); err != nil {
			return err
		}
		if isWorkers && u.status() != model.TaskScheduled {
			r.acted = true
			if err := p.command(ctx, t, decider.MockClaim{N: t.N, WorkerID: workerID}); err != nil {
				return err
			}
		}
	}
	if u.due > p.clock.Now() {
		r.next = min(r.next, u.due)
		return nil
	}
	u.due, r.acted = never, true
	return p.give(ctx, t, u, call)
}

func (p *player) giveOut(t *state.Task, from *script) (*turn, error) {
	index := min(from.given, len(from.mocks)-1)
	u := &turn{Mock: &from.mocks[index], path: from.path, number: len(p.turns) + 1, due: never}
	if len(from.mocks) > 1 {
		u.path += fmt.Sprintf("[%d]", index)
	}
	if u.status().Terminal() {
		u.due = p.clock.Now() + u.Takes.millis()
	}
	from.given++
	p.turns[turnOf(t)] = u
	if why := misfit(t, u.Mock); why != "" {
		return nil, p.problem(u.path, "%s (%s) %s", t.Name(), t.Type, why)
	}
	return u, nil
}

func (p *player) give(ctx context.Context, t *state.Task, u *turn, call *pendingCall) (err error) {
	switch row := kind.Of(t.Type); {
	case call != nil:
		call.turn = u
		wake.Up(call.answered)
		return p.clock.rest(ctx)
	case row.Class == kind.Worker || row.Type == model.TypeHuman:
		result := &model.TaskResult{WorkflowInstanceID: t.RunID, TaskID: t.ID(), Status: u.status(), OutputData: u.Output, ReasonForIncompletion: u.Reason, WorkerID: workerID}
		err = p.clock.do(ctx, func() error { return p.Engine.Tasks.Update(ctx, result) })
	default:
		err = p.command(ctx, t, decider.Mock{N: t.N, Mock: model.TaskMock{Status: u.status(), Output: u.Output}, Reason: u.Reason})
	}
	if err != nil && ctx.Err() == nil {
		return p.problem(u.path, "%s refuses it: %v", t.Name(), err)
	}
	return err
}

func (p *player) command(ctx context.Context, t *state.Task, command decider.Command) error {
	return p.clock.do(ctx, func() error { return p.Engine.ApplyWithEntries(ctx, "", t.Run, command, nil) })
}

func (p *player) noMock(t *state.Task) error {
	return cmp.Or(p.misspeltMock(t), p.problem(p.path+".mocks", "the task %s (%s) of %s has no mock", t.Name(), t.Type, t.Workflow))
}

// misspeltMock finds a mock that seems to be meant for one of some tasks, or returns nil.
func (p *player) misspeltMock(tasks ...*state.Task) *Problem {
	for _, all := range p.scripts {
		for _, key := range slices.Sorted(maps.Keys(all)) {
			if all[key].given > 0 || p.outline.kindsOf(key) != nil {
				continue
			}
			for _, t := range tasks {
				if hint := suggest(key, namesOf(t)); hint != "" {
					return p.problem(all[key].path, "no task has this name%s, and so %s has no mock", hint, t.Name())
				}
			}
		}
	}
	return nil
}

// unusedMocks returns a problem for each mock that nothing has taken: what its author meant to try has not been tried.
func (p *player) unusedMocks(all map[string]*script, where string) (problems []*Problem) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch s := all[key]; {
		case s.given == 0:
			problems = append(problems, p.problem(s.path, "%s has used it: the task is not reached, or takes a mock with a more exact name", where))
		case s.given < len(s.mocks):
			problems = append(problems, p.problem(fmt.Sprintf("%s[%d]", s.path, s.given), "%s has used it: the attempts have taken only %d of the %d in the list", where, s.given, len(s.mocks)))
		}
	}
	return problems
}

// idleMocks returns a problem for each mock that has not been used, and never could be.
func (p *player) idleMocks(all map[string]*script) (problems []*Problem) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch kinds := p.outline.kindsOf(key); {
		case all[key].given > 0:
		case kinds == nil:
			problems = append(problems, p.problem(all[key].path, "%s", p.outline.noSuchTask(key)))
		case !slices.ContainsFunc(kinds, takesMocks):
			problems = append(problems, p.problem(all[key].path, "the server runs %s tasks itself, so they take no mock", kinds[0].Type))
		}
	}
	return problems
}
