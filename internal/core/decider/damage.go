package decider

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// An open run goes no further than a part of it that cannot be read. An ending, and a removal, do without that part.

// refuseDamaged returns its attempts.
func (a *attempts) refuseDamaged(tasks ...*state.Task) []*state.Task {
	for _, t := range tasks {
		if t.Damaged() && !a.d.ended() {
			graph.Abort(fmt.Errorf("task %s is %w: terminate, restart or remove its workflow", t.ID(), state.ErrDamaged))
		}
	}
	return tasks
}

func (d *Decision) plan() *plan.Plan {
	if !d.ended() && d.run.Damaged() {
		graph.Abort(fmt.Errorf("workflow %s is %w: terminate or remove it", d.run.ID, state.ErrDamaged))
	}
	return d.Plan(d.run.Plan)
}

// Plan implements graph.Source.
func (d *Decision) Plan(hash string) *plan.Plan {
	p, err := d.world.Plan(hash)
	if d.ended() && isLost(err) {
		return plan.Blank()
	}
	return must(p, err)
}

func isLost(err error) bool {
	return errors.Is(err, state.ErrDamaged) || errors.Is(err, fault.ErrNotFound)
}
