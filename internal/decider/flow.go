package decider

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

// position is where in a run the flow stands: the loop passes, the dynamic fork, the keeper's unit and the skill around it.
type position struct {
	scope                       state.Scope
	fork, keeper, member, skill int
}

func positionOf(t *state.Task) position {
	return position{scope: t.Scope, fork: t.Fork, keeper: t.Keeper, member: t.Member, skill: t.InSkill}
}

// inside is the position of the records that an operator starts in another scope or as a dynamic fork.
func (p position) inside(scope state.Scope, fork int) position {
	p.scope, p.fork = scope, fork
	return p
}

func (d *Decision) begin() {
	d.start(d.plan().First, position{})
	d.run.Begun = true
}

// start stages the first record that the flow makes on its way to a task and beyond. It returns nil if there is none.
func (d *Decision) start(node *plan.Node, at position) *state.Task {
	return d.flow(node, false, at, nil)
}

// flow goes on from the place before or after a task, as far as a skill or a task that is not skipped, and stages that.
// last is the skill that has just ended at that place, or nil.
func (d *Decision) flow(node *plan.Node, after bool, at position, last *state.Task) *state.Task {
	for ; node != nil; last = nil {
		due := !after && (at.fork != 0 || !slices.Contains(d.run.Skipped, node.Ref))
		// In a reopened run the flow may pass a second time where it has already been.
		if due && d.run.Generation > 0 && render.NewestIn(d, node.Ref, at.scope) != nil {
			return nil
		}
		if t, held := d.serveSkills(node, after, at, last); held {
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

func (d *Decision) startTask(node *plan.Node, at position) *state.Task {
	t := d.stage(node.Ref, at)
	t.Plan = node.Plan.Hash
	input := operatorOf(node).input(d, t, node)
	if node.Kind == model.TypeDynamic {
		node = d.resolveDynamic(t, node, input)
		input = operatorOf(node).input(d, t, node)
	}
	t.Input = d.payload(input, "the input of task "+t.Name())
	d.open(t, node, node.Task.StartDelay)
	return t
}

// stage numbers a new record.
func (d *Decision) stage(ref string, at position) *state.Task {
	t := d.newRecord(ref, at)
	d.run.LastSeq++
	t.Seq = d.run.LastSeq
	d.inheritKey(t)
	d.staged = append(d.staged, t)
	return t
}

func (d *Decision) newRecord(ref string, at position) *state.Task {
	d.run.LastTask++
	return &state.Task{
		Run: d.run.Key, N: d.run.LastTask, Ref: ref, Pass: at.scope.Key(), Fork: at.fork, Workflow: d.run.Name,
		TaskDetail: state.TaskDetail{
			RunID: d.run.ID, CorrelationID: d.run.CorrelationID, Priority: d.run.Priority, Masked: d.run.Masked, Scope: at.scope,
			Keeper: at.keeper, Member: at.member, InSkill: at.skill, Trace: d.run.Span(),
		},
	}
}

// open starts a record whose input is set, after a delay in seconds if its kind honours one.
func (d *Decision) open(t *state.Task, node *plan.Node, delay int64) {
	t.Type, t.DefName = node.RecordType(), node.DefName()
	t.Status, t.ScheduledTime, t.UpdateTime = model.TaskScheduled, d.Now, d.Now
	if delay > 0 && honoursStartDelay(node) {
		t.CallbackAfter = delay
		d.delay(t, millis(delay))
		if node.Kind == model.TypeSimple {
			t.StartDelay = delay
		}
	}
	if node.Def.EnforceSchema {
		if violations := d.violations(node.Def.InputSchema, d.Open(t.Input)); violations != "" {
			d.fail(t, model.TaskFailedWithTerminalError, "The task's input breaks its schema: "+violations)
			return
		}
	}
	operatorOf(node).open(d, t, node)
	if d.heldFor(t) >= 0 && !t.Owed {
		d.owe(t)
	}
}

func honoursStartDelay(node *plan.Node) bool {
	return isQueued(node) || node.Kind == model.TypeSubWorkflow || node.Kind == model.TypeStartWorkflow
}

func (d *Decision) delay(t *state.Task, millis int64) {
	t.ReadyAt, t.Delayed = d.Now+millis, millis > 0
}

// running makes a record IN_PROGRESS.
func (d *Decision) running(t *state.Task) {
	t.Status, t.UpdateTime = model.TaskInProgress, d.Now
	if t.StartTime == 0 {
		t.StartTime = d.Now
	}
}

// finish ends a record. The flow acts on that when its turn comes.
func (d *Decision) finish(t *state.Task, status model.TaskStatus) {
	t.Status, t.EndTime, t.UpdateTime, t.Delayed = status, d.Now, d.Now, false
	if node := d.node(t); status == model.TaskCompleted && node.Def.EnforceSchema {
		if violations := d.violations(node.Def.OutputSchema, render.NewAssembler(d).Output(t)); violations != "" {
			t.Status, t.Reason = model.TaskFailedWithTerminalError, clip("The task's output breaks its schema: "+violations, maxReason)
		}
	}
	if !t.Status.Successful() {
		d.run.Troubled = true
		d.skillFailed(t)
	}
	d.owe(t)
}

// succeed and fail end a record that the server itself has worked on.
func (d *Decision) succeed(t *state.Task, output any) {
	d.running(t)
	if output != nil {
		t.Output = d.payload(output, "the output of task "+t.Name())
	}
	d.finish(t, model.TaskCompleted)
}

func (d *Decision) fail(t *state.Task, status model.TaskStatus, reason string) {
	d.running(t)
	t.Reason = clip(reason, maxReason)
	d.finish(t, status)
}

// settle moves the flow past a record that has ended: to a retry, to what follows, or to the run's end.
func (d *Decision) settle(t *state.Task, node *plan.Node) {
	if t.Each.Succeeded+t.Each.Failed < t.Each.Started || strings.Contains(t.Members, string(state.MemberRunning)) {
		d.haltWithin(t, 0, "")
	}
	if !t.Status.Successful() {
		switch {
		case t.Status.Retriable() && t.RetryCount < node.Retries():
			d.retryAutomatically(t, node)
			return
		case node.Task.Optional:
			t.Status = model.TaskCompletedWithErrors
		case !node.Task.Permissive:
			status := endingFor(t.Status)
			d.giveUp(t, status, failureSentence(t, string(status)))
			return
		}
	}
	if node.Kind == model.TypeWait && t.ReadyAt != 0 {
		d.Now = max(d.Now, t.EndTime+1) // clients order a WAIT and its successors by time
	}
	d.goPast(t)
	d.markSettled(t)
	d.tellWaiters(t)
	d.checkUnit(t)
}

func (d *Decision) markSettled(t *state.Task) {
	t.Settled, t.Owed = true, false
	d.run.Unsettled--
	for _, pass := range slices.Backward(t.Scope) {
		d.edit(d.record(pass.Loop)).Loop.Unsettled--
	}
}

// tellWaiters wakes the operators that wait for a task's last attempt.
func (d *Decision) tellWaiters(t *state.Task) {
	if t.Forked() {
		d.childEnded(d.edit(d.record(t.Fork)), t)
	}
	d.wakeJoins(t)
	for _, pass := range t.Scope {
		loop := d.edit(d.record(pass.Loop))
		if answersFor(pass, t) && !t.Status.Successful() && loop.Loop.Failed == 0 {
			loop.Loop.Failed = t.N
		}
		if loop.Loop.Unsettled == 0 {
			d.wake(loop)
		}
	}
}

// answersFor reports whether a permissive failure of t is the loop's to report, with no other loop or keeper between them.
func answersFor(pass state.Pass, t *state.Task) bool {
	return pass == t.Scope.Innermost() && t.Keeper < pass.Loop
}

func (d *Decision) wakeJoins(t *state.Task) {
	switch {
	case t.IsSkill():
		d.wakeJoinsBehind(t)
	case t.InSkill != 0:
		skill := d.record(t.InSkill)
		d.wakeJoinsOn(d.Plan(skill.Plan), t.Ref, t.Scope, len(skill.Scope))
	default:
		d.wakeJoinsOn(d.plan(), t.Ref, t.Scope, 0)
	}
}

// wakeJoinsOn wakes the joins of a plan that wait for a ref in a scope, of which the first passes are outside the plan.
func (d *Decision) wakeJoinsOn(p *plan.Plan, ref string, scope state.Scope, outside int) {
	for _, join := range p.JoinsOn(ref) {
		depth := outside + len(join.Loops)
		if depth == outside || depth <= len(scope) && d.record(scope[depth-1].Loop).Ref == join.Loops[len(join.Loops)-1].Ref {
			d.wake(render.NewestIn(d, join.Ref, scope[:depth]))
		} else {
			d.wakeAll(join)
		}
	}
}

// wakeAll wakes a join in every pass where it is open.
func (d *Decision) wakeAll(join *plan.Node) {
	for _, t := range d.Select(state.Select{Refs: []string{join.Ref}, Open: true}) {
		d.wake(t)
	}
}

func endingFor(status model.TaskStatus) model.WorkflowStatus {
	switch status {
	case model.TaskTimedOut:
		return model.WorkflowTimedOut
	case model.TaskCanceled:
		return model.WorkflowTerminated
	}
	return model.WorkflowFailed
}

func failureSentence(t *state.Task, status string) string {
	return fmt.Sprintf("Task %s failed with status: %s and reason: '%s'", t.ID(), status, orNull(t.Reason))
}

func orNull(text string) string {
	if text == "" {
		return "null"
	}
	return text
}

// The longest reasons, in characters.
const (
	maxWorkerReason = 500
	maxReason       = 8000
)

func clip(text string, characters int) string {
	if len(text) > characters {
		end := 0
		for range characters {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		text = text[:end]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// millis converts seconds, saturating at over a century so that sums of times cannot overflow.
func millis(seconds int64) int64 { return min(max(seconds, 0), 1<<32) * 1000 }
