package validate

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// checkBoundary applies the rules of FOR_EACH and DAG. No older definition has these, so they hold at every depth.
func (o *outline) checkBoundary(r *report, s *step) {
	task := s.task
	if len(task.DependsOn) > 0 && (s.parent == nil || s.parent.task.Type != model.TypeDAG) {
		r.add(s.at.field("dependsOn"), "only the members of a DAG can depend on others, and %.80q is not one", task.TaskReferenceName)
	}
	if s.kind.Is(kind.Boundary) {
		s.kind.Check(o.subject(r, s))
	}
	if task.Type == model.TypeDAG {
		checkMembers(r, s.at.field("tasks"), task.Tasks)
	}
}

func checkMembers(r *report, at *path, members []*model.WorkflowTask) {
	position := make(map[string]int, len(members))
	for i, task := range members {
		position[task.TaskReferenceName] = i
		if kind.Of(task.Type).Is(kind.Fork | kind.Join) {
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
