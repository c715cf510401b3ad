package decider

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// upgrades moves a run to another version of its workflow, without rewriting its attempts. An attempt keeps the plan that it
// was made from, and finds its place in the run's plan by its ref. The rest of the decider calls on it only here:
//
//   - Whatever follows an attempt of an earlier version: isStale, renewed and refresh (upgrade_attempts.go).
//   - An operator that goes on: carry. A DAG numbers its members through state.Carried.
//   - New tasks behind the flow: stepsOver, wentPast and recount (upgrade_passed.go).
type upgrades struct{ d *Decision }

// Upgrade makes an open, FAILED or TIMED_OUT run follow another version of its workflow.
// It fails with fault.ErrConflict, having changed nothing, if what the run has done does not fit that version.
type Upgrade struct {
	To     *plan.Plan
	DryRun bool

	Result model.Upgrade
	// misfit is the cause of a conflict, in words that name no run.
	misfit string
}

func (u *Upgrade) apply(d *Decision) error {
	u.Result, u.misfit = model.Upgrade{From: d.run.Version, To: u.To.Def.Version, Passed: []string{}}, ""
	switch {
	case d.closed():
		u.misfit = "it is " + string(d.run.Status)
	case d.run.Undo.Active():
		u.misfit = "it is undoing its tasks"
	case u.Result.From == u.Result.To:
	default:
		var forbidden error
		if u.misfit, forbidden = u.move(d); forbidden != nil {
			return forbidden
		}
	}
	if u.misfit != "" {
		return fault.Conflict("cannot upgrade workflow %s to version %d: %s", d.run.ID, u.Result.To, u.misfit)
	}
	return nil
}

// move says why the run cannot move, or returns "". A dry run moves too and is rolled back, so that it meets the same refusals.
func (u *Upgrade) move(d *Decision) (misfit string, forbidden error) {
	from, to := d.plan(), must(d.world.StorePlan(u.To))
	records := d.upgrades.readRecords(from, to)
	if misfit := d.upgrades.misfit(from, to, records); misfit != "" {
		return misfit, nil
	}
	before, after := d.upgrades.passedIn(from, records), d.upgrades.passedIn(to, records)
	if err := d.upgrades.checkApprovals(from, to, records, before, after); err != nil {
		return "", err
	}
	for _, node := range to.Nodes {
		if after[node.Ref] && !before[node.Ref] {
			u.Result.Passed = append(u.Result.Passed, node.Ref)
		}
	}
	const rolledBack = "a dry run"
	d.budget.stepBytes = 0
	misfit = d.atomically(nil, func() {
		d.upgrades.follow(from, to, after)
		if u.DryRun {
			abort(rolledBack)
		}
	})
	if misfit == rolledBack {
		return "", nil
	}
	d.remask()
	return misfit, nil
}

// follow gives the run its new plan.
func (u upgrades) follow(from, to *plan.Plan, passed map[string]bool) {
	run := &u.d.run
	masked := len(run.Masked)
	u.d.disarmCarriers(to)
	u.d.adopt(to)
	if len(run.Masked) > masked {
		run.RemaskFrom = 1
	}
	u.addVariables(to.Def.Variables)
	run.Upgrades = state.Upgrades{Count: run.Upgrades.Count + 1, Passed: outermost(to, passed)}
	run.UpdateTime = u.d.Now

	if from.Def.TimeoutSeconds != to.Def.TimeoutSeconds || from.Def.TimeoutPolicy != to.Def.TimeoutPolicy {
		run.Overdue = false
	}
	if !u.d.ended() { // reopening carries those of an ended run
		u.carryUnderWay(from)
	}
}

// addVariables gives the variables that the run lacks their initial values.
func (u upgrades) addVariables(initial model.Object) {
	added := asObject(jsonv.Raw(initial))
	for key := range u.d.payloads.object(u.d.run.Variables).All() {
		added.Delete(key)
	}
	if added.Len() == 0 {
		return
	}
	variables, err := u.d.variables.with(added)
	if err != nil {
		abort("its variables would pass the limit of %d KB", maxVariablesBytes>>10)
	}
	u.d.run.Variables = variables
}

// verdict is apply for a rollout.
func (u *Upgrade) verdict(d *Decision) (verdict model.SkillVerdict, reason string, err error) {
	switch err := u.apply(d); {
	case u.Result.From == u.Result.To:
		return model.RolloutSame, "", nil
	case u.misfit != "":
		return model.RolloutIncompatible, u.misfit, nil
	case err != nil:
		return "", "", err
	}
	return model.RolloutUpgraded, "", nil
}

func quoted(node *plan.Node) string { return fmt.Sprintf("%.100q", node.Ref) }
