package decider

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// mocked reports whether a test stands in for a task that would otherwise reach outside the run.
func (d *Decision) mocked(t *state.Task, node *plan.Node) bool {
	if d.Mocked != nil && node.Class == kind.System && node.Is(kind.StartsRun|kind.Publishes|kind.AI) && d.Mocked(t) {
		return true
	}
	return len(d.run.Mocked) > 0 && (node.Class == kind.Outgoing || node.Is(kind.StartsRun|kind.Publishes)) &&
		slices.ContainsFunc(d.run.Mocked, func(name string) bool { return IsNamed(t, name) })
}

// MockedIn names a mocked task of a sub-workflow. No reference name holds the separator.
func MockedIn(subWorkflow, name string) string { return subWorkflow + "\x01" + name }

// mockedIn lists the mocked tasks of an attempt's sub-workflow.
func (c *children) mockedIn(n int) (names []string) {
	for _, mocked := range c.d.run.Mocked {
		if outer, name, isInner := strings.Cut(mocked, "\x01"); isInner && IsNamed(c.d.attempts.get(n), outer) {
			names = append(names, name)
		}
	}
	return names
}

// Mock gives an attempt a test's result, as if it had waited and run for the mock's times.
type Mock struct {
	N      int
	Mock   model.TaskMock
	Reason string
}

func (m Mock) apply(d *Decision) error {
	t := d.attempts.find(m.N)
	if t == nil || !t.Open() || d.run.Over() {
		return nil
	}
	t = d.attempts.edit(t)
	const longest = 1 << 40
	ran, queued := min(max(m.Mock.ExecutionTime, 0), longest), min(max(m.Mock.QueueWaitTime, 0), longest)
	if node := d.node(t); ran+queued > 0 {
		t.ScheduledTime, t.ReadyAt, t.Delayed, t.StartDelay = d.Now-queued, 0, false, 0
		if d.deadlines.check(t, node); t.Open() {
			d.running(t)
			t.ScheduledTime, t.StartTime = d.Now-queued-ran, d.Now-ran
			d.deadlines.check(t, node)
		}
	}
	if d.node(t).Is(kind.Metered) {
		d.spendTokens(tokensIn(m.Mock.Output))
	}
	if t.Open() {
		d.update(t, &model.TaskResult{Status: m.Mock.Status, ReasonForIncompletion: m.Reason}, m.Mock.Output)
	}
	return nil
}
