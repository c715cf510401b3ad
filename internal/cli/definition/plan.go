package definition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Action is what becomes of a definition.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Refused   Action = "refused"
)

// Change is one definition and what becomes of it.
type Change struct {
	*Definition
	Action Action
}

// Plan is what it takes for a server to hold some definitions.
type Plan struct {
	// Changes is in the order of saving.
	Changes []Change
	// Findings has the reason for each refusal, and warnings on whatever is new or changed.
	Findings []Finding
}

// NewPlan compares definitions with a server's and checks those that differ. It writes nothing.
func NewPlan(ctx context.Context, server *connect.Server, definitions []*Definition) (*Plan, error) {
	stored, err := Stored(ctx, server, Kinds...)
	if err != nil {
		return nil, err
	}
	existing := map[string]*Definition{}
	for _, d := range stored {
		existing[d.String()] = d
	}
	local := newChecker(ctx, slices.Concat(stored, definitions))
	defer local.scripts.Close()

	plan := &Plan{}
	pending := map[string]*model.TaskDef{}
	for _, d := range slices.SortedStableFunc(slices.Values(definitions), bySavingOrder) {
		old := existing[d.String()]
		if old != nil && d.Source == nil { // the server that it comes from may not know every field
			d.Value = extension.Keep(d.Value, old.Value, jsonv.Raw(d.written))
		}
		if old != nil && d.Kind.inherit != nil {
			d.Kind.inherit(d, old)
		}
		if old != nil && d.equal(old) {
			plan.Changes = append(plan.Changes, Change{d, Unchanged})
			continue
		}
		findings := local.check(d)
		if CountOf(findings, Error) == 0 { // only the server knows its own settings
			refusals, err := d.try(ctx, server, pending)
			if err != nil {
				return nil, err
			}
			findings = append(refusals, findings...)
		}
		action := Created
		if CountOf(findings, Error) > 0 {
			action = Refused
		} else if old != nil {
			action = Updated
		}
		if task, ok := d.Value.(*model.TaskDef); ok {
			pending[d.Name] = task
		}
		plan.Changes, plan.Findings = append(plan.Changes, Change{d, action}), append(plan.Findings, findings...)
	}
	return plan, local.failure
}

func bySavingOrder(a, b *Definition) int {
	return cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind))
}

// Stored returns a server's definitions of some kinds.
func Stored(ctx context.Context, server *connect.Server, kinds ...*Kind) ([]*Definition, error) {
	var definitions []*Definition
	for _, kind := range kinds {
		stored, err := kind.Fetch(ctx, server)
		if err != nil {
			return nil, err
		}
		for _, data := range stored {
			d, err := kind.Decode(data)
			if err != nil {
				return nil, fmt.Errorf("read a %s definition of %s: %w", kind.Noun, server.Address, err)
			}
			definitions = append(definitions, d)
		}
	}
	return definitions, nil
}

// try returns the reasons for which the server would refuse d.
func (d *Definition) try(ctx context.Context, server *connect.Server, pending map[string]*model.TaskDef) ([]Finding, error) {
	if d.Kind.dryRun == nil {
		return nil, nil
	}
	scratch, err := d.Kind.Decode(d.written)
	if err != nil {
		return nil, err
	}
	if _, err = server.Send(ctx, d.Kind.dryRun(scratch.Value, pending)); err == nil {
		return nil, nil
	}
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Status != http.StatusBadRequest && refusal.Status != http.StatusRequestEntityTooLarge {
		return nil, fmt.Errorf("check %s: %w", d, err)
	}
	if len(refusal.Violations) == 0 {
		return []Finding{d.finding(Error, "", refusal.Message)}, nil
	}
	return slice.Map(refusal.Violations, func(v model.ValidationError) Finding { return d.finding(Error, v.Path, v.Message) }), nil
}

// Count counts the changes with one action.
func (p *Plan) Count(action Action) int {
	count := 0
	for _, change := range p.Changes {
		if change.Action == action {
			count++
		}
	}
	return count
}

// Apply saves what is to be created or updated, and calls done after each change. It stops at the first failure.
func (p *Plan) Apply(ctx context.Context, server *connect.Server, done func(Change)) error {
	for _, change := range p.Changes {
		if change.Action == Created || change.Action == Updated {
			if err := change.save(ctx, server); err != nil {
				return err
			}
		}
		done(change)
	}
	return nil
}
