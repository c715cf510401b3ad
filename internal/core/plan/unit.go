package plan

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// Unit is what a failure ends, inside a failure boundary: the body of a FOR_EACH, a member of a DAG, or the tasks of a SKILL.
type Unit struct {
	First *Node
	// Nodes lists its tasks, at any depth.
	Nodes []*Node
	// Tails are the refs whose output may be its own: its last task's, and the last of that one's cases.
	Tails []string
	// Flat is true if it is only ever at one task, and the last one's success is its own.
	Flat bool
	// Needs are the positions of the members that it depends on; -1 stands for one that does not exist.
	Needs []int
}

// Level lists the unit's refs, but for those in loops of its own.
func (u *Unit) Level() []string {
	return Refs(slices.DeleteFunc(slices.Clone(u.Nodes), func(n *Node) bool { return len(n.Loops) > len(u.First.Loops) }))
}

// Namespace is how many of the task's Loops lead to its innermost FOR_EACH, whose batch its ref belongs to.
func (n *Node) Namespace() int {
	depth := len(n.Loops)
	for depth > 0 && n.Loops[depth-1].Kind != model.TypeForEach {
		depth--
	}
	return depth
}

func (n *Node) linkUnits() {
	position := make(map[string]int, len(n.Branches))
	for i, first := range n.Branches {
		if first != nil {
			position[first.Ref] = i + 1
		}
	}
	for _, first := range n.Branches {
		unit := &Unit{First: first, Tails: tails(first), Flat: true}
		n.Units = append(n.Units, unit)
		if first == nil {
			continue
		}
		unit.Nodes = n.Plan.Nodes[first.order:first.listEnd]
		unit.Flat = !slices.ContainsFunc(unit.Nodes, func(inner *Node) bool { return inner.Class == kind.Operator || inner.Task.Permissive })
		for _, ref := range first.Task.DependsOn {
			unit.Needs = append(unit.Needs, position[ref]-1)
		}
	}
}

func tails(first *Node) []string {
	if first == nil {
		return nil
	}
	return first.Last().Endings()
}

// leadsTo reports whether other is, or is inside, a member of the same DAG that depends on this one, however indirectly.
func (n *Node) leadsTo(other *Node) bool {
	dag := n.Parent
	if dag == nil || dag.Kind != model.TypeDAG || !dag.Contains(other) {
		return false
	}
	for other.Parent != dag {
		other = other.Parent
	}
	own := slices.Index(dag.Branches, n)
	seen := make([]bool, len(dag.Units))
	for next := slices.Clone(dag.Units[slices.Index(dag.Branches, other)].Needs); len(next) > 0; next = next[1:] {
		if at := next[0]; at == own {
			return true
		} else if at >= 0 && !seen[at] {
			seen[at], next = true, append(next, dag.Units[at].Needs...)
		}
	}
	return false
}
