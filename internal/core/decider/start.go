package decider

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// Begin creates a run.
type Begin struct {
	Key        state.Key
	ID         string
	Plan       *plan.Plan
	Classifier string
	Request    *model.StartWorkflowRequest
	// Launch is nil when a client asks.
	Launch *state.Launch
	Origin state.Origin
	Trace  *state.Trace
	// Mocked lists the refs whose results a test supplies.
	Mocked []string
	// Queue makes the run wait for a slot under its rate limit, where otherwise the store refuses it if none is free.
	Queue bool
	// Then is applied before the first task starts.
	Then []Command
}

func (b *Begin) apply(d *Decision) error {
	def, request := b.Plan.Def, b.Request
	d.run = state.Run{
		Key: b.Key, ID: b.ID, Status: model.WorkflowRunning, Classifier: b.Classifier,
		CorrelationID: model.Value(request.CorrelationID), IdempotencyKey: request.IdempotencyKey,
		StartTime: d.Now, UpdateTime: d.Now, Input: state.Payload{Data: request.Input}, Variables: state.Payload{Data: def.Variables},
		RunDetail: state.RunDetail{Priority: request.Priority, Domains: request.TaskToDomain, CreatedBy: request.CreatedBy, Waiting: b.Queue},
	}
	d.run.Mocked, d.run.Origin, d.run.Callbacks = b.Mocked, b.Origin, request.Callbacks
	d.run.Labels = b.givenLabels()
	d.run.FairnessKey, d.run.Fair = request.FairnessKey, state.FairKeyOf(request.FairnessKey)
	d.run.Partition = request.Partition
	if d.run.Partition != "" {
		d.tags.put(state.Tag{Name: query.Partition.Tag(), Text: d.run.Partition})
	}
	d.run.Trace, d.run.Vetted = b.Trace, !b.Origin.Unvetted
	d.mask(b.Origin.Masked)
	if b.Queue {
		d.slotMode = state.SlotQueue
	}
	if launch := b.Launch; launch != nil {
		d.run.Depth, d.run.Secrets, d.run.Mocked = launch.Depth, launch.Secrets, launch.Mocked
		d.run.Origin.EventDepth, d.run.Root, d.run.Vetted = launch.EventDepth, launch.Root, launch.Vetted
		d.mask(launch.Masked)
		if launch.Relation == state.Child {
			d.run.ParentID, d.run.ParentTask, d.reportDue = launch.FromID, launch.From, true
			d.run.Fair = launch.Fair
		}
		if launch.Sender != "" {
			d.run.ParentTask, d.run.Caller = state.TaskAddress{}, state.Caller{Namespace: launch.Sender, Task: launch.From}
			d.run.Fair = d.run.Fair.From(launch.Sender)
		}
	}
	if reason := try(func() {
		d.disarmFirstInput(b.Plan)
		d.adopt(b.Plan)
	}); reason != "" {
		return fault.Invalid("%s", reason)
	}
	if err := d.checkInput(); err != nil {
		return err
	}
	if request.IdempotencyKey != "" {
		d.change.Unique = state.UniqueAmongAll
		if request.IdempotencyStrategy == model.IdempotencyFailOnRunning {
			d.change.Unique = state.UniqueAmongOpen
		}
	}
	if b.Launch != nil && b.Launch.Relation == state.Detached {
		d.send(&state.Message{Report: &state.Report{To: b.Launch.From, LaunchID: b.ID, ID: b.ID, Detached: true}})
	}
	d.emit(Started, nil)
	for _, command := range b.Then {
		if err := command.apply(d); err != nil {
			return &DirtyError{err}
		}
	}
	return nil
}

// adopt makes the run follow a plan.
func (d *Decision) adopt(p *plan.Plan) {
	def := p.Def
	d.run.Plan, d.run.Name, d.run.Version = p.Hash, def.Name, def.Version
	d.run.Tokens.Budget = def.MaxTokens
	d.undoing.adopted(p)
	d.mask(def.MaskedFields)
	d.label(def.Labels)
	if !def.InputTemplate.Empty() {
		d.run.Input = d.payloads.encode(fillAbsent(d.payloads.object(d.run.Input), def.InputTemplate), "the workflow's input")
	}
	if limit := def.RateLimitConfig; limit != nil && limit.RateLimitKey != nil {
		key := d.expressions.expand(expr.Compile(*limit.RateLimitKey), nil, "", "the rateLimitKey")
		d.run.RateLimitKey = clip(expr.Text(key), plan.MaxNameBytes)
	}
}

func (d *Decision) checkInput() error {
	if def := d.plan().Def; def.EnforceSchema {
		if violations := d.expressions.violations(def.InputSchema, d.Open(d.run.Input)); violations != "" {
			return fault.Invalid("the input of workflow %s breaks its schema: %s", def.Name, clipReason(violations))
		}
	}
	return nil
}

// Admit begins a run that has waited for a slot under its rate limit.
type Admit struct{}

func (Admit) apply(d *Decision) error {
	if d.run.Waiting {
		d.run.Waiting, d.run.UpdateTime = false, d.Now
	}
	return nil
}
