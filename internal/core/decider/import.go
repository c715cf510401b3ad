package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Import creates a run from Conductor's record of it. It takes no step: what is left to do stays on the agenda, for the next decision.
// The other runs of its Family are imported by decisions of their own, parents first, and all commit together.
type Import struct {
	Key        state.Key
	Record     *model.Workflow
	Plan       *plan.Plan
	Classifier string
	// Family has every run of the family by its id, and Logs the lines of their tasks by theirs.
	Family map[string]*Import
	Logs   map[string][]model.TaskExecLog

	// Children are the sub-workflows that it has, and so the next to be imported.
	Children []*Import
	// parent is set by the parent's import.
	parent *importedParent
}

// importedParent is what a sub-workflow inherits.
type importedParent struct {
	run     *state.Run
	attempt *state.Task
	secrets []string
}

func (im *Import) apply(d *Decision) error {
	d.StopAt, d.slotMode, im.Children = 1, state.SlotRegardless, nil
	if reason := try(func() {
		im.begin(d)
		newRebuilder(d, im).rebuild()
	}); reason != "" {
		return &DirtyError{fault.Invalid("%s", reason)}
	}
	return nil
}

func (im *Import) begin(d *Decision) {
	record := im.Record
	started := cmp.Or(record.CreateTime, record.StartTime)
	switch {
	case !model.Known(record.Status):
		abort("it has no status")
	case started <= 0:
		abort("it has no createTime")
	case record.ExternalInputPayloadStoragePath != "" || record.ExternalOutputPayloadStoragePath != "":
		abort("its input or output is in external storage")
	}
	d.run = state.Run{
		Key: im.Key, ID: record.WorkflowID, Status: model.WorkflowRunning, Classifier: im.Classifier,
		CorrelationID: model.Value(record.CorrelationID), IdempotencyKey: record.IdempotencyKey,
		StartTime: started, UpdateTime: d.Now, Input: state.Payload{Data: record.Input}, Variables: state.Payload{Data: record.Variables},
		RunDetail: state.RunDetail{
			Priority: record.Priority, Domains: record.TaskToDomain, CreatedBy: model.Value(record.CreatedBy), LastRetried: record.LastRetriedTime,
			Origin: state.Origin{Event: record.Event}, Vetted: true,
		},
	}
	if parent := im.parent; parent != nil {
		d.run.ParentID, d.run.ParentTask, d.run.ParentAlias = parent.run.ID, parent.attempt.Address(), parent.attempt.ID()
		d.run.Depth, d.run.Root, d.run.Fair = parent.run.Depth+1, cmp.Or(parent.run.Root, parent.run.Key), parent.run.FairKey()
		d.run.Secrets = parent.secrets
		d.mask(parent.run.Masked)
		d.reportDue = parent.attempt.Open() && record.Status.Terminal() // Conductor had not told the parent yet
	}
	d.adopt(im.Plan)
	d.run.Input = state.Payload{Data: record.Input} // Conductor has applied the inputTemplate, as far as it does
	d.disarmFirstInput(im.Plan)
	if d.run.Status = record.Status; d.ended() {
		d.run.EndTime, d.run.Output, d.run.Reason = cmp.Or(record.EndTime, d.Now), state.Payload{Data: record.Output}, clipReason(record.ReasonForIncompletion)
	}
}

// adoptChild links a SUB_WORKFLOW attempt with the run that it started. An ended one may have been removed from Conductor.
func (im *Import) adoptChild(d *Decision, t *state.Task, id string) {
	t.Child.ID = id
	child := im.Family[id]
	switch {
	case child == nil && t.Open():
		abort("the sub-workflow %.100s of task %s is missing", id, t.Name())
	case child == nil:
		return
	case child.parent != nil, child.Record.ParentWorkflowID != d.run.ID:
		abort("task %s names the sub-workflow %s, which is another's", t.Name(), id)
	}
	t.Child.Key = child.Key
	secrets := slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.run.Secrets, im.Plan.Secrets))))
	child.parent = &importedParent{run: &d.run, attempt: t, secrets: secrets}
	im.Children = append(im.Children, child)
	d.maskArrived(child.Record.Output, child.maskedBelow(map[*Import]bool{}))
}

// maskedBelow lists the keys that a run's definition hides, and those of its sub-workflows.
func (im *Import) maskedBelow(seen map[*Import]bool) []string {
	seen[im] = true
	keys := slices.Clone(im.Plan.Def.MaskedFields)
	for _, record := range im.Record.Tasks {
		if child := im.Family[record.SubWorkflowID]; child != nil && !seen[child] {
			keys = append(keys, child.maskedBelow(seen)...)
		}
	}
	return keys
}
