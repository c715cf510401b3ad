package decider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// rebuilder finds each of Conductor's records its place in the flow, and so works out which of them the flow has moved past.
// It aborts at a record that the flow could not have made, since a guess would lose or repeat a step.
type rebuilder struct {
	d  *Decision
	im *Import
	// reached has the places that the flow may have come to, and owed those that it must have.
	reached map[taskInPass]bool
	owed    []taskInPass
	newest  map[taskInPass]*state.Task
	// loops and forks have the newest loop with a ref, and the newest dynamic fork with a child of that ref.
	loops, forks map[string]*state.Task
	// executed has the attempts that Conductor says it has moved past.
	executed map[int]bool
}

// taskInPass is what all attempts of one task share.
type taskInPass struct {
	ref, suffix string
	fork        int
}

func taskInPassOf(t *state.Task) taskInPass { return taskInPass{t.Ref, t.Scope.Suffix(), t.Fork} }

func newRebuilder(d *Decision, im *Import) *rebuilder {
	return &rebuilder{
		d: d, im: im, reached: map[taskInPass]bool{}, newest: map[taskInPass]*state.Task{},
		loops: map[string]*state.Task{}, forks: map[string]*state.Task{}, executed: map[int]bool{},
	}
}

func (r *rebuilder) rebuild() {
	d := r.d
	records := slices.SortedStableFunc(slices.Values(r.im.Record.Tasks), func(a, b *model.Task) int { return cmp.Compare(a.Seq, b.Seq) })
	for len(records) > 0 && records[0].Seq == 0 && records[0].Status == model.TaskSkipped {
		r.addSkipped(records[0])
		records = records[1:]
	}
	if d.run.Begun = len(records) > 0; d.run.Begun {
		r.owe(r.im.Plan.First, nil)
	}
	for _, record := range records {
		r.add(record)
	}
	for _, at := range r.owed {
		if r.newest[at] == nil && !d.ended() {
			abort("task %s%s should have been scheduled, but has no record", at.ref, at.suffix)
		}
	}
	attempts := d.reopening.all()
	for _, t := range attempts {
		r.reopenIfHasty(t)
		t.Settled = t.Settled || r.movedPast(t)
		r.dropAssembled(t)
	}
	d.reopening.recount()
	if d.ended() {
		d.listFailures()
		for _, t := range attempts {
			t.Pending = false
		}
	}
}

func (r *rebuilder) addSkipped(record *model.Task) {
	ref := record.ReferenceTaskName
	if r.im.Plan.Node(ref) == nil || slices.Contains(r.d.run.Skipped, ref) {
		abort("the skipped task %.100s is not in its definition, or is skipped twice", ref)
	}
	t := r.attemptOf(record, ref, position{})
	t.Plan, t.Settled = r.d.run.Plan, true
	r.d.attempts.add(nil, t)
	r.d.run.Skipped = append(r.d.run.Skipped, ref)
}

func (r *rebuilder) add(record *model.Task) {
	ref := record.ReferenceTaskName
	if record.WorkflowTask != nil {
		ref = record.WorkflowTask.TaskReferenceName
	}
	at, kept := r.locate(record, ref)
	t := r.attemptOf(record, ref, at)
	if kept {
		r.follow(t, record)
	} else if t.Open() {
		abort("task %s is open in a pass that its loop has given up", t.Ref)
	}
	if record.SubWorkflowID != "" && record.TaskType == model.TypeSubWorkflow {
		r.im.adoptChild(r.d, t, record.SubWorkflowID)
	}
}

// locate returns where a record stands. It is not kept if keepLastN has given up its pass: Conductor leaves a dynamic fork's children behind.
func (r *rebuilder) locate(record *model.Task, ref string) (at position, kept bool) {
	node := r.im.Plan.Node(ref)
	if fork := r.forks[ref]; fork != nil && (node == nil || !r.isDue(node, record)) {
		return positionOf(fork).inside(fork.Scope, fork.N), true
	}
	if node != nil {
		if scope, found := r.scopeOf(node, record); found {
			return position{scope: scope}, !slices.ContainsFunc(scope, r.d.isDropped)
		}
	}
	for _, loop := range r.loops {
		if loop.Loop.Dropped > 0 && passIn(record) > 0 {
			return position{}, false
		}
	}
	abort("task %.100s has no place in its definition", record.ReferenceTaskName)
	return position{}, false
}

// isDue reports whether a record may be of a task of the definition, where a dynamic fork's child has the same ref.
func (r *rebuilder) isDue(node *plan.Node, record *model.Task) bool {
	scope, found := r.scopeOf(node, record)
	return found && r.reached[taskInPass{ref: node.Ref, suffix: scope.Suffix()}]
}

func (r *rebuilder) scopeOf(node *plan.Node, record *model.Task) (scope state.Scope, found bool) {
	if len(node.Loops) == 0 {
		return nil, true
	}
	loop, pass := r.loops[node.Loops[len(node.Loops)-1].Ref], passIn(record)
	if loop == nil || pass <= 0 {
		return nil, false
	}
	return loop.Scope.Within(loop.N, pass), true
}

// passIn reads the last suffix of a record's name, since the iteration of a loop's own record is its own.
func passIn(record *model.Task) int {
	name := record.ReferenceTaskName
	pass, _ := strconv.Atoi(name[strings.LastIndex(name, "_")+1:])
	return pass
}

// follow takes an attempt into the run, and notes where the flow may have gone from it.
func (r *rebuilder) follow(t *state.Task, record *model.Task) {
	at := taskInPassOf(t)
	if previous := r.newest[at]; previous != nil {
		r.linkRetry(previous, t)
	} else if !r.reached[at] {
		abort("task %s has a record, but nothing that ran leads to it", t.Name())
	}
	r.newest[at], r.executed[t.N] = t, record.Executed
	node := r.giveNode(t, record)
	r.d.attempts.add(nil, t)
	r.copyLogs(t)
	switch {
	case node.Is(kind.Loop):
		r.enterLoop(t, node, record)
	case !t.Status.Successful():
	case node.Is(kind.Fork):
		r.enterFork(t, node)
	case node.Is(kind.Switch):
		r.enterSwitch(t, node)
	case node.Kind == model.TypeTerminate && !r.d.ended():
		abort("it is ending by its task %s", t.Name())
	case node.Kind == model.TypeTerminate:
		t.Branched = true
	}
	if t.Open() {
		r.resume(t, node, record)
	} else if next := r.successor(t); next != nil && letsPass(t, node) {
		r.reached[*next] = true
	}
}

func letsPass(t *state.Task, node *plan.Node) bool {
	return t.Status.Successful() || node.Task.Optional || node.Task.Permissive
}

func (r *rebuilder) linkRetry(previous, t *state.Task) {
	if previous.Open() || previous.Status.Successful() {
		abort("task %s has a second record, although the first is %s", t.Name(), previous.Status)
	}
	previous.Retried, previous.Settled = true, true
	t.Previous, t.Aliases.Previous = previous.N, previous.ID()
	t.FirstAttempt, t.FirstStart = cmp.Or(previous.FirstAttempt, previous.N), cmp.Or(previous.FirstStart, previous.StartTime)
	t.FirstScheduled = cmp.Or(previous.FirstScheduled, previous.ScheduledTime)
}

// due is flow without its effects: it returns the first task from an anchor on that is not skipped.
func (r *rebuilder) due(node *plan.Node, after bool, scope state.Scope) *taskInPass {
	for node != nil {
		switch {
		case !after && !slices.Contains(r.d.run.Skipped, node.Ref):
			return &taskInPass{ref: node.Ref, suffix: scope.Suffix()}
		case node.EndsCase():
			node, after = node.Parent, true
		default:
			node, after = node.Sibling, false
		}
	}
	return nil
}

// successor returns where going past an attempt would start a task, or nil.
func (r *rebuilder) successor(t *state.Task) *taskInPass {
	if t.Branched || t.Forked() {
		return nil
	}
	return r.due(r.d.flowNode(t), true, t.Scope)
}

// owe notes that an operator has started a list of tasks.
func (r *rebuilder) owe(first *plan.Node, scope state.Scope) {
	if at := r.due(first, false, scope); at != nil {
		r.reached[*at], r.owed = true, append(r.owed, *at)
	}
}

func (r *rebuilder) enterLoop(t *state.Task, node *plan.Node, record *model.Task) {
	t.Loop.Pass, r.loops[t.Ref] = record.Iteration, t
	if keep, ok := jsonv.AsInt(jsonv.Get(r.d.Open(t.Input), "keepLastN")); ok && keep > 0 {
		t.Loop.Dropped = int(max(int64(t.Loop.Pass)-keep, 0))
	}
	if passes := t.Loop.Pass - t.Loop.Dropped; passes < 0 || passes > len(r.im.Record.Tasks) {
		abort("the loop %s is in pass %d, and has no records of so many", t.Name(), t.Loop.Pass)
	}
	for pass := t.Loop.Dropped + 1; pass <= t.Loop.Pass; pass++ {
		r.owe(node.Branches[0], t.Scope.Within(t.N, pass))
	}
}

func (r *rebuilder) enterFork(t *state.Task, node *plan.Node) {
	t.Branched = true
	for _, first := range node.Branches {
		r.owe(first, t.Scope)
	}
	r.owe(node.Sibling, t.Scope)
	if node.Kind != model.TypeForkJoinDynamic {
		return
	}
	refs, _ := jsonv.AsList(jsonv.Get(r.d.Open(t.Input), "forkedTasks"))
	for _, listed := range refs {
		ref, _ := jsonv.AsString(listed)
		at := taskInPass{ref, t.Scope.Suffix(), t.N}
		if r.reached[at] {
			abort("the fork %s lists its child %.100s twice", t.Name(), ref)
		}
		r.forks[ref], r.reached[at], r.owed = t, true, append(r.owed, at)
	}
	t.Fan.Width, t.Fan.Spawned, r.d.run.Forked = len(refs), len(refs), true
}

func (r *rebuilder) enterSwitch(t *state.Task, node *plan.Node) {
	input := r.d.Open(t.Input)
	if t.Branched = text(input, "hasChildren") == "true"; !t.Branched {
		return
	}
	first, _ := caseOf(node, text(input, "case"))
	if first = cmp.Or(first, defaultCase(node)); first == nil {
		abort("the switch %s has taken a case that its definition lacks", t.Name())
	}
	r.owe(first, t.Scope)
}

// reopenIfHasty takes back the end of a join that has met a failure which may yet be retried.
// Conductor's joins go on while their run is paused, and its retries do not.
func (r *rebuilder) reopenIfHasty(t *state.Task) {
	node, next := r.d.node(t), r.successor(t)
	if !node.Is(kind.Join) || t.Open() || t.Settled || r.executed[t.N] || r.d.ended() || next != nil && r.newest[*next] != nil {
		return
	}
	undecided := func(joined *state.Task) bool { return !joined.Settled && !joined.Status.Successful() }
	if slices.ContainsFunc(graph.Joined(r.d, t, node), undecided) {
		t.Status, t.EndTime, t.Reason, t.Output = model.TaskInProgress, 0, "", state.Payload{}
	}
}

// movedPast goes by what follows an attempt. Conductor's own mark may be missing though the successor exists, or the reverse.
func (r *rebuilder) movedPast(t *state.Task) bool {
	next, node := r.successor(t), r.d.node(t)
	followed := next != nil && r.newest[*next] != nil
	overtaken := slices.ContainsFunc(t.Scope, func(pass state.Pass) bool { return pass.Number < r.d.attempts.get(pass.Loop).Loop.Pass })
	switch {
	case t.Open() || !letsPass(t, node) || next != nil && !followed:
		if followed || overtaken {
			abort("the flow has gone on from task %s, although that is %s and had more to do", t.Name(), t.Status)
		}
		return false
	case t.Status.Successful():
		return true
	case !followed && !overtaken && !r.executed[t.N]: // it may yet be retried
		return false
	case node.Task.Optional:
		t.Status = model.TaskCompletedWithErrors
	}
	return true
}
