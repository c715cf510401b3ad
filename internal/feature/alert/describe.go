package alert

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxLogLines  = 20
	maxLineRunes = 1000
	maxWaits     = 10
)

// describe adds what takes further reads, and so is left until it is known that an alert is not merely counted.
func (e *evaluation) describe(f *draft) (err error) {
	switch {
	case f.Described:
	case f.Alert.FailedTask != nil:
		err = e.describeFailure(&f.Alert)
	case f.Alert.Type == model.AlertRunLate, f.Alert.Type == model.AlertPartitionLate && f.Run != 0:
		err = e.describeWaits(&f.Alert)
	}
	// The run was restarted or removed meanwhile, or its log is too large to read. Trying again would hold up every later alert.
	if fault.IsRefusal(err) {
		err = nil
	}
	if err == nil && !f.Described {
		err = e.findImported(f)
	}
	f.Described = err == nil
	return err
}

// findImported notes the runs of the tasks that an alert tells of, where their ids do not spell those out.
func (e *evaluation) findImported(f *draft) error {
	for _, id := range f.taskIDs() {
		if _, spelled := state.AddressIn(id); spelled || id == "" {
			continue
		}
		if address, err := store.AddressOf(e.ctx, e.host.Store, id); err == nil {
			f.Imported = append(f.Imported, address.Run)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (e *evaluation) describeFailure(alert *model.Alert) error {
	alert.RootCause = &model.RootCause{WorkflowID: alert.WorkflowID, FailedTask: *alert.FailedTask}
	address, err := store.AddressOf(e.ctx, e.host.Store, alert.FailedTask.TaskID)
	if err != nil {
		return err
	}
	for key, selection := address.Run, (state.Select{Numbers: []int{address.N}}); key != 0; {
		var found *state.Task
		if err := e.host.Read(e.ctx, key, func(source graph.Source) { found = innermost(source, selection) }); err != nil {
			return err
		}
		if found == nil {
			break
		}
		if found.Address() != address {
			alert.RootCause = &model.RootCause{WorkflowID: found.RunID, FailedTask: notify.FailedTask(found)}
		}
		key, selection = found.Child.Key, failuresAfter(0)
	}
	return e.addLogs(alert, alert.RootCause.TaskID)
}

// failuresAfter picks the latest failed attempts that follow one. A cause is rarely further back.
func failuresAfter(n int) state.Select {
	return state.Select{After: n, Statuses: state.Unsuccessful[:3], Newest: true, Limit: 200}
}

// innermost returns the first selected attempt that was its task's last or, if that is an operator, the latest failure within it.
func innermost(source graph.Source, selection state.Select) *state.Task {
	for _, t := range source.Select(selection) {
		if t.Retried {
			continue
		}
		node := graph.NodeOf(source, t)
		if node.Class != kind.Operator {
			return t
		}
		within := failuresAfter(t.N)
		if node.Is(kind.Join) { // what it waits for may be older
			within.After = 0
		}
		for _, inner := range source.Select(within) {
			if !inner.Retried && graph.NodeOf(source, inner).Class != kind.Operator {
				return inner
			}
		}
		return t
	}
	return nil
}

// describeWaits prefers the waits that name a cause to those that only point at others.
func (e *evaluation) describeWaits(alert *model.Alert) error {
	entries, err := e.Explainer.Explain(e.ctx, alert.WorkflowID)
	var running string
	for _, entry := range entries {
		if entry.Cause != model.CauseChild && len(alert.Waits) < maxWaits {
			alert.Waits = append(alert.Waits, entry)
		}
		if entry.Cause == model.CauseRunning && running == "" {
			running = entry.TaskID
		}
	}
	if err != nil || running == "" {
		return err
	}
	return e.addLogs(alert, running)
}

func (e *evaluation) addLogs(alert *model.Alert, taskID string) error {
	logs, err := e.host.Store.Logs(e.ctx, taskID)
	for _, line := range logs[max(len(logs)-maxLogLines, 0):] {
		alert.Logs = append(alert.Logs, fmt.Sprintf("%.*s", maxLineRunes, line.Text))
	}
	return err
}
