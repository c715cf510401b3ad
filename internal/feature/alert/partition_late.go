package alert

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/model"
)

// checkPartitions raises the partition of each day that was not complete at its time, also on the days when no node checked.
func (e *evaluation) checkPartitions(row *ruleRow) (next int64, err error) {
	d, err := deadlineOf(row.Rule)
	if err != nil {
		return 0, err
	}
	for range pageSize {
		due := d.of(max(row.Cursor, row.Since))
		if due > e.now {
			return due, nil
		}
		name := calendar.Expand(cmp.Or(row.Rule.Partition, model.Yesterday), time.UnixMilli(due).In(d.zone))
		if err := e.checkPartition(row, state.Partition{Workflow: row.Rule.WorkflowName, Name: name}, due, d.zone); err != nil {
			return 0, err
		}
		row.Cursor = due
	}
	return e.now, nil
}

func (e *evaluation) checkPartition(row *ruleRow, p state.Partition, due int64, zone *time.Location) error {
	late, _, err := e.Explainer.Upstream(e.ctx, p)
	if err != nil {
		return err
	}
	f := draft{Alert: model.Alert{WorkflowName: p.Workflow, Partition: p.Name}}
	f.Alert.Link = e.ConsoleURL + "/partitions?" + url.Values{"workflow": {p.Workflow}, "partition": {p.Name}}.Encode()
	if late.WorkflowID != "" {
		switch run, err := e.host.Header(e.ctx, late.WorkflowID); {
		case errors.Is(err, fault.ErrNotFound):
		case err != nil:
			return err
		case run.Status == model.WorkflowCompleted && run.EndTime <= due:
			return nil
		default:
			f = e.about(run)
		}
	}
	f.Alert.Message = fmt.Sprintf("the partition %s of %s was not complete by %s: it %s", p.Name, p.Workflow, instant(due, zone), standing(late))
	holder, err := e.holdUp(late)
	if err != nil {
		return err
	}
	if holder != late {
		f.Alert.HeldUpBy = holder
		f.Alert.Message += fmt.Sprintf(", and is held up by the partition %s of %s, which %s", holder.Partition, holder.WorkflowName, standing(holder))
	}
	return e.raise(row, f)
}

func standing(u *model.Upstream) string {
	if u.WorkflowID == "" {
		return "has no run"
	}
	return "is " + string(u.Status)
}

// holdUp goes upstream from a partition, along those that are not complete, to the one that needs no other.
func (e *evaluation) holdUp(from *model.Upstream) (*model.Upstream, error) {
	seen := map[model.Upstream]bool{*from: true}
	for from.Namespace == "" && from.Status != model.WorkflowCompleted && len(seen) <= pageSize {
		needs, err := e.needsOf(from)
		if err != nil && !fault.IsRefusal(err) {
			return nil, err
		}
		next := from
		for _, need := range needs {
			if need.Status != model.WorkflowCompleted && !seen[*need] {
				next = need
				break
			}
		}
		if next == from {
			break
		}
		from, seen[*next] = next, true
	}
	return from, nil
}

// needsOf lists what an open run waits for now. Of a partition without one, it lists what the latest definition will wait for.
func (e *evaluation) needsOf(u *model.Upstream) (needs []*model.Upstream, err error) {
	if u.WorkflowID != "" && !u.Status.Terminal() {
		waits, err := e.Explainer.Explain(e.ctx, u.WorkflowID)
		for _, wait := range waits {
			if wait.Upstream != nil {
				needs = append(needs, wait.Upstream)
			}
		}
		return needs, err
	}
	view, err := e.host.Catalog.Fresh(e.ctx)
	if err != nil {
		return nil, err
	}
	def, err := view.Workflow(e.ctx, u.WorkflowName, nil)
	if err != nil {
		return nil, err
	}
	for _, need := range kind.NeedsOf(def) {
		// A namespace knows how another's partition stands only once it has waited for it.
		name, known := calendar.MoveDate(u.Partition, need.OffsetDays)
		if !known || !need.Relative || need.Namespace != "" && need.Namespace != e.host.Namespace() {
			continue
		}
		upstream, _, err := e.Explainer.Upstream(e.ctx, state.Partition{Workflow: need.Workflow, Name: name})
		if err != nil {
			return nil, err
		}
		needs = append(needs, upstream)
	}
	return needs, nil
}
