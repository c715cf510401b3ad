package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// position is where in a run the flow stands: the loop passes, the dynamic fork, the boundary's unit and the skill around it.
type position struct {
	scope                         state.Scope
	fork, boundary, member, skill int
}

func positionOf(t *state.Task) position {
	return position{scope: t.Scope, fork: t.Fork, boundary: t.Boundary, member: t.Member, skill: t.InSkill}
}

// inside is the position of the attempts that an operator starts in another scope or as a dynamic fork.
func (p position) inside(scope state.Scope, fork int) position {
	p.scope, p.fork = scope, fork
	return p
}

// unitPosition is the position of the attempts in one unit, from 1, of a failure boundary.
func unitPosition(boundary *state.Task, unit int) position {
	at := position{scope: graph.ScopeOf(boundary, unit), boundary: boundary.N, skill: boundary.InSkill}
	if boundary.Type != model.TypeForEach {
		at.member = unit
	}
	if boundary.IsSkill() {
		at.skill = boundary.N
	}
	return at
}

func (d *Decision) begin() {
	d.start(d.plan().First, position{})
	d.run.Begun = true
}

// start stages the first attempt that the flow makes on its way to a task and beyond. It returns nil if there is none.
func (d *Decision) start(node *plan.Node, at position) *state.Task {
	return d.flow(node, false, at, nil)
}

// flow goes on from the anchor before or after a task, as far as a skill or a task that is not skipped, and stages that.
// last is the skill that has just ended at that anchor, or nil.
func (d *Decision) flow(node *plan.Node, after bool, at position, last *state.Task) *state.Task {
	for ; node != nil; last = nil {
		due := !after && (at.fork != 0 || !slices.Contains(d.run.Skipped, node.Ref)) && !d.upgrades.stepsOver(node, at)
		// In a reopened run the flow may pass a second time where it has already been.
		if due && d.run.Generation > 0 && d.hasReached(node, at) {
			return nil
		}
		if t, stops := d.skills.startAt(node, after, at, last); stops {
			return t
		}
		switch {
		case due:
			return d.startTask(node, at)
		case !after:
			after = true
		case node.EndsCase():
			node = node.Parent
		default:
			node, after = node.Sibling, false
		}
	}
	return nil
}

// hasReached reports whether a task has an attempt at a position. A dynamic fork's child may have the ref without being that task.
func (d *Decision) hasReached(node *plan.Node, at position) bool {
	t := graph.NewestIn(d, node.Ref, at.scope)
	return t != nil && (t.Fork == 0 || at.fork != 0)
}

// goPast stages what follows an attempt that has ended.
func (d *Decision) goPast(t *state.Task) {
	switch {
	case t.Branched || t.Forked():
	case t.IsSkill():
		d.skills.goPast(t)
	default:
		d.flow(d.flowNode(t), true, positionOf(t), nil)
	}
}

func (d *Decision) startTask(node *plan.Node, at position) *state.Task {
	t := d.stage(node.Ref, at)
	t.Plan = node.Plan.Hash
	d.prepare(t, node)
	return t
}

// prepare gives a task's first attempt its input, and opens it.
func (d *Decision) prepare(t *state.Task, node *plan.Node) {
	node = d.takeInput(t, node)
	d.open(t, node, node.Task.StartDelay)
}

// takeInput evaluates an attempt's input, and returns the task that it behaves as.
func (d *Decision) takeInput(t *state.Task, node *plan.Node) *plan.Node {
	d.undoing.starting(node)
	input := d.expressions.inputOf(t, node)
	if node.Kind == model.TypeDynamic {
		node = d.resolveDynamic(t, node, input)
		input = d.expressions.inputOf(t, node)
	}
	t.Input = d.payloads.newInput(t, input)
	return node
}

// stage numbers a new attempt.
func (d *Decision) stage(ref string, at position) *state.Task {
	t := d.newAttempt(ref, at)
	d.run.LastSeq++
	t.Seq = d.run.LastSeq
	d.skills.inheritKey(t)
	d.attempts.staged = append(d.attempts.staged, t)
	return t
}

func (d *Decision) newAttempt(ref string, at position) *state.Task {
	d.run.LastTask++
	return &state.Task{
		Run: d.run.Key, N: d.run.LastTask, Ref: ref, Pass: at.scope.Key(), Fork: at.fork, Workflow: d.run.Name,
		TaskDetail: state.TaskDetail{
			RunID: d.run.ID, CorrelationID: d.run.CorrelationID, Priority: d.run.Priority, Masked: d.run.Masked, Scope: at.scope,
			Boundary: at.boundary, Member: at.member, InSkill: at.skill, Trace: d.run.Span(), Partition: d.run.Partition, Fair: d.run.Fair,
		},
	}
}

// open starts an attempt whose input is set, after a delay in seconds if its kind honours one.
func (d *Decision) open(t *state.Task, node *plan.Node, delay int64) {
	t.Type, t.DefName = node.AttemptType(), node.DefName()
	t.Status, t.ScheduledTime, t.UpdateTime = model.TaskScheduled, d.Now, d.Now
	if t.Withheld != "" { // the input may be that of an earlier try, and the variable granted since
		if t.Input = d.payloads.newInput(t, d.expressions.inputOf(t, node)); t.Withheld != "" {
			d.fail(t, model.TaskFailedWithTerminalError, t.Withheld)
			return
		}
	}
	if delay > 0 && honoursStartDelay(node) {
		t.CallbackAfter = delay
		d.delay(t, millis(delay))
		if node.Kind == model.TypeSimple {
			t.StartDelay = delay
		}
	}
	if node.Def.EnforceSchema {
		if violations := d.expressions.violations(node.Def.InputSchema, d.Open(t.Input)); violations != "" {
			d.fail(t, model.TaskFailedWithTerminalError, "The task's input breaks its schema: "+violations)
			return
		}
	}
	operatorOf(node).open(d, t, node)
	if d.early.indexFor(t) >= 0 && !t.Pending {
		d.agenda.add(t)
	}
}

func honoursStartDelay(node *plan.Node) bool {
	return isQueued(node) || node.Is(kind.StartsRun)
}

func (d *Decision) delay(t *state.Task, millis int64) {
	t.ReadyAt, t.Delayed = d.Now+millis, millis > 0
}

// running makes an attempt IN_PROGRESS.
func (d *Decision) running(t *state.Task) {
	t.Status, t.UpdateTime, t.StartTime = model.TaskInProgress, d.Now, cmp.Or(t.StartTime, d.Now)
}

// finish ends an attempt. The flow acts on that when the agenda comes to it.
func (d *Decision) finish(t *state.Task, status model.TaskStatus) {
	t.Status, t.EndTime, t.UpdateTime, t.Delayed = status, d.Now, d.Now, false
	if node := d.node(t); status == model.TaskCompleted && node.Def.EnforceSchema {
		if violations := d.expressions.violations(node.Def.OutputSchema, graph.NewAssembler(d).Output(t)); violations != "" {
			t.Status, t.Reason = model.TaskFailedWithTerminalError, clipReason("The task's output breaks its schema: "+violations)
			t.InDoubt = true
		}
	}
	if !t.Status.Successful() {
		d.noteFailure()
		d.skills.failed(t)
	}
	d.agenda.add(t)
}

// succeed and fail end an attempt that the server itself has worked on.
func (d *Decision) succeed(t *state.Task, output any) {
	d.running(t)
	if output != nil {
		t.Output = d.payloads.encode(output, "the output of task "+t.Name())
	}
	d.finish(t, model.TaskCompleted)
}

func (d *Decision) fail(t *state.Task, status model.TaskStatus, reason string) {
	d.running(t)
	t.Reason = clipReason(reason)
	d.finish(t, status)
}
