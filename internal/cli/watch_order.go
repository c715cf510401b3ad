package cli

import (
	"cmp"
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/model"
)

// sortByEnd takes tasks in the order of their creation. Many end in the same millisecond;
// among those a loop or a join, though created earlier, comes after the tasks that it waited for.
func sortByEnd(tasks []*model.Task) {
	type rank struct{ seq, behind int } // so many places behind the task with that seq
	compare := func(a, b rank) int { return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.behind, b.behind)) }
	ranks := make(map[*model.Task]rank, len(tasks))
	for _, task := range tasks {
		ranks[task] = rank{seq: task.Seq}
	}
	follow := func(task *model.Task, awaited map[string]bool, others iter.Seq2[int, *model.Task]) {
		for _, other := range others {
			if definedRef(other) == definedRef(task) { // another pass of a loop
				return
			}
			if last := ranks[other]; awaited[definedRef(other)] && compare(last, ranks[task]) >= 0 {
				ranks[task] = rank{last.seq, last.behind + 1}
			}
		}
	}
	// A join may wait for a loop that was created before it, so joins are ranked last.
	for _, taskType := range []string{model.TypeDoWhile, model.TypeJoin} {
		for i, task := range slices.Backward(tasks) {
			if task.TaskType == taskType {
				awaited := awaitedRefs(task)
				follow(task, awaited, slices.All(tasks[i+1:]))
				follow(task, awaited, slices.Backward(tasks[:i]))
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b *model.Task) int {
		return cmp.Or(cmp.Compare(a.EndTime, b.EndTime), compare(ranks[a], ranks[b]))
	})
}

func definedRef(task *model.Task) string { return model.Value(task.WorkflowTask).TaskReferenceName }

func awaitedRefs(task *model.Task) map[string]bool {
	defined, refs := model.Value(task.WorkflowTask), map[string]bool{}
	for _, ref := range defined.JoinOn {
		refs[ref] = true
	}
	for inner := range (&model.WorkflowDef{Tasks: defined.LoopOver}).AllTasks() {
		refs[inner.TaskReferenceName] = true
	}
	return refs
}
