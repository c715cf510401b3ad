package sim

import (
	"context"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// runPair plays a scenario in which owner shares the workflow "shared", whose one task is the HUMAN "inner".
func runPair(t *testing.T, scenario func(caller, owner scene)) {
	t.Helper()
	for seed := range uint64(2) {
		var trace strings.Builder
		w := newWorld(seed, &trace)
		w.profile = profile{nodes: 1, nodeFaults: true} // they are the scenario's own
		other := w.addNeighbour()
		err := w.simulate(func() {
			scene{other}.share(1, "*")
			scenario(scene{w}, scene{other})
			w.enterActors()
			other.enterActors()
		})
		if err != nil {
			t.Fatalf("%s\n%v", &trace, err)
		}
	}
}

func (s scene) share(version int, with ...string) {
	s.saveWorkflow(object{"name": "shared", "version": version, "tasks": []object{human("inner")}, "sharedWith": with})
}

func call(fields ...any) object {
	return taskJSON("call", model.TypeSubWorkflow, append(fields, "subWorkflowParam", object{"name": "shared", "namespace": "other"})...)
}

// beforeCommit lets a scenario step in between the two stores' transactions.
type beforeCommit struct {
	store.Store
	act func(*state.Change) error
}

func (b beforeCommit) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		if err := b.act(change); err != nil {
			return nil, err
		}
	}
	return b.Store.Commit(ctx, batch)
}

// deafen makes every step of a stored run fail, until hear is called.
func (s scene) deafen() (hear func()) {
	faulty := s.live[0].store
	sound := faulty.Store
	faulty.Store = beforeCommit{sound, func(change *state.Change) error {
		if change.Before != nil {
			return errInjected
		}
		return nil
	}}
	return func() { faulty.Store = sound }
}

func TestARepeatedLaunchStartsNoSecondChildOnceTheFirstIsRemoved(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		hear := caller.deafen()
		r := caller.begin(call())
		child := owner.oracle.runs[0]
		owner.end(child, "inner", model.TaskCompleted)
		owner.control(child, remove)
		owner.share(2) // and a launch that was taken is not refused later
		caller.sleep(2 * store.LeaseMillis)
		hear()
		caller.sleep(2 * store.LeaseMillis)
		caller.expect(len(owner.oracle.runs) == 1 && r.Status == model.WorkflowCompleted, "one child, and its parent to complete")
	})
}

func TestAParentOutlivesItsChildsNamespace(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		r := caller.begin(call())
		hear := caller.deafen()
		owner.end(owner.oracle.runs[0], "inner", model.TaskCompleted)
		owner.deleted = true
		hear()
		caller.sleep(20_000)
		caller.expect(r.Status == model.WorkflowFailed && strings.Contains(r.Reason, "no longer exists in the namespace other"), "a failure, not %s", r.Reason)
		caller.control(r, retryDeepest)
		caller.expect(r.Status == model.WorkflowFailed && strings.Contains(r.Reason, "not shared"), "a refusal, not %s", r.Reason)
	})
}

func TestAChildOutlivesItsCallersNamespace(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		r := caller.begin(call())
		child, hear := owner.oracle.runs[0], owner.deafen()
		caller.control(r, terminate)
		caller.deleted = true
		hear()
		owner.expect(child.open(), "the order to be lost")
		owner.live[0].skew += 3_600_000
		owner.sleep(2000)
		owner.expect(child.Status == model.WorkflowTerminated, "the child to be stopped")
		owner.live[0].skew += 3_600_000
		owner.sleep(2000)
		page, err := owner.store.FindEntries(context.Background(), store.EntryFilter{Kind: "launch-receipt", Size: 1})
		owner.expect(err == nil && len(page.Hits) == 0, "the receipt to be deleted: %v", err)
	})
}

func TestARetryResumesAForeignChildWhileItIsShared(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		r := caller.begin(forEach(1, 1, call()))
		child := owner.oracle.runs[0]
		owner.end(child, "inner", model.TaskFailed)
		caller.control(r, retryDeepest)
		caller.expect(r.open() && child.open() && len(owner.oracle.runs) == 1, "the same child to go on")
		owner.end(child, "inner", model.TaskFailed)
		owner.share(2, "someone")
		caller.control(r, retryDeepest)
		caller.expect(!child.open() && strings.Contains(r.Reason, "not shared"), "a refusal, not %s", r.Reason)
	})
}

func TestAnOwnerDoesNotReopenItsCaller(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		r := caller.begin(call())
		child := owner.oracle.runs[0]
		caller.control(r, terminate)
		owner.expect(child.Status == model.WorkflowTerminated, "the child to be stopped")
		owner.control(child, retry)
		caller.expect(child.open() && r.Status == model.WorkflowTerminated, "the child to go on alone")
		caller.control(r, retry)
		caller.expect(!child.open() && len(owner.oracle.runs) == 2, "a new child in its place")
	})
}

func TestCallsBackAndForthMeetTheDepthLimit(t *testing.T) {
	runPair(t, func(caller, owner scene) {
		for _, pair := range [][2]scene{{caller, owner}, {owner, caller}} {
			s, next := pair[0], pair[1]
			s.saveWorkflow(object{"name": "shared", "version": 2, "sharedWith": []string{"*"}, "tasks": []object{
				taskJSON("call", model.TypeSubWorkflow, "subWorkflowParam", object{"name": "shared", "namespace": next.namespace}),
			}})
		}
		r := caller.begin(call("inputParameters", object{"n": 1}))
		for r.open() && !caller.over {
			caller.sleep(500)
		}
		runs := len(caller.oracle.runs) + len(owner.oracle.runs)
		caller.expect(r.Status == model.WorkflowFailed && runs == 101, "a failure after 101 runs, not %s after %d", r.Status, runs)
	})
}

func TestLaunchesWaitForRoomUnderAQuota(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		s.quota, s.keepsQuota = state.Quota{MaxOpenRuns: 2}, true
		s.saveWorkflow(object{"name": "started", "version": 1, "tasks": []object{human("inner")}})
		start := taskJSON("start", model.TypeStartWorkflow, "inputParameters", object{"startWorkflow": object{"name": "started"}})
		subs := forEach(20, 20, sub())
		subs["taskReferenceName"] = "subs"
		// More wait than one sender may have under way, and must not hold up its sub-workflows.
		r := s.begin(fork([]object{forEach(70, 70, start)}, []object{human("first"), subs}), join([]string{"each", "subs"}))
		s.sleep(3 * store.LeaseMillis)
		s.expect(len(s.oracle.runs) == 2 && r.open(), "one start, not %d", len(s.oracle.runs)-1)
		s.end(r, "first", model.TaskCompleted)
		s.expect(len(s.oracle.runs) == 22, "the sub-workflows to start")
		s.end(s.oracle.runs[1], "inner", model.TaskCompleted)
		s.expect(len(s.oracle.runs) == 23, "the next start at once")
		err := s.call("start", func(ctx context.Context, e *engine.Engine) error { return e.CheckQuota(ctx, 1, 0) })
		s.expect(engine.IsOverQuota(err), "no room, not %v", err)
		s.quota.MaxOpenRuns = 40
	})
}

func TestALaunchThatHasWaitedLongOutlivesItsNode(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		s.quota, s.keepsQuota = state.Quota{MaxOpenRuns: 1}, true
		s.saveWorkflow(object{"name": "started", "version": 1, "tasks": []object{human("inner")}})
		s.begin(taskJSON("start", model.TypeStartWorkflow, "inputParameters", object{"startWorkflow": object{"name": "started"}}))
		s.sleep(21 * store.LeaseMillis) // its row is now leased for 16 leases
		s.replace(s.live[0])
		s.quota.MaxOpenRuns = 40
		s.sleep(store.LeaseMillis + 1000)
		s.expect(len(s.oracle.runs) == 2, "the start within a lease of the crash")
	})
}
