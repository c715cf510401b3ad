package decider

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const maxPullBatch = 100

// pullTask completes with the oldest signals of a name. Until there is one it stands in that name's line.
type pullTask struct{ ordinary }

// act is called when the task starts, and when its timeoutSeconds have passed.
func (pullTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	input := d.Open(t.Input)
	name, timeout := text(input, "name"), member(input, "timeoutSeconds")
	if t.Status != model.TaskScheduled {
		if t.ReadyAt != 0 {
			d.dropItem(state.PullItems, sortable(int64(t.N)))
			d.endPull(t, d.consumeFor(t))
		}
		return
	}
	if err := plan.CheckName("The input 'name'", name); err != nil {
		d.fail(t, model.TaskFailedWithTerminalError, err.Error())
		return
	}
	seconds, isNumber := jsonv.AsInt(timeout)
	if !jsonv.IsNull(timeout) && (!isNumber || seconds < 0) {
		d.fail(t, model.TaskFailedWithTerminalError, "The input 'timeoutSeconds' must be a number, from 0")
		return
	}
	if taken := d.consumeFor(t); len(taken) > 0 || text(input, "blocking") == "false" {
		d.endPull(t, taken)
		return
	}
	d.running(t)
	if t.ReadyAt = 0; seconds > 0 {
		d.delay(t, millis(seconds))
	}
	d.run.Inbox.Pulled = true
	d.putItem(state.RunItem{Kind: state.PullItems, ID: sortable(int64(t.N)), List: pullLine(name), Seq: int64(t.N)})
}

// pullLine is never empty, so that the pulls that take any name have a line too.
func pullLine(name string) string { return "=" + name }

func (d *Decision) consumeFor(pull *state.Task) []state.RunItem {
	input := d.Open(pull.Input)
	size, _ := jsonv.AsInt(member(input, "batchSize"))
	return d.consume(text(input, "name"), int(min(max(size, 1), maxPullBatch)))
}

// endPull cannot abort, which would lose the signals: their size and depth are bounded before they get here.
func (d *Decision) endPull(t *state.Task, signals []state.RunItem) {
	messages := make([]any, len(signals))
	for i, signal := range signals {
		messages[i] = jsonv.Raw(signal.Body)
	}
	t.Output = state.Payload{Data: jsonv.Encode(jsonv.NewObject("messages", messages, "count", len(messages)))}
	d.bytes += len(t.Output.Data)
	d.succeed(t, nil)
}

// offerSignals gives each new signal to the pull that has waited longest for it, as far as the budget goes.
func (d *Decision) offerSignals() {
	taken, unwanted := map[int64]bool{}, map[string]bool{}
	signals, upTo := d.unoffered()
	for _, signal := range signals {
		if taken[signal.Seq] || unwanted[signal.List] {
			continue
		}
		if len(taken) > 0 && d.spent() {
			d.run.Inbox.Offered = signal.Seq - 1
			return
		}
		pull := d.takePull(signal.List)
		if unwanted[signal.List] = pull == nil; pull == nil {
			continue
		}
		consumed := d.consumeFor(pull)
		for _, item := range consumed {
			taken[item.Seq] = true
		}
		d.endPull(d.edit(pull), consumed)
		d.steps++
	}
	d.run.Inbox.Offered = upTo
}

// takePull takes the oldest open pull that accepts a name out of its line. It returns nil if there is none.
func (d *Decision) takePull(name string) *state.Task {
	oldest := d.firstPull("")
	if name != "" {
		if named := d.firstPull(name); oldest == nil || named != nil && named.N < oldest.N {
			oldest = named
		}
	}
	if oldest != nil {
		d.dropItem(state.PullItems, sortable(int64(oldest.N)))
	}
	return oldest
}

// firstPull also clears the line of the records that ended in some other way, which leave it to this.
func (d *Decision) firstPull(name string) *state.Task {
	for limit := 1; ; limit *= 4 {
		line := d.Items(state.RunItemSelect{Kind: state.PullItems, List: pullLine(name), Limit: limit})
		for _, item := range line {
			if t := d.find(int(item.Seq)); t != nil && t.Status == model.TaskInProgress {
				return t
			}
			d.dropItem(item.Kind, item.ID)
		}
		if len(line) < limit {
			return nil
		}
	}
}
