package plan

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
)

// Undoing returns the compensate with a ref, or nil.
func (p *Plan) Undoing(ref string) *Node { return p.undoings[ref] }

// Compensates reports whether any task has a compensate.
func (p *Plan) Compensates() bool { return len(p.undoings) > 0 }

// Uses reports whether a task or a compensate has a ref.
func (p *Plan) Uses(ref string) bool { return p.byRef[ref] != nil || p.undoings[ref] != nil }

// InPrunedLoop reports whether keepLastN deletes the task's attempts.
func (n *Node) InPrunedLoop() bool {
	return slices.ContainsFunc(n.Loops, func(loop *Node) bool { return kind.DropsPasses(loop.Task) })
}

// addCompensation compiles a task's compensate. It needs every node indexed.
// It repeats what validation refuses, since a task that is made at run time has had none.
func (p *Plan) addCompensation(node *Node) (err error) {
	if node.Task.Compensate == nil {
		return nil
	}
	p.Kinds.CheckCompensate(node.Task, func(message string, _ ...string) { err = fault.Invalid("%s", message) })
	undoing := newNode(p, node.Task.Compensate, node)
	switch {
	case err != nil:
		return err
	case node.InPrunedLoop():
		return fault.Invalid("task %.80q cannot have a compensate in a loop with keepLastN", node.Ref)
	}
	if err := p.checkNames(undoing); err != nil {
		return err
	}
	if p.undoings == nil {
		p.undoings = map[string]*Node{}
	}
	undoing.Loops, undoing.end = node.Loops, undoing.order
	node.Compensation, p.undoings[undoing.Ref] = undoing, undoing
	return nil
}
