package decider

import (
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const maxPullBatch = 100

// pullTask completes with the oldest signals of a name. Until there is one it waits in that name's list.
type pullTask struct{ ordinary }

// act is called when the task starts, and when its timeoutSeconds have passed.
func (pullTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	input := d.Open(t.Input)
	name, timeout := text(input, "name"), jsonv.Get(input, "timeoutSeconds")
	if t.Status != model.TaskScheduled {
		if t.ReadyAt != 0 {
			d.items.drop(state.PullItems, sortable(int64(t.N)))
			d.inbox.endPull(t, d.inbox.consumeFor(t))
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
	if taken := d.inbox.consumeFor(t); len(taken) > 0 || text(input, "blocking") == "false" {
		d.inbox.endPull(t, taken)
		return
	}
	d.running(t)
	t.ReadyAt = 0
	if seconds > 0 {
		d.delay(t, millis(seconds))
	}
	d.run.Inbox.Pulled = true
	d.items.put(state.RunItem{Kind: state.PullItems, ID: sortable(int64(t.N)), List: pullList(name), Seq: int64(t.N)})
}

// pullList is never empty, so that the pulls that take any name have a list too.
func pullList(name string) string { return "=" + name }

func (in *inbox) consumeFor(pull *state.Task) []state.RunItem {
	input := in.d.Open(pull.Input)
	size, _ := jsonv.AsInt(jsonv.Get(input, "batchSize"))
	return in.consume(text(input, "name"), int(min(max(size, 1), maxPullBatch)))
}

// endPull cannot abort: the size and depth of signals are bounded before they get here.
func (in *inbox) endPull(t *state.Task, signals []state.RunItem) {
	messages := slice.Map(signals, func(signal state.RunItem) any { return jsonv.Raw(signal.Body) })
	t.Output = state.Payload{Data: jsonv.Encode(jsonv.NewObject("messages", messages, "count", len(messages)))}
	in.d.budget.bytes += len(t.Output.Data)
	in.d.succeed(t, nil)
}

// offer gives each new signal to the pull that has waited longest for it, as far as the budget goes.
func (in *inbox) offer() {
	taken, unwanted := map[int64]bool{}, map[string]bool{}
	signals, upTo := in.unoffered()
	for _, signal := range signals {
		if taken[signal.Seq] || unwanted[signal.List] {
			continue
		}
		if len(taken) > 0 && in.d.budget.spent() {
			in.d.run.Inbox.Offered = signal.Seq - 1
			return
		}
		pull := in.takePull(signal.List)
		if pull == nil {
			unwanted[signal.List] = true
			continue
		}
		consumed := in.consumeFor(pull)
		for _, item := range consumed {
			taken[item.Seq] = true
		}
		in.endPull(in.d.attempts.edit(pull), consumed)
		in.d.budget.steps++
	}
	in.d.run.Inbox.Offered = upTo
}

// takePull takes the oldest open pull that accepts a name out of its list. It returns nil if there is none.
func (in *inbox) takePull(name string) *state.Task {
	oldest := in.firstPull("")
	if name != "" {
		if named := in.firstPull(name); oldest == nil || named != nil && named.N < oldest.N {
			oldest = named
		}
	}
	if oldest != nil {
		in.d.items.drop(state.PullItems, sortable(int64(oldest.N)))
	}
	return oldest
}

// firstPull also clears the list of the attempts that ended in some other way, which leave it to this.
func (in *inbox) firstPull(name string) *state.Task {
	for limit := 1; ; limit *= 4 {
		list := in.d.items.find(state.RunItemSelect{Kind: state.PullItems, List: pullList(name), Limit: limit})
		for _, item := range list {
			if t := in.d.attempts.find(int(item.Seq)); t != nil && t.Status == model.TaskInProgress {
				return t
			}
			in.d.items.drop(item.Kind, item.ID)
		}
		if len(list) < limit {
			return nil
		}
	}
}
