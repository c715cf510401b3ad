package definition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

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
	Deleted   Action = "deleted"
	Kept      Action = "kept"
)

// Change is one definition and what becomes of it.
type Change struct {
	*Definition
	// Old is what the server has, if anything.
	Old    *Definition
	Action Action
	// Reason says why it is Kept, or Updated though it looks the same.
	Reason string
}

// Plan is what it takes for a server to hold some definitions.
type Plan struct {
	// Changes is in the order of saving, and then of deleting.
	Changes []Change
	// Findings has the reason for each refusal, and warnings on whatever is new or changed.
	Findings []Finding

	// stored has agents as their workflows.
	stored []*Definition
	// versions has the stored definitions by noun and name, in rising order.
	versions map[string][]*Definition
}

// NewPlan compares definitions with a server's and checks those that differ. It writes nothing.
func NewPlan(ctx context.Context, server *connect.Server, definitions []*Definition) (*Plan, error) {
	stored, err := Stored(ctx, server, Kinds...)
	if err != nil {
		return nil, err
	}
	stored = slice.Map(stored, (*Definition).asWorkflow)
	lendCredentials(definitions)
	plan := &Plan{stored: stored, versions: map[string][]*Definition{}}
	for _, d := range stored {
		plan.versions[d.Kind.Noun+d.Name] = append(plan.versions[d.Kind.Noun+d.Name], d)
	}
	local := newChecker(ctx, slices.Concat(stored, definitions))
	defer local.scripts.Close()

	pending, findings := map[string]*model.TaskDef{}, make([][]Finding, len(definitions))
	for i, d := range slices.SortedStableFunc(slices.Values(definitions), bySavingOrder) {
		change, unfit := plan.compare(d)
		if plan.Changes = append(plan.Changes, change); change.Action == Unchanged {
			continue
		}
		if unfit != nil {
			findings[i] = []Finding{d.finding(Error, "", unfit.Error())}
		}
		findings[i] = append(findings[i], local.check(d)...)
		if task, ok := d.Value.(*model.TaskDef); ok {
			pending[d.Name] = task
		}
	}
	err = askEach(ctx, len(plan.Changes), func(ctx context.Context, i int) (err error) {
		change := &plan.Changes[i]
		if change.saves() && CountOf(findings[i], Error) == 0 { // only the server knows its own settings
			var refusals []Finding
			refusals, err = change.try(ctx, server, pending)
			findings[i] = append(refusals, findings[i]...)
		}
		if CountOf(findings[i], Error) > 0 {
			change.Action = Refused
		}
		return err
	})
	plan.Findings = slices.Concat(findings...)
	return plan, cmp.Or(err, local.failure)
}

// askEach overlaps requests that write nothing, so that a far server is not waited for a thousand times.
func askEach(ctx context.Context, count int, ask func(ctx context.Context, i int) error) error {
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(connect.Connections)
	for i := 0; i < count && asking.Err() == nil; i++ {
		group.Go(func() error { return ask(asking, i) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func (p *Plan) versionsOf(d *Definition) []*Definition {
	if d.Kind == Agent {
		return p.versions[Workflow.Noun+d.Name]
	}
	return p.versions[d.Kind.Noun+d.Name]
}

// compare fails if d cannot replace what is stored.
func (p *Plan) compare(d *Definition) (Change, error) {
	versions := p.versionsOf(d)
	if d.Kind == Agent {
		return compareAgent(d, versions)
	}
	old := slice.Find(versions, func(stored *Definition) bool { return model.Value(stored.Version) == model.Value(d.Version) })
	if old != nil && d.Source == nil { // the server that it comes from may not know every field
		d.Value = extension.Keep(d.Value, old.Value, jsonv.Raw(d.written))
	}
	change, source := Change{Definition: d, Old: old, Action: Created}, old
	if old == nil && len(versions) > 0 { // a new version is made from the highest
		source = versions[len(versions)-1]
	}
	if err := d.adopt(source); err != nil {
		return change, err
	}
	if old != nil && d.equal(old) {
		change.Action = Unchanged
	} else if old != nil {
		change.Action = Updated
	}
	return change, nil
}

// adopt fills in what d leaves to the stored definition, which may be nil.
func (d *Definition) adopt(stored *Definition) error {
	if d.Kind.inherit != nil {
		if err := d.Kind.inherit(d, stored); err != nil {
			return err
		}
	}
	return d.unmask(stored)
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
	if slices.Contains(kinds, Agent) {
		return definitions, findAgents(ctx, server, definitions)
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

// Apply saves and deletes, and calls done after each change. It stops at the first failure.
func (p *Plan) Apply(ctx context.Context, server *connect.Server, done func(Change)) error {
	for rest := p.Changes; len(rest) > 0; {
		batch := rest[:batchSize(rest)]
		var err error
		if batch[0].Action == Deleted {
			err = batch[0].delete(ctx, server)
		} else {
			err = save(ctx, server, slices.DeleteFunc(slices.Clone(batch), func(c Change) bool { return !c.saves() }))
		}
		if err != nil {
			return err
		}
		for _, change := range batch {
			done(change)
		}
		rest = rest[len(batch):]
	}
	return nil
}

func (c Change) saves() bool { return c.Action == Created || c.Action == Updated }

// maxBatchBytes is of definitions as they were written. Their defaults make the request several times as large.
const maxBatchBytes = 128 << 10

// batchSize counts the changes at the start that one request can make.
func batchSize(changes []Change) int {
	first, bytes := changes[0], 0
	for i, change := range changes {
		if change.saves() {
			bytes += len(change.written)
		}
		if i > 0 && (first.Kind.saveMany == "" || change.Kind != first.Kind || bytes > maxBatchBytes || first.Action == Deleted || change.Action == Deleted) {
			return i
		}
	}
	return len(changes)
}

// save creates or replaces definitions of one kind. If they are refused together, each is tried alone, so that the error names one.
func save(ctx context.Context, server *connect.Server, changes []Change) error {
	if len(changes) > 1 {
		kind, values := changes[0].Kind, slice.Map(changes, func(c Change) any { return c.Value })
		if _, err := server.Send(ctx, connect.Request{Method: kind.saveMany, Path: kind.path, Query: url.Values{"whole": {"true"}}, Body: values}); err == nil {
			return nil
		}
	}
	for _, change := range changes {
		if err := change.save(ctx, server); err != nil {
			return err
		}
	}
	return nil
}
