package sim

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// The invariants that actors check too, from the answers that they get.
const (
	acknowledged = "nothing acknowledged is lost"
	oneHolder    = "an attempt has one holder"
	prompt       = "without faults nothing waits for a tick"
)

// invariant is a promise, with the moments at which it is tried. Any of them may be nil.
type invariant struct {
	name string
	// change sees a stored Change, and its run as it was before; that is nil for a new run.
	change func(*world, *run, *state.Change) error
	// claim sees an attempt as a claim left it, and its run as it was before.
	claim func(*world, *run, *state.Task) error
	// run sees a run after each Change.
	run func(*world, *run) error
	// entry sees each entry that a Change writes or deletes, after change has seen that.
	entry func(*world, state.EntryWrite) error
	// owed names something that has yet to happen. The recovery goes on until there is nothing, or fails.
	owed func(*world) error
	// stored may read the real store, after the chaos and again at rest.
	stored func(w *world, atRest bool) error
}

var invariants = []invariant{
	{name: acknowledged, change: buildsOnWhatIsStored, stored: storeMatchesOracle},
	{name: acknowledged, change: storesWhatWasReported},
	{name: oneHolder, claim: claimsOnlyFreeWork},
	{name: "no step is repeated", change: endsOnce, run: namesAreUnique},
	{name: "no step comes early", change: timesOutWhenDue, run: keepsOrder},
	{name: "limits hold", change: admitsWithinLimits, claim: claimsWithinLimits},
	{name: "quotas hold", change: startsWithinQuota},
	{name: "namespaces keep apart", run: keepsToItsNamespace},
	{name: "batches and members keep their bounds", run: boundariesHoldLimits},
	{name: "counters agree with the attempts", run: countersAgree},
	{name: "variables are what the run's tasks have left", run: variablesHaveAuthors},
	{name: "every blob resolves", run: blobsResolve},
	{name: "no run is stranded", run: hasWayForward, stored: queuesMatchOracle},
	{name: "an ended run has no open task or living child", run: leavesNothingBehind},
	{name: "a completed run has run its definition", run: ranItsDefinition},
	{name: "an upgraded run keeps what it has done, and follows its new version", change: followsItsVersion, run: keepsItsRecords},
	{name: "every message arrives", stored: messagesArrived},
	{name: onceEach, change: sendsNewEvents, run: notesInOrder},
	{name: onceEach, change: actsOnce, stored: eventsWereHandled},
	{name: inOrderOnce, change: consumesInOrder, run: pullsAreServed},
	{name: "a run takes a delivery once, and only if it matches", change: takesDeliveriesOnce, stored: deliveriesWereHandled},
	{name: "a task calls one run of an agent", change: callsOneAgent, owed: agentCallsAreOwed},
	{name: "racing signals start one run", change: startsOnce},
	{name: "skills agree with their attempts", run: skillsAgree, stored: skillsReadBack},
	{name: "what is overdue and open has a tag, and nothing else", run: overdueIsTagged},
	{name: "a skill runs once, in order", change: skillsRunOnce, run: skillsKeepOrder},
	{name: "a task consumes only the current run of its partition", change: consumesCurrentRuns, owed: partitionsAreOwed, stored: currentRunsAreStored},
	{name: redoneOnce, stored: redosWereFinished},
	{name: "each effect is kept whole, or undone once", change: undoesOnce, claim: startsNothingUndone, run: keepsOrUndoesAll},
	{name: "effects are undone in reverse order", run: undoesInReverse},
	{name: answeredByAssignees, change: answersFit},
	{name: "the inbox lists the open HUMAN tasks", stored: inboxMatchesOracle},
	{name: "tokens are counted once, and reach every ancestor", run: tokensAddUp, stored: tokensWereReported},
	{name: withinBudget, claim: notesSpentBudget},
	{name: "each ending has its notices, once", change: tellsOfEachEnding},
	{name: deliveredAsCommitted, entry: concludesOnlyWhatArrived, owed: noticesArePending},
	{name: "each trouble raises one alert", change: notesTrouble, entry: raisesOnce, owed: alertsAreOwed},
	{name: firedOnce, change: firesOnce, owed: slotsAreOwed},
	{name: "retention removes what is old and unneeded, and nothing else", change: expiresOnlyWhatIsOld, owed: expiriesAreOwed},
	{name: keptWithItsRun, stored: contentsAreAccountedFor, owed: deletionsOfFilesAreOwed},
	{name: indexedOnce, owed: purgesAreOwed},
	{name: "a job's definitions follow its description", stored: jobMatchesDescription},
	{name: importedOnce, change: importsOnce},
	{name: prompt, change: messagesArePrompt},
}

func (i invariant) debtOf(w *world) error {
	if i.owed == nil {
		return nil
	}
	return i.owed(w)
}

func (w *world) isOwed() bool {
	return slices.ContainsFunc(invariants, func(i invariant) bool { return i.debtOf(w) != nil })
}

// check tries one moment of every invariant. r, if not nil, is shown with a violation.
func (w *world) check(r *run, try func(invariant) error) {
	for _, i := range invariants {
		if w.over {
			return
		}
		if err := try(i); err != nil && r != nil {
			w.fail(i.name, "%v\n%s", err, w.oracle.describeRun(r))
		} else if err != nil {
			w.fail(i.name, "%v", err)
		}
	}
}

func (w *world) inspect(atRest bool) {
	w.check(nil, func(i invariant) error { return ask(i.stored, w, atRest) })
}

func ask[A any](moment func(*world, A) error, w *world, a A) error {
	if moment == nil {
		return nil
	}
	return moment(w, a)
}

func ask2[A, B any](moment func(*world, A, B) error, w *world, a A, b B) error {
	if moment == nil {
		return nil
	}
	return moment(w, a, b)
}
