package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	alertURL = "http://alerts.invalid/"

	// The names of the rules.
	failedRule, groupedRule, lateRule, backlogRule, silenceRule, missedRule = "failed", "grouped", "late", "backlog", "silence", "missed"
	partitionRule, notUndoneRule                                            = "partition", "not-undone"

	lateMillis, backlogMillis = 3000, 1000
	// startLagMillis is how long the rule of late runs gives a start to commit.
	startLagMillis = 1000
)

// alertLog holds what should have been raised, and what has been.
type alertLog struct {
	// failures and notUndone count, by run, its failures and those of its compensation.
	failures, notUndone map[string]bounds
	partition           partitionWatch
	// slowStarts marks the runs whose start was committed too late to be watched.
	slowStarts map[string]bool
	raised     map[trouble]int
	// lastBacklog is when one was last raised.
	lastBacklog int64
}

// trouble is what an alert is about.
type trouble struct {
	rule, runID string
	slot        int64
}

func newAlertLog() alertLog {
	return alertLog{failures: map[string]bounds{}, notUndone: map[string]bounds{}, slowStarts: map[string]bool{}, raised: map[trouble]int{}}
}

func (w *world) alertRules() []*model.AlertRule {
	rules := []*model.AlertRule{
		{Name: failedRule, Type: model.AlertRunFailed},
		{Name: groupedRule, Type: model.AlertRunFailed, GroupSeconds: new(int64(2))},
		{Name: lateRule, Type: model.AlertRunLate, Seconds: lateMillis / 1000},
		{Name: backlogRule, Type: model.AlertQueueOld, Seconds: backlogMillis / 1000, TaskType: taskTypes[0]},
		{Name: silenceRule, Type: model.AlertNoPoller, Seconds: 2, TaskType: "unserved"},
		{Name: notUndoneRule, Type: model.AlertCompensationFailed},
	}
	if w.watchesPartition() {
		rules = append(rules, latePartitionRule())
	}
	if w.has(withSchedules) {
		rules = append(rules, &model.AlertRule{Name: missedRule, Type: model.AlertScheduleMissed, Seconds: 1, ScheduleName: scheduleName})
	}
	for _, rule := range rules {
		if rule.URL = alertURL; rule.GroupSeconds == nil {
			rule.GroupSeconds = new(int64(0))
		}
	}
	return rules
}

func (w *world) registerAlerts() {
	if w.has(withAlerts) {
		for _, rule := range w.alertRules() {
			w.saveRule(rule)
		}
	}
}

func (w *world) saveRule(rule *model.AlertRule) {
	w.mustAsk("save the rule "+rule.Name, func(ctx context.Context, n *node) error { return n.alerts.SaveRule(ctx, rule) })
}

// redeployRules saves rules again as they are, which must neither lose nor repeat an alert.
func (w *world) redeployRules() {
	w.sleep(w.between(200, 3000))
	w.saveRule(oneOf(w.random, w.alertRules()...))
}

func isFailure(status model.WorkflowStatus) bool {
	return status == model.WorkflowFailed || status == model.WorkflowTimedOut
}

func notesTrouble(w *world, r *run, change *state.Change) error {
	if !w.has(withAlerts) {
		return nil
	}
	l, after, endings := &w.alertLog, change.After, endingsIn(r, change)
	notUndone := failedUndoingsIn(r, after, endings)
	if after == nil {
		after = r.Run
	} else if !isFailure(after.Status) {
		endings = bounds{0, endings.most - endings.least}
	}
	l.failures[after.ID], l.notUndone[after.ID] = l.failures[after.ID].plus(endings), l.notUndone[after.ID].plus(notUndone)
	l.partition.note(after, w.now)
	if r == nil {
		l.slowStarts[after.ID] = w.now+clockSlack > after.StartTime+startLagMillis
	}
	return nil
}

// failedUndoingsIn says how often a run, or a round of its compensation, has ended in a Change with something not undone.
func failedUndoingsIn(r *run, after *state.Run, endings bounds) (failed bounds) {
	if after == nil {
		return endings
	}
	var before state.Run
	if r != nil {
		before = *r.Run
	}
	stands := func(run *state.Run) bool {
		return run.Status.Terminal() && !run.Undo.Active() && run.Undo.Status == model.CompensationFailed
	}
	rounds := max(after.Undo.Round-before.Undo.Round, 0)
	switch {
	case stands(after) && !stands(&before):
		return bounds{1, 1 + endings.most - endings.least + rounds}
	case stands(after), after.Generation != before.Generation, rounds > 0: // another round may hide one that failed
		return bounds{0, endings.most + rounds}
	}
	return failed
}

// raisesOnce holds that an alert has a cause for which there has been none.
func raisesOnce(w *world, write state.EntryWrite) error {
	if !isNewNotice(write) || parse[notice](write.Body).URL != alertURL {
		return nil
	}
	l, alert := &w.alertLog, parse[model.Alert](parse[notice](write.Body).Body)
	about, r := trouble{alert.Rule, alert.WorkflowID, alert.ScheduledTime}, w.oracle.byID[alert.WorkflowID]
	if alert.Rule == groupedRule || alert.Rule == partitionRule {
		about.runID = ""
	}
	w.logf("the rule %s raises %s", alert.Rule, alert.Message)
	w.tally["alert "+alert.Rule]++
	l.raised[about] += alert.Count
	most := 1
	switch alert.Rule {
	case failedRule:
		most = l.failures[r.ID].most
	case notUndoneRule:
		most = l.notUndone[r.ID].most
	case partitionRule:
		if err := w.partitionWasLate(); err != nil {
			return err
		}
	case groupedRule:
		most = 0
		for _, failures := range l.failures {
			most += failures.most
		}
		if alert.Count > 1 {
			w.tally["alerts in a group"]++
		}
	case lateRule:
		if w.now+clockSlack < r.history[0].StartTime+lateMillis {
			return fmt.Errorf("%s is called late after %d ms", r.label, w.now-r.history[0].StartTime)
		}
		most += r.Generation
	case backlogRule:
		return w.backlogWasGone()
	}
	if l.raised[about] > most {
		return fmt.Errorf("%+v was raised %d times, for at most %d causes: %s", about, l.raised[about], most, alert.Message)
	}
	return nil
}

func (l *alertLog) raisedFailures(w *world) (count int) {
	for _, r := range w.oracle.runs {
		count += l.raised[trouble{rule: failedRule, runID: r.ID}]
	}
	return count
}

// backlogWasGone fails if a task has been waiting too long ever since the last alert of a backlog.
func (w *world) backlogWasGone() error {
	last := w.alertLog.lastBacklog
	w.alertLog.lastBacklog = w.now
	for _, t := range w.oracle.openTasks(func(t *state.Task) bool { return t.Type == taskTypes[0] }) {
		if work := w.oracle.byKey[t.Run].work[t.N]; work != nil && work.Ready && w.oracle.written[t.Address()]+backlogMillis+clockSlack < last {
			return fmt.Errorf("the backlog was raised again, though %s has waited all along", describeTask(t))
		}
	}
	return nil
}

func alertsAreOwed(w *world) error {
	if !w.has(withAlerts) {
		return nil
	}
	l := &w.alertLog
	if queued := len(w.entries["alert-failure"]); queued > 0 {
		return fmt.Errorf("%d failures have not been put to the rules", queued)
	}
	for _, r := range w.oracle.runs {
		if raised := l.raised[trouble{rule: failedRule, runID: r.ID}]; raised < l.failures[r.ID].least {
			return fmt.Errorf("%s failed %d times, and raised %d alerts", r.label, l.failures[r.ID].least, raised)
		}
		if raised := l.raised[trouble{rule: notUndoneRule, runID: r.ID}]; raised < l.notUndone[r.ID].least {
			return fmt.Errorf("undoing %s failed %d times, and raised %d alerts", r.label, l.notUndone[r.ID].least, raised)
		}
		// Undoing a run that has ended, and terminating that, moves its end.
		moved := func(old *state.Run) bool {
			return old.StartTime != r.StartTime || old.EndTime != 0 && old.EndTime != r.EndTime
		}
		watched := r.present() && r.Generation == 0 && !l.slowStarts[r.ID] && !slices.ContainsFunc(r.history, moved)
		if watched && r.EndTime > r.StartTime+lateMillis && l.raised[trouble{rule: lateRule, runID: r.ID}] == 0 {
			return fmt.Errorf("%s took %d ms, and raised no alert", r.label, r.EndTime-r.StartTime)
		}
	}
	if single, grouped := l.raisedFailures(w), l.raised[trouble{rule: groupedRule}]; single != grouped {
		return fmt.Errorf("%d failures were raised singly, and %d in groups", single, grouped)
	}
	if l.raised[trouble{rule: silenceRule}] == 0 {
		return fmt.Errorf("nobody polls, and the rule %s has not said so", silenceRule)
	}
	return cmp.Or(w.latePartitionIsOwed(), w.missedSlotsAreOwed())
}

func (w *world) missedSlotsAreOwed() error {
	for _, x := range w.executions() {
		if w.timetable.isSlot(x.ScheduledTime) && x.State != model.ExecutionExecuted && w.alertLog.raised[trouble{rule: missedRule, slot: x.ScheduledTime}] == 0 {
			return fmt.Errorf("the slot %d is %s, and raised no alert", x.ScheduledTime, x.State)
		}
	}
	return nil
}
