package sim

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// skillLog is what a run has stored of skills, and what it has told their senders.
type skillLog struct {
	byID    map[string]*storedSkill
	awaited map[string][]int
	tags    map[string]state.Tag
	// passed lists the anchors that were answered TOO_LATE.
	passed      []passage
	withdrawals int
}

type storedSkill struct {
	*state.Skill
	// since is the run's last attempt when this version came. restored is true if it came back by a withdrawal.
	since    int
	restored bool
}

type passage struct {
	anchor   state.SkillAnchor
	lastTask int
}

func newSkillLog() skillLog {
	return skillLog{byID: map[string]*storedSkill{}, awaited: map[string][]int{}, tags: map[string]state.Tag{}}
}

func (b *skillLog) enter(change *state.Change) {
	for _, write := range change.Items {
		switch {
		case write.Kind == state.AwaitedSkillItems && write.Delete:
			delete(b.awaited, write.ID)
		case write.Kind == state.AwaitedSkillItems:
			b.awaited[write.ID] = *decode(model.Raw(write.Body), new([]int))
		case write.Kind == state.SkillItems && write.Delete:
			delete(b.byID, write.ID)
			b.withdrawals++
		case write.Kind == state.SkillItems:
			b.put(write.RunItem, change.After.LastTask)
		}
	}
	for _, write := range change.Tags {
		b.tags[write.Name] = write.Tag
		if write.Delete {
			delete(b.tags, write.Name)
		}
	}
}

func (b *skillLog) put(item state.RunItem, lastTask int) {
	skill := must(state.SkillIn(item))
	old := b.byID[skill.ID]
	if old != nil && old.Given == skill.Given {
		old.Skill = skill
		return
	}
	b.byID[skill.ID] = &storedSkill{Skill: skill, since: lastTask, restored: old != nil && old.Version >= skill.Version}
	if b.byID[skill.ID].restored {
		b.withdrawals++
	}
}

// skillsAgree holds the header's counts, the skills' states, their tags and the list of awaited skills to the attempts.
func skillsAgree(_ *world, r *run) error {
	if r.Removal != state.Present {
		return nil
	}
	var counts state.SkillCounts
	for _, id := range skillIDs {
		skill, tag := r.skills.byID[id], r.skills.tags[query.SkillPrefix+id]
		if skill == nil && tag != (state.Tag{}) || skill != nil && (tag.Text != string(skill.Shown(r.Status)) || tag.Number != int64(skill.Version)) {
			return fmt.Errorf("skill %s is tagged %+v, but is %+v", id, tag, model.Value(skill).Skill)
		} else if skill == nil {
			continue
		}
		if skill.Started && skill.Revocable {
			return fmt.Errorf("skill %s has started, yet could be taken back", id)
		}
		counts.Total++
		if skill.State == model.SkillStatePending {
			counts.Pending++
		}
		if skill.Queued && skill.Anchor.Ref() == "" {
			counts.Beside++
		}
		if t := r.task(skill.Attempt); t != nil && !r.Draining && !skill.Removed() {
			running, completed := skill.State == model.SkillStateRunning, skill.State == model.SkillStateCompleted
			if running != t.Open() || r.Terminator == 0 && completed != (t.Status == model.TaskCompleted) {
				return fmt.Errorf("skill %s is %s, unlike %s", id, skill.State, describeTask(t))
			}
		}
	}
	if got := r.Skills; got.Total != counts.Total || got.Pending != counts.Pending || got.Beside != counts.Beside {
		return fmt.Errorf("the header counts %+v, not %+v", got, counts)
	}
	if counts.Beside > 0 && r.Status == model.WorkflowRunning && !r.HasPending && !r.Waiting && !r.Undo.Active() {
		return fmt.Errorf("nothing will start %d skills beside the flow", counts.Beside)
	}
	awaited := slices.Concat(slices.Collect(maps.Values(r.skills.awaited))...)
	for _, t := range r.tasks {
		if waits := t.Skill.Anchor.Ref() != "" && (!t.Settled || t.Halt != state.NotHalted); waits != slices.Contains(awaited, t.N) {
			return fmt.Errorf("%s disagrees with the awaited skills %v", describeTask(t), r.skills.awaited)
		}
	}
	return nil
}

// skillsKeepOrder holds that a skill runs alone at its anchor, between the tasks around it, and that a passed anchor stays so.
func skillsKeepOrder(w *world, r *run) error {
	if r.Generation > 0 || r.Removal != state.Present {
		return nil
	}
	own := w.oracle.plans[r.Plan]
	for _, t := range r.tasks {
		for _, passed := range r.skills.passed {
			if t.N > passed.lastTask && t.RetryCount == 0 && t.Status != model.TaskSkipped && !r.overruled() && !r.upgraded() && (t.Ref == passed.anchor.Ref() || t.Skill.Anchor == passed.anchor) {
				return fmt.Errorf("%s began after the anchor %s was said to be passed", describeTask(t), passed.anchor.Name())
			}
		}
		anchor := t.Skill.Anchor
		if t.Settled || anchor.Ref() == "" {
			continue
		}
		next, last := own.Node(anchor.Ref()), own.Node(anchor.Ref()).Before
		if anchor.After != "" {
			next, last = successor(next), next
		}
		for _, other := range r.tasks {
			switch {
			case other == t || !slices.Equal(other.Scope, t.Scope) || other.Status == model.TaskSkipped:
			case other.Skill.Anchor == anchor && !other.Settled, next != nil && other.Ref == next.Ref:
				return fmt.Errorf("%s did not wait for %s", describeTask(other), describeTask(t))
			case last != nil && other.Ref == last.Ref && !other.Settled && !other.Branched:
				return fmt.Errorf("%s did not wait for %s", describeTask(t), describeTask(other))
			case other.Type == model.TypeJoin && other.Status == model.TaskCompleted && other.WorkerID != overruler && r.Skipped == nil &&
				slices.Contains(w.oracle.node(other).Task.JoinOn, anchor.After) && !last.Is(kind.Switch):
				return fmt.Errorf("%s did not wait for %s", describeTask(other), describeTask(t))
			}
		}
	}
	return nil
}

// successor is the task that starts when one has ended, or nil at the end of a branch, a loop's body or the workflow.
func successor(node *plan.Node) *plan.Node {
	for node.EndsCase() {
		node = node.Parent
	}
	return node.Sibling
}

func (r *run) overruled() bool {
	return slices.ContainsFunc(r.tasks, func(t *state.Task) bool { return t.WorkerID == overruler })
}

// skillsRunOnce holds that no other version takes over from a skill that is running or has completed, outside loops.
func skillsRunOnce(_ *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		old, t := write.Before, write.After
		if old == nil || t == nil || !old.IsSkill() || len(old.Scope) > 0 || t.Retired == old.Retired && t.Skill.Version == old.Skill.Version {
			continue
		}
		// One Change may hold a rerun, a failure and a new version.
		if old.Status == model.TaskCompleted && change.After.Generation == r.Generation {
			return fmt.Errorf("%s gave way to another version", describeTask(old))
		}
	}
	return nil
}

// skillsReadBack compares the oracle's skills with the store's.
func skillsReadBack(w *world, _ bool) error {
	for _, r := range w.oracle.runs {
		items, err := w.store.Items(context.Background(), r.Key, state.RunItemSelect{Kind: state.SkillItems})
		if err != nil || r.Removal == state.Present && !r.erased && len(items) != len(r.skills.byID) {
			return fmt.Errorf("%s reads back with %d skills, not %d: %w", r.label, len(items), len(r.skills.byID), err)
		}
	}
	return nil
}

// skillsAt holds that each skill which was accepted for an anchor ran when a completed run came by. task is the anchor's attempt, if any.
func (k *walk) skillsAt(anchor state.SkillAnchor, scope state.Scope, task *state.Task) error {
	for _, id := range skillIDs {
		skill := k.skills.byID[id]
		switch {
		case skill == nil || skill.Removed() || skill.Anchor != anchor || skill.restored || !skill.Queued && !skill.Started:
			continue
		case len(scope) > 0 && (task == nil || k.Generation > 0 || task.RetryCount > 0 || task.N <= skill.since || skill.LastAnchor != nil && skill.Version > 1):
			continue
		}
		t := k.newest(id, scope)
		if t == nil || t.Skill.Version != skill.Version || t.Skill.Anchor != anchor {
			return fmt.Errorf("version %d of skill %s never ran %s%s", skill.Version, id, anchor.Name(), scope.Suffix())
		}
		if t.Status == model.TaskCompleted && t.WorkerID != overruler {
			if err := k.list(k.plans[t.Plan].First.Task.Tasks, scope); err != nil {
				return err
			}
		}
	}
	return nil
}
