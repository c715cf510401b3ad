package validate

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// checkKeeper applies the rules of FOR_EACH and DAG. No older definition has these, so they hold at every depth.
func checkKeeper(r *report, s *step) {
	task := s.task
	if len(task.DependsOn) > 0 && (s.parent == nil || s.parent.task.Type != model.TypeDAG) {
		r.add(s.at.field("dependsOn"), "only the members of a DAG can depend on others, and %.80q is not one", task.TaskReferenceName)
	}
	switch task.Type {
	case model.TypeForEach:
		if _, given := member(task.InputParameters, "items"); !given {
			r.add(s.at, "FOR_EACH task %.80q needs items in inputParameters", task.TaskReferenceName)
		}
		if len(task.LoopOver) == 0 {
			r.add(s.at, "FOR_EACH task %.80q needs at least one task in loopOver", task.TaskReferenceName)
		}
	case model.TypeDAG:
		if len(task.Tasks) == 0 {
			r.add(s.at, "DAG task %.80q needs at least one task in tasks", task.TaskReferenceName)
		}
		checkMembers(r, s.at.field("tasks"), task.Tasks)
	}
}

var forksAndJoins = []string{model.TypeForkJoin, model.TypeForkJoinDynamic, model.TypeJoin, model.TypeExclusiveJoin}

func checkMembers(r *report, at *path, members []*model.WorkflowTask) {
	position := make(map[string]int, len(members))
	for i, task := range members {
		position[task.TaskReferenceName] = i
		if slices.Contains(forksAndJoins, task.Type) {
			r.addValue(at.index(i).field("type"), task.Type, "%.80q cannot be a member of a DAG, which forks and joins by dependsOn", task.TaskReferenceName)
		}
	}
	// trail is the chain of members being visited; each one's depth in it is kept until it is done.
	const done = -1
	var trail []string
	depth := make([]int, len(members))
	var visit func(i int)
	visit = func(i int) {
		trail = append(trail, members[i].TaskReferenceName)
		depth[i] = len(trail)
		for j, ref := range members[i].DependsOn {
			switch need, known := position[ref]; {
			case r.full():
			case !known:
				r.addValue(at.index(i).field("dependsOn").index(j), ref, "%.80q is not a member of this DAG", ref)
			case depth[need] == 0:
				visit(need)
			case depth[need] != done:
				r.addValue(at.index(i).field("dependsOn").index(j), ref, "closes a cycle: %.500s -> %.80s", strings.Join(trail[depth[need]-1:], " -> "), ref)
			}
		}
		trail, depth[i] = trail[:len(trail)-1], done
	}
	for i := range members {
		if depth[i] == 0 {
			visit(i)
		}
	}
}
