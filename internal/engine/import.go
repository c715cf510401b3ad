package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Import stores a family of Conductor's runs in one transaction, with the aliases of its tasks and the mark in its note.
// It starts nothing: the runs go on in later steps, as any that have an agenda.
func (e *Engine) Import(ctx context.Context, request *model.RunImport) (*model.ImportResult, error) {
	if err := validate.RunImport(request); err != nil {
		return nil, err
	}
	if e.store.LowOnSpace() {
		return nil, fault.Unavailable("the disk is nearly full: running workflows go on, but no new one is imported")
	}
	const tries = 3
	for try := 1; ; try++ {
		result, err := e.tryImport(ctx, request)
		switch {
		case errors.Is(err, store.ErrEntry):
			return nil, fault.Conflict("another import has changed the note on workflow %s, or has brought a task with one of its ids", request.Runs[0].WorkflowID)
		case !errors.Is(err, store.ErrStale):
			return result, err
		case try == tries: // the next try gets other keys, or finds the run that has an id
			return nil, fault.Unavailable("the workflows could not be imported: %v", err)
		}
	}
}

func (e *Engine) tryImport(ctx context.Context, request *model.RunImport) (*model.ImportResult, error) {
	view, err := e.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	family, plans := map[string]*decider.Import{}, map[*decider.Import]*knownPlan{}
	logs := map[string][]model.TaskExecLog{}
	for _, line := range request.Logs {
		logs[line.TaskID] = append(logs[line.TaskID], line)
	}
	for _, record := range request.Runs {
		im := &decider.Import{Record: record, Family: family, Logs: logs}
		if im.Key, err = e.keyForImport(ctx, record.WorkflowID); err != nil {
			return nil, err
		}
		known, err := e.planForImport(ctx, view, record)
		if err != nil {
			return nil, cannotImport(record, err)
		}
		im.Plan, im.Classifier, plans[im], family[record.WorkflowID] = known.Plan, known.classifier, known, im
	}

	var decided []joinedChild
	for due := []*decider.Import{family[request.Runs[0].WorkflowID]}; len(due) > 0; due = append(due[1:], due[0].Children...) {
		member, err := e.decideImport(ctx, view, due[0], plans[due[0]])
		if err != nil {
			return nil, cannotImport(due[0].Record, err)
		}
		decided = append(decided, member)
		delete(plans, due[0])
	}
	for _, record := range request.Runs {
		if plans[family[record.WorkflowID]] != nil {
			return nil, cannotImport(record, fault.Invalid("no task of the family has started it"))
		}
	}

	result, note := importSummary(decided)
	// A run that is under way is no start, so only the quota of open runs counts it.
	quota := e.quota()
	quota.StartsPerSecond = 0
	if request.DryRun {
		room, _, err := e.roomUnder(ctx, quota)
		if err == nil && int64(room) < decided[0].change.OpenedTopRuns() {
			err = &state.QuotaError{Name: state.MaxOpenRuns, Limit: quota.MaxOpenRuns}
		}
		return result, err
	}
	note.Version = request.NoteVersion
	for _, record := range request.Runs {
		note.Tasks += len(record.Tasks)
	}
	top := decided[0].change
	top.Entries = append(top.Entries, e.importNoteWrite(top.After.ID, note))
	if top.OpenedTopRuns() != 0 {
		top.Quota = quota
	}
	return result, e.commitImport(decided)
}

func cannotImport(record *model.Workflow, cause error) error {
	if !fault.IsRefusal(cause) {
		return cause
	}
	return fault.Invalid("workflow %s: %v", record.WorkflowID, cause)
}

// keyForImport refuses an id that is taken, also by what a removal has left.
func (e *Engine) keyForImport(ctx context.Context, id string) (state.Key, error) {
	key, spelled := state.KeyIn(id)
	var err error
	if spelled {
		_, err = e.store.Run(ctx, key)
	} else {
		key = e.newKey()
		_, err = e.store.Alias(ctx, id)
	}
	switch {
	case err == nil:
		return 0, fault.Conflict("workflow %s is here already", id)
	case errors.Is(err, fault.ErrNotFound):
		return key, nil
	}
	return 0, err
}

// planForImport stamps a run's definition with the oldest version of the task types that has all of Conductor's that it names.
// So a type that workers served there stays theirs.
func (e *Engine) planForImport(ctx context.Context, view *catalog.View, record *model.Workflow) (*knownPlan, error) {
	def := record.WorkflowDefinition
	known, err := e.Plans.freeze(ctx, view, def)
	if err != nil {
		return nil, err
	}
	newer := slices.ContainsFunc(kind.Table, func(k *kind.Kind) bool {
		if k.Since == 0 || !k.OnConductor() {
			return false
		}
		ran := slices.ContainsFunc(record.Tasks, func(t *model.Task) bool { return t.TaskType == k.Type })
		return ran || bytes.Contains(known.Frozen, fmt.Appendf(nil, "%q", k.Type))
	})
	if !newer {
		older, err := known.WithKinds(0)
		if err != nil {
			return nil, err
		}
		known = e.Plans.remembered(older)
	}
	return known, e.checkImportedPlan(ctx, known.Plan, record)
}

func (e *Engine) checkImportedPlan(ctx context.Context, p *plan.Plan, record *model.Workflow) error {
	for _, node := range p.Nodes {
		if node.Class != kind.Worker && !kind.Of(node.Kind).OnConductor() {
			return fault.Invalid("task %s has the type %s, which is a worker's on Conductor and built in here", node.Ref, node.Kind)
		}
	}
	// The rules of a built-in type do not hold for a task that stays a worker's.
	checked := model.NewWorkflowDef()
	if err := wire.DecodeStored(p.Frozen, checked); err != nil {
		return err
	}
	for task := range checked.AllTasks() {
		if p.Kinds.Of(task.Type).Class == kind.Worker {
			task.Type = model.TypeSimple
		}
	}
	return e.catalog.ValidateStart(ctx, &model.StartWorkflowRequest{
		Name: p.Def.Name, WorkflowDef: checked, Priority: record.Priority, TaskToDomain: record.TaskToDomain,
		CorrelationID: record.CorrelationID, IdempotencyKey: record.IdempotencyKey, CreatedBy: model.Value(record.CreatedBy),
	})
}

func (e *Engine) decideImport(ctx context.Context, view *catalog.View, im *decider.Import, known *knownPlan) (joinedChild, error) {
	w := &world{e: e, ctx: ctx, key: im.Key, view: view, refreshed: true, memo: new(memo), joined: true}
	im.Plan = w.introduce(known)
	decision := w.newDecision(nil)
	if err := decision.Apply(im); err != nil {
		return joinedChild{}, err
	}
	change, err := w.finish(decision)
	if err != nil {
		return joinedChild{}, err
	}
	for _, write := range change.Tasks {
		change.Entries = append(change.Entries, store.AliasWrite(write.After, e.now()))
	}
	w.addReliedOn(change)
	return joinedChild{w, change}, nil
}

func importSummary(family []joinedChild) (*model.ImportResult, *model.ImportNote) {
	result, note := &model.ImportResult{WorkerTasks: map[string]int64{}}, &model.ImportNote{Imported: true}
	for _, member := range family {
		for _, write := range member.change.Tasks {
			t, queued := write.After, write.Work != nil && write.Work.Queue != ""
			if queued {
				result.WorkerTasks[t.ID()] = t.ReadyAt
			}
			if queued || t.Open() && (t.Type == model.TypeWait || t.Type == model.TypeHuman) {
				note.Open = append(note.Open, t.ID())
			}
		}
	}
	return result, note
}

func (e *Engine) commitImport(family []joinedChild) error {
	pending := &pendingChange{change: family[0].change}
	for _, member := range family[1:] {
		member.change.Joined = true
		pending.joined = append(pending.joined, member.change)
	}
	if err := e.committer.commit(pending); err != nil {
		return err
	}
	for _, member := range family {
		member.w.committed(member.change, nil)
	}
	return nil
}
