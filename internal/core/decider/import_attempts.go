package decider

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// attemptOf copies what a record says of itself.
func (r *rebuilder) attemptOf(record *model.Task, ref string, at position) *state.Task {
	switch {
	case !model.Known(record.Status):
		abort("task %.100s has no status", record.ReferenceTaskName)
	case record.ExternalInputPayloadStoragePath != "" || record.ExternalOutputPayloadStoragePath != "":
		abort("the input or output of task %.100s is in external storage", record.ReferenceTaskName)
	}
	t := r.d.newAttempt(ref, at)
	t.Aliases = &state.Aliases{Own: record.TaskID}
	t.Type, t.DefName, t.Status, t.Seq, t.RetryCount = record.TaskType, record.TaskDefName, record.Status, record.Seq, max(record.RetryCount, 0)
	t.Input, t.Output = state.Payload{Data: record.InputData}, state.Payload{Data: record.OutputData}
	t.WorkerID, t.PollCount, t.Domain, t.Reason = record.WorkerID, max(record.PollCount, 0), record.Domain, clipReason(record.ReasonForIncompletion)
	t.CallbackAfter, t.StartDelay = max(record.CallbackAfterSeconds, 0), max(record.StartDelayInSeconds, 0)
	t.ScheduledTime, t.StartTime = cmp.Or(record.ScheduledTime, r.d.run.StartTime), record.StartTime
	t.UpdateTime = max(record.UpdateTime, t.ScheduledTime)
	if t.Open() && r.d.ended() {
		t.Status = model.TaskCanceled
	}
	if !t.Open() {
		t.EndTime = cmp.Or(record.EndTime, t.UpdateTime)
	}
	return t
}

// giveNode points an attempt at the task that it behaves as, and returns that.
func (r *rebuilder) giveNode(t *state.Task, record *model.Task) *plan.Node {
	var node *plan.Node
	if t.Fork != 0 {
		node = r.forkedNode(t, record)
	} else {
		t.Plan, node = r.d.run.Plan, r.im.Plan.Node(t.Ref)
	}
	switch {
	case node.Kind == model.TypeDynamic:
		node = r.d.resolveDynamic(t, node, r.d.payloads.object(t.Input))
	case node.Kind == model.TypeJoin && node.Before != nil && node.Before.Kind == model.TypeForkJoinDynamic:
		if fork := r.newest[taskInPass{ref: node.Before.Ref, suffix: t.Scope.Suffix()}]; fork != nil {
			t.Join.Fork = fork.N
		}
	}
	if t.Type != node.AttemptType() {
		abort("task %s has the type %.100s, and its definition says %s", t.Name(), t.Type, node.AttemptType())
	}
	t.DefName = node.DefName()
	return node
}

// forkedNode makes a dynamic child's shape of its workflowTask, since Conductor does not keep the fork's own input.
func (r *rebuilder) forkedNode(t *state.Task, record *model.Task) *plan.Node {
	if record.WorkflowTask == nil {
		abort("the forked task %s has no workflowTask", t.Name())
	}
	fields := asObject(jsonv.Raw(must(wire.Encode(record.WorkflowTask))))
	fields.Delete("taskReferenceName")
	fields.Delete("inputParameters")
	fork := r.d.attempts.get(t.Fork)
	node := r.d.forks.childShape(fork, fields, func(cause any) { abort("the forked task %s is invalid: %v", t.Name(), cause) })
	if len(node.Inner()) > 0 || node.Is(kind.Fork) {
		abort("the forked task %s holds tasks of its own", t.Name())
	}
	t.Shape, t.Aliases.Fork = node.Plan.Hash, fork.ID()
	if params := record.WorkflowTask.InputParameters; node.Kind != model.TypeSimple || node.Defaults != nil || mayHoldExpression(params) {
		t.Params, t.OwnParams = state.Payload{Data: params}, true
	}
	return node
}

func (r *rebuilder) copyLogs(t *state.Task) {
	for lines := range slices.Chunk(r.im.Logs[t.ID()], maxLogsPerUpdate) {
		r.d.log(t, lines)
	}
}

// resume gives an open attempt its timers, or aborts if something may be working on it.
func (r *rebuilder) resume(t *state.Task, node *plan.Node, record *model.Task) {
	waitsForResult := node.Kind == model.TypeWait || node.Kind == model.TypeHuman
	switch {
	case waitsOnOthers(node):
		t.Status, t.StartTime, t.PollCount, t.CallbackAfter = model.TaskInProgress, cmp.Or(t.StartTime, t.ScheduledTime), 0, 0
	case node.Kind == model.TypeSubWorkflow && record.SubWorkflowID == "":
		abort("task %s has not started its sub-workflow yet", t.Name())
	case node.Kind == model.TypeSubWorkflow:
		t.Status, t.StartTime, t.CallbackAfter = model.TaskInProgress, cmp.Or(t.StartTime, t.ScheduledTime), 0
	case node.Kind == model.TypeSimple && kind.Of(t.Type).OnConductor() || node.Kind != model.TypeSimple && !waitsForResult:
		abort("the %s task %s is under way", t.Type, t.Name())
	case t.Status == model.TaskScheduled:
		// Conductor does not show when a task is due. Its delay counts from its last change.
		t.ReadyAt = t.UpdateTime + millis(t.CallbackAfter)
		t.Delayed, t.PausedUntil = t.ReadyAt > r.d.Now, r.d.Now // its workers were stopped for the move, which is no poll timeout
		if waitsForResult && !t.Delayed {
			r.d.agenda.add(t)
		}
	case node.Kind == model.TypeSimple:
		abort("a worker has task %s", t.Name())
	case node.Kind == model.TypeWait:
		r.resumeWait(t)
	default:
		t.StartTime = cmp.Or(t.StartTime, t.ScheduledTime)
		t.Assignees, _, _ = r.d.termsOf(t, node)
	}
}

// resumeWait begins a WAIT as of when it began on Conductor, which does not show its deadline.
func (r *rebuilder) resumeWait(t *state.Task) {
	now, updated, shown := r.d.Now, t.UpdateTime, t.CallbackAfter
	began := cmp.Or(t.StartTime, t.ScheduledTime)
	r.d.Now = began
	waitTask{}.begin(r.d, t)
	r.d.Now, t.UpdateTime = now, updated
	if !t.Open() {
		abort("the end of the WAIT %s cannot be told: %s", t.Name(), t.Reason)
	}
	if text(r.d.Open(t.Input), "until") == "" {
		return
	}
	// A time without a zone was read in Conductor's. The length of the wait that it shows gives that away.
	const zoneStep, furthestZones, slack = 15 * time.Minute, 26 * time.Hour, 10 * time.Second
	off := time.Duration(began+millis(shown)-t.ReadyAt) * time.Millisecond
	switch shift := off.Round(zoneStep); {
	case off.Abs() > furthestZones:
	case (off - shift).Abs() <= slack:
		t.ReadyAt += shift.Milliseconds()
	case !t.Delayed: // here it was past from the start, so there is no time to shift
		t.ReadyAt = began + millis(shown)
	}
	t.Delayed, t.CallbackAfter = true, (t.ReadyAt-began)/1000
}

// dropAssembled takes out of an operator's payloads what is here assembled from other attempts.
func (r *rebuilder) dropAssembled(t *state.Task) {
	without := func(payload state.Payload, keys ...string) state.Payload {
		dropped, kept := map[string]bool{}, jsonv.NewObject()
		for _, key := range keys {
			dropped[key] = true
		}
		for key, value := range r.d.payloads.object(payload).All() {
			if _, err := strconv.Atoi(key); !dropped[key] && (err != nil || t.Type != model.TypeDoWhile) {
				kept.Set(key, value)
			}
		}
		return state.Payload{Data: jsonv.Encode(kept)}
	}
	switch node := r.d.node(t); {
	case t.Status == model.TaskSkipped:
	case node.Kind == model.TypeDoWhile:
		t.Output = without(t.Output, "iteration")
	case node.Kind == model.TypeForkJoinDynamic:
		t.Input = without(t.Input, "forkedTasks", "forkedTaskDefs")
	case node.Kind == model.TypeJoin:
		var names []string
		for _, joined := range graph.Joined(r.d, t, node) {
			names = append(names, joined.Name())
		}
		t.Output = without(t.Output, names...)
	}
}
