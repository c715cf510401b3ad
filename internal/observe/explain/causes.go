package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func (s *walk) waitsOfRun(source graph.Source, run *state.Run) (waits []wait) {
	if run.Undo.Active() {
		waits = append(waits, s.waitToUndo(run))
	}
	if run.Status == model.WorkflowPaused {
		waits = append(waits, because(model.CausePaused, "the run is paused, and starts no further task until it is resumed"))
	}
	if limit := source.Plan(run.Plan).Def.RateLimitConfig; run.Waiting && limit != nil {
		waits = append(waits, because(model.CauseLimit, "the run waits for a place: the rateLimitConfig of %s lets %d be open at once for the key %q",
			run.Name, limit.ConcurrentExecLimit, run.RateLimitKey))
	}
	return waits
}

func (s *walk) waitOf(source graph.Source, run *state.Run, t *state.Task) (wait, error) {
	node := graph.NodeOf(source, t)
	queue, limit := decider.Queueing(t, node)
	scheduled := t.Status == model.TaskScheduled
	switch {
	case t.Deferred:
		return because(model.CauseLimit, "its batch waits for room under the maxConcurrency of its FOR_EACH"), nil
	case scheduled && queue != "":
		return s.waitInQueue(t, queue, limit)
	case scheduled && t.Delayed:
		return s.backoff(t), nil
	case t.BetweenCalls():
		return s.nextCall(t), nil
	case t.Called, queue != "" && node.Class == kind.Worker && node.Task.AsyncComplete:
		return because(model.CauseSignal, "it is asyncComplete, and ends when it is updated from outside"), nil
	case queue != "":
		return s.running(t, node), nil
	case t.Pending && run.Status == model.WorkflowPaused && node.Class != kind.Operator:
		return because(model.CausePaused, "the server runs it once the run is resumed"), nil
	case t.Child.ID != "" && node.Kind == model.TypeStartWorkflow && s.overQuota() != "":
		return because(model.CauseLimit, "the run %s waits to start: %s", t.Child.ID, s.overQuota()), nil
	case t.Await != nil:
		return s.waitForUpstream(t.Await)
	case t.Webhook != nil:
		return s.waitForDelivery(source, t)
	case t.AgentRun != "":
		return because(model.CauseChild, "it waits for the agent's run %s", t.AgentRun), nil
	case t.CallsAgent:
		return because(model.CauseChild, "the server is about to reach the agent"), nil
	case t.Child.ID != "":
		return waitForChild(t), nil
	case scheduled:
		return because(model.CauseQueued, "the server is about to run it"), nil
	}
	return s.waitInProgress(source, t, node), nil
}

func (q *queues) backoff(t *state.Task) wait {
	var w wait
	switch left := span(t.ReadyAt - q.now); {
	case t.PollCount > 0:
		w = because(model.CauseBackoff, "the worker %q has asked to get it back in %s", t.WorkerID, left)
	case t.RetryCount > 0 && t.Reason != "":
		w = because(model.CauseBackoff, "attempt %d begins in %s; the last one ended with: %.300s", t.RetryCount+1, left, t.Reason)
	case t.RetryCount > 0:
		w = because(model.CauseBackoff, "attempt %d begins in %s", t.RetryCount+1, left)
	default:
		w = because(model.CauseBackoff, "its startDelay ends in %s", left)
	}
	return w.ending(t.ReadyAt)
}

func (s *walk) nextCall(t *state.Task) wait {
	w := because(model.CauseTimer, "the server makes call %d in %s", t.Rounds+1, span(t.ReadyAt-s.now))
	if t.Reason != "" {
		w.detail += fmt.Sprintf(". %.300s", t.Reason)
	}
	return w.ending(t.ReadyAt)
}

func (s *walk) running(t *state.Task, node *plan.Node) wait {
	if t.Rounds > 0 {
		return because(model.CauseRunning, "the server on %q is making call %d; the first began %s ago", t.WorkerID, t.Rounds+1, span(s.now-t.StartTime))
	}
	if node.Class != kind.Worker {
		return because(model.CauseRunning, "the server on %q began its call %s ago", t.WorkerID, span(s.now-t.StartTime))
	}
	return because(model.CauseRunning, "the worker %q has it; it began %s ago, and was last heard of %s ago",
		t.WorkerID, span(s.now-t.StartTime), span(s.now-t.UpdateTime))
}

// earlierVersion ends the detail of an attempt that an upgrade has left as it was, since its owner may expect the fix to show.
func earlierVersion(source graph.Source, run *state.Run, t *state.Task) string {
	if run.Upgrades.Count == 0 || t.Plan == run.Plan || !t.IsOwn() {
		return ""
	}
	return fmt.Sprintf("; it began before the upgrade, and keeps the input of version %d", source.Plan(t.Plan).Def.Version)
}

func waitForChild(t *state.Task) wait {
	if !t.Child.Started() {
		return because(model.CauseChild, "the run %s is being started", t.Child.ID)
	}
	if t.Child.Namespace != "" {
		return because(model.CauseChild, "it waits for the sub-workflow %s in the namespace %s", t.Child.ID, t.Child.Namespace)
	}
	return because(model.CauseChild, "it waits for the sub-workflow %s", t.Child.ID)
}

// waitInProgress explains an operator or a system task that has begun.
func (s *walk) waitInProgress(source graph.Source, t *state.Task, node *plan.Node) wait {
	switch node.Kind {
	case model.TypeWait:
		if t.ReadyAt != 0 {
			return because(model.CauseTimer, "the wait ends in %s", span(t.ReadyAt-s.now)).ending(t.ReadyAt)
		}
		return because(model.CauseSignal, "it has no duration, and ends when it is signalled or updated")
	case model.TypePull:
		return s.waitForSignal(source, t)
	case model.TypeHuman:
		return s.waitForAnswer(t)
	case model.TypeJoin, model.TypeExclusiveJoin:
		return because(model.CauseChild, "it waits for %s", joined(source, t, node))
	case model.TypeDoWhile:
		return because(model.CauseChild, "pass %d is under way", t.Loop.Pass)
	case model.TypeForEach:
		return because(model.CauseChild, "of %d batches, %d are running (at most %d at once), %d have succeeded and %d have failed",
			t.Each.Total, t.Each.Running(), t.Each.Limit, t.Each.Succeeded, t.Each.Failed)
	case model.TypeSkill:
		return because(model.CauseChild, "version %d of the skill is running", t.Skill.Version)
	case model.TypeDAG:
		count := func(letter rune) int { return strings.Count(t.Members, string(letter)) }
		return because(model.CauseChild, "of %d tasks, %d are running, %d have succeeded and %d have failed",
			len(node.Units), count(state.MemberRunning), count(state.MemberSucceeded), count(state.MemberFailed))
	}
	return because(model.CauseChild, "it waits for the tasks inside it")
}

func (s *walk) waitForSignal(source graph.Source, pull *state.Task) wait {
	w := because(model.CauseSignal, "it waits for any signal or message")
	if text := jsonv.Text(jsonv.Raw(render.NewWriter(source, nil).Input(pull)), "name"); text != "" {
		w.detail = fmt.Sprintf("it waits for a signal named %q", text)
	}
	if pull.ReadyAt != 0 {
		w.detail += fmt.Sprintf(", for %s more", span(pull.ReadyAt-s.now))
	}
	return w.ending(pull.ReadyAt)
}

// joined names what a join waits for, from its own counters, so that a wide one costs no more than a narrow one.
func joined(source graph.Source, join *state.Task, node *plan.Node) string {
	if join.Join.Fork != 0 {
		for _, fork := range source.Select(state.Select{Numbers: []int{join.Join.Fork}}) {
			return fmt.Sprintf("%d of the %d tasks of %s", fork.Fan.Width-fork.Fan.Ended, fork.Fan.Width, fork.Name())
		}
	}
	refs := node.Task.JoinOn
	switch refs = refs[min(join.Join.Ended, len(refs)):]; {
	case node.Kind == model.TypeExclusiveJoin || len(refs) == 0:
		return "the branch that was taken"
	case len(refs) == 1:
		return refs[0]
	}
	return refs[0] + ", and for whatever else in joinOn has not ended"
}

func span(millis int64) time.Duration {
	const century = 100 * 365 * 24 * 3600 * 1000 // more would overflow
	return (time.Duration(min(max(millis, 0), century)) * time.Millisecond).Round(time.Second)
}
