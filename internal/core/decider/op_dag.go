package decider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// dagOperator starts each member once those that it depends on have succeeded.
type dagOperator struct{ waiter }

func (o dagOperator) open(d *Decision, t *state.Task, node *plan.Node) {
	t.Members = strings.Repeat(string(state.MemberUnstarted), len(node.Units))
	o.waiter.open(d, t, node)
}

func (dagOperator) act(d *Decision, t *state.Task, node *plan.Node) {
	letters := slices.Concat([]byte(t.Members), slices.Repeat([]byte{state.MemberUnstarted}, max(len(node.Units)-len(t.Members), 0)))
	members := make([]byte, len(node.Units)) // as they are listed, which after an upgrade is not as they are numbered
	for i := range members {
		members[i] = letters[t.MemberAt(i)-1]
	}
	unmet := func(need int) bool { return need < 0 || members[need] != state.MemberSucceeded }
	again, begun := false, 0
	for i, unit := range node.Units {
		if members[i] != state.MemberUnstarted || slices.ContainsFunc(unit.Needs, unmet) {
			continue
		}
		if d.budget.chunkEnds(begun) {
			again = true
			break
		}
		begun++
		members[i] = state.MemberRunning
		if d.start(unit.First, unitPosition(t, t.MemberAt(i))) == nil {
			members[i], again = state.MemberSucceeded, true // it is skipped, which may free an earlier one
		}
		letters[t.MemberAt(i)-1] = members[i]
	}
	t.Members = string(letters)
	failed, blocked := strings.Count(string(members), string(state.MemberFailed)), strings.Count(string(members), string(state.MemberUnstarted))
	switch {
	case again:
		d.agenda.add(t)
	case slices.Contains(members, state.MemberRunning):
	case failed+blocked == 0:
		d.succeed(t, nil)
	default:
		d.fail(t, model.TaskFailed, fmt.Sprintf("%d of %d tasks failed and %d could not start%s", failed, len(members), blocked, d.boundaries.firstFailure(t)))
	}
}
