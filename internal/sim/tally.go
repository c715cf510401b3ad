package sim

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// count tallies the features that a Change shows.
func (w *world) count(change *state.Change) {
	note := func(what string, happened bool) {
		if happened {
			w.tally[what]++
		}
	}
	note("erasure", change.Erase)
	note("joined child", change.Joined)
	note("blob", len(change.Blobs) > 0)
	if after := change.After; after != nil {
		note("stored agenda", after.HasPending && after.Status == model.WorkflowRunning)
		note("ended over budget", after.Tokens.OverBudget == after.Key)
		note("tokens of a child", after.Tokens.Below.TotalTokens > 0)
		note("stored cancellation", after.Draining)
		note("foreign child", change.Before == nil && after.Caller.Namespace != "")
		note("foreign child obeys", change.Before != nil && after.Caller.Namespace != "" && after.Stamp > change.Before.Stamp)
		note("run "+string(after.Status), change.Before == nil || change.Before.Status != after.Status)
	}
	for _, sent := range change.Sent {
		note("order to retry", bytes.Contains(sent.Body, []byte(`"retry":true`)))
	}
	for _, write := range change.Tasks {
		if t := write.After; t != nil {
			note("task "+w.oracle.node(t).Kind, write.Before == nil)
			note("task "+string(t.Status), write.Before == nil || write.Before.Status != t.Status)
			note("nested pass", len(t.Scope) > 1)
			note("skill in a loop", t.IsSkill() && len(t.Scope) > 0)
			note("retired attempt", t.Retired)
			note("undoing in a batch", t.Undoes != 0 && t.Scope.Innermost().Batch)
			note("undoing in a skill", t.Undoes != 0 && t.InSkill != 0)
			note("undone in doubt", t.Undone && t.Status != model.TaskCompleted)
			note("child resumed in a batch", t.Deferred && t.Child.Key != 0)
			note("pruning", t.Loop.Pruning)
			note("chunked fork", t.Fan.Expanding)
			note("domain", t.Domain != "")
		}
	}
}
