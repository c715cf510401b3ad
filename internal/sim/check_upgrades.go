package sim

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// upgradeLog is what has been asked of a run, and how it stood each time that it moved.
type upgradeLog struct {
	// asked are the versions of the calls that were no dry runs.
	asked   []int
	moments []moment
}

// moment is a run just after an upgrade.
type moment struct {
	// settled has each attempt that there was.
	settled map[int]bool
	passed  []string
}

func (m moment) had(t *state.Task) bool {
	if t == nil {
		return false
	}
	_, had := m.settled[t.N]
	return had
}

func (r *run) upgraded() bool { return r.Upgrades.Count > 0 }

// noteUpgrade is told of each Change, once the run has it.
func (r *run) noteUpgrade(change *state.Change) {
	if change.Before == nil || change.Before.Upgrades.Count == r.Upgrades.Count {
		return
	}
	now := moment{map[int]bool{}, r.Upgrades.Passed}
	for _, t := range r.tasks {
		now.settled[t.N] = t.Settled
	}
	r.upgrades.moments = append(r.upgrades.moments, now)
}

func isDefined(t *state.Task) bool { return t.IsOwn() && !t.Retired }

// followsItsVersion holds that a run moves only when it is asked to, that its open attempts then keep their inputs,
// and that whatever begins afterwards comes from the new version alone.
func followsItsVersion(w *world, r *run, change *state.Change) error {
	after := change.After
	if r == nil || after == nil || after.Upgrades.Count == 0 {
		return nil
	}
	moves, reopens := after.Upgrades.Count != r.Upgrades.Count, after.Generation != r.Generation
	if moves && !reopens && !slices.Contains(r.upgrades.asked, after.Version) {
		return fmt.Errorf("the run moved to version %d, which nobody asked for", after.Version)
	}
	for _, write := range change.Tasks {
		old, t := write.Before, write.After
		switch {
		case t == nil || !isDefined(t) || t.Status == model.TaskSkipped:
		case old != nil && old.Resets == t.Resets:
			if moves && !reopens && !old.Deferred && w.oracle.node(t).Class != kind.Operator && !bytes.Equal(r.data(old.Input), inputIn(r, change, t)) {
				return fmt.Errorf("the upgrade changed the input of %s", describeTask(t))
			}
		case moves:
		case t.Plan != after.Plan:
			return fmt.Errorf("%s began from an earlier version", describeTask(t))
		case !reopens && slices.Contains(r.Upgrades.Passed, t.Ref):
			return fmt.Errorf("%s began, though it was said to be passed", describeTask(t))
		case t.Previous != 0 && t.Reruns != 0: // a retry keeps the input that a rerun was given
		case old == nil && w.oracle.node(t).Task.Type == model.TypeSimple:
			if got, want := editionsIn(inputIn(r, change, t)), editionsIn(w.oracle.plans[t.Plan].Node(t.Ref).Task.InputParameters); !slices.Equal(got, want) {
				return fmt.Errorf("%s has the inputs %v, and its version gives it %v", describeTask(t), got, want)
			}
		}
	}
	return nil
}

// inputIn returns the input of an attempt that a Change writes.
func inputIn(r *run, change *state.Change, t *state.Task) []byte {
	if at := slices.IndexFunc(change.Blobs, func(blob state.Blob) bool { return blob.ID == t.Input.Blob }); at >= 0 {
		return change.Blobs[at].Bytes()
	}
	return r.data(t.Input)
}

func editionsIn(input []byte) []string {
	object, _ := jsonv.AsObject(jsonv.NewDoc(input))
	return slices.DeleteFunc(slices.Clone(object.Keys()), func(key string) bool { return !strings.HasPrefix(key, editionMark) })
}

// keepsItsRecords holds that each task with an attempt is in the run's version, as what it was and where it was.
func keepsItsRecords(w *world, r *run) error {
	if !r.upgraded() || r.Removal != state.Present {
		return nil
	}
	describe := func(node *plan.Node) (text string) {
		for ; node != nil; node = node.Parent {
			text += fmt.Sprintln(node.Ref, node.Task.Name, node.Task.Type)
		}
		return text
	}
	for _, t := range r.tasks {
		if isDefined(t) && describe(w.oracle.plans[t.Plan].Node(t.Ref)) != describe(w.oracle.plans[r.Plan].Node(t.Ref)) {
			return fmt.Errorf("version %d has no place for %s", r.Version, describeTask(t))
		}
	}
	return nil
}

// cameTooLate reports whether a task of a list may have no attempt, because the flow was beyond it at one of the run's upgrades.
func (k *walk) cameTooLate(tasks []*model.WorkflowTask, at int, scope state.Scope) bool {
	node := k.plans[k.Plan].Node(tasks[at].TaskReferenceName)
	if node == nil { // it is a skill's
		return false
	}
	var before, operator *state.Task
	for _, task := range tasks[:at] {
		if t := k.newest(task.TaskReferenceName, scope); t != nil && t.Status != model.TaskSkipped {
			before = t
		}
	}
	if parent := node.Parent; parent != nil && parent.Is(kind.Loop) {
		operator = k.task(scope.Innermost().Loop)
	} else if parent != nil {
		operator = k.newest(parent.Ref, scope)
	}
	return slices.ContainsFunc(k.upgrades.moments, func(m moment) bool {
		switch {
		case slices.ContainsFunc(k.tasks, func(t *state.Task) bool {
			return m.had(t) && slices.Equal(t.Scope, scope) && standsAfter(t, tasks[at:])
		}):
			return true
		case before != nil:
			return m.settled[before.N]
		case node.Parent == nil:
			return len(k.Skipped) > 0 && len(m.settled) > 0
		case node.Parent.Is(kind.Fork): // only one that is closed can gain a branch
			return m.had(operator) && !slices.ContainsFunc(tasks, func(task *model.WorkflowTask) bool {
				t := k.newest(task.TaskReferenceName, scope)
				return t != nil && t.Status != model.TaskSkipped
			})
		case node.Parent.Kind == model.TypeDAG:
			return m.had(operator) && (m.settled[operator.N] || slices.Contains(m.passed, node.Ref))
		}
		// What the list held then may all have been skipped.
		return m.had(operator) && len(k.Skipped) > 0
	})
}

// standsAfter reports whether an attempt is of one of some tasks, or of a skill at one of them.
func standsAfter(t *state.Task, tasks []*model.WorkflowTask) bool {
	began := t.Status != model.TaskSkipped || t.Retired // a retry shows a replaced skill as skipped
	return began && !t.Rewound && slices.ContainsFunc(tasks, func(task *model.WorkflowTask) bool {
		return task.TaskReferenceName == t.Ref || task.TaskReferenceName == t.Skill.Anchor.Ref()
	})
}

// memberNumber returns the number under which a DAG attempt has a member, or 0 if its version lacked that.
func (k *walk) memberNumber(dag *state.Task, ref string) int {
	at := slices.IndexFunc(k.plans[dag.Plan].Node(dag.Ref).Branches, func(member *plan.Node) bool { return member.Ref == ref })
	if at < 0 {
		return 0
	}
	return dag.MemberAt(at)
}
