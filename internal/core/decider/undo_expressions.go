package decider

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// resolve returns the attempt that an undoing one means by a ref, or nil: that of its own pass, where the flow would see the newest.
func (u *undoing) resolve(ref string, from *state.Task) *state.Task {
	subject := u.d.attempts.get(from.Undoes)
	if prefix := from.RefPrefix(); prefix != "" {
		if t := u.inOwnPass(prefix+ref, subject); t != nil || u.d.Plan(from.Plan).Uses(prefix+ref) {
			return u.withLateOutput(t)
		}
	}
	if t := u.inOwnPass(ref, subject); t != nil && t.InSkill == 0 {
		return u.withLateOutput(t)
	}
	return nil
}

// inOwnPass finds a ref's newest attempt in the passes that it shares with a subject. One that is history has its own company.
func (u *undoing) inOwnPass(ref string, subject *state.Task) *state.Task {
	if ref == subject.PlanRef() { // a later attempt that did nothing may have another key
		return subject
	}
	scope := subject.Scope
	for _, pass := range scope {
		if loop := u.d.attempts.get(pass.Loop); loop.PlanRef() == ref {
			return u.asInPass(loop, pass)
		}
	}
	refs := []string{ref}
	if subject.Retired {
		refs = []string{ref + state.RetiredMark, ref}
	}
	for _, ref := range refs {
		for depth := len(scope); depth >= 0; depth-- {
			t := graph.NewestUnder(u.d, ref, scope[:depth])
			if t == nil || !within(t, scope[:depth]) {
				continue
			}
			otherPass := depth < len(scope) && depth < len(t.Scope) && t.Scope[depth].Loop == scope[depth].Loop
			if !otherPass && len(t.Scope.Batches()) <= depth {
				return t
			}
			break
		}
	}
	return nil
}

// asInPass returns a DO_WHILE attempt as it was during one of its passes, and a FOR_EACH as it is.
func (u *undoing) asInPass(loop *state.Task, pass state.Pass) *state.Task {
	if pass.Batch || pass.Number == loop.Loop.Pass && !loop.Retired {
		return loop
	}
	then, node := new(*loop), u.d.node(loop)
	then.Loop.Pass = pass.Number
	if kept := u.d.items.find(state.RunItemSelect{Kind: state.PassItems, IDs: []string{passID(loop, pass.Number)}}); len(kept) > 0 {
		then.Output = state.Payload{Data: kept[0].Body}
	} else if items, _ := u.d.loopItems(loop, node, u.d.expressions.parameters(loop, node)); pass.Number <= len(items) {
		then.Output = u.d.passOutput(loop, pass.Number, items) // the compensate came after the pass
	}
	return then
}

// keepItem stores the item of a loop's new pass for its undoing, since the list that it came from may change.
func (u *undoing) keepItem(loop *state.Task) {
	node := u.d.node(loop)
	if node.Kind == model.TypeDoWhile && node.Plan.Compensates() && slices.ContainsFunc(node.Inner(), hasCompensation) {
		u.d.items.put(state.RunItem{Kind: state.PassItems, ID: passID(loop, loop.Loop.Pass), Body: loop.Output.Data})
	}
}

func hasCompensation(node *plan.Node) bool { return node.Compensation != nil }

func passID(loop *state.Task, pass int) string { return fmt.Sprint(loop.N, " ", pass) }
