// Package movein moves open runs from a Conductor server, one family at a time. A family is a top run and all its sub-workflows.
//
// Conductor cannot hand a run over, so a family goes this way (transfer.go):
//
//  1. It is read (source.go) and checked (check.go). One that cannot move is left here, untouched.
//  2. A note on the Attacca server says what is about to be done to it. So an import that is killed can be run again.
//  3. Its runs are paused. Their worker tasks are postponed for years, since those of a paused run are still handed out.
//  4. It is read until two reads agree, and imported in one transaction, which also marks the note.
//
// If it turns out in 3 or 4 that it cannot move, the note is rewritten, which stops any import of it that is under way, and 3 is undone.
package movein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/model"
)

// atOnce is how many families are under way together.
const atOnce = 8

// Options say what to move.
type Options struct {
	From, To *connect.Server
	// Move is false if nothing is to be written, on either server.
	Move bool
	// Workflows are the names of the top runs to move. None is all.
	Workflows []string
	// Registered are the names of Conductor's workflows, and Refused those of them that the other server does not take.
	Registered, Refused []string
	// DespiteTimeouts also moves a family whose original will act when it times out.
	DespiteTimeouts bool
}

// Result is what has become of a family.
type Result string

// The results. A Held family is paused on Conductor, and the next import moves or releases it.
const (
	Movable Result = "movable"
	Moved   Result = "moved"
	Earlier Result = "earlier"
	Left    Result = "left"
	Held    Result = "held"
)

// Outcome is one family, by its top run.
type Outcome struct {
	Result       Result   `json:"result"`
	WorkflowID   string   `json:"workflowId"`
	WorkflowName string   `json:"workflowName"`
	SubWorkflows []string `json:"subWorkflows,omitempty"`
	// Reason says why it was not moved, or what has happened to its original since.
	Reason string `json:"reason,omitzero"`
	// Behind is true for a moved family whose original could not be looked at, or has an answer that could not be passed on.
	Behind bool `json:"behind,omitzero"`
}

// Report is one pass over Conductor's open runs.
type Report struct {
	Families []Outcome `json:"families"`
	// Unlisted says why some runs may not have been found.
	Unlisted []string `json:"unlisted,omitempty"`
}

// Count counts the families with some results.
func (r *Report) Count(results ...Result) (count int) {
	for _, family := range r.Families {
		if slices.Contains(results, family.Result) {
			count++
		}
	}
	return count
}

type mover struct {
	Options
	source  source
	pollers *pollers

	mu     sync.Mutex
	report Report
	// tops are those that a goroutine has taken up, and members the runs that were found in their families.
	tops, members map[string]bool
	// strays are the open sub-workflows that were in no family when they were met, by their top runs' ids.
	strays map[string][]*model.Workflow
}

// Run makes one pass. After an error, which is one of a whole server, the report has what was done.
func Run(ctx context.Context, options Options, progress func(done, total int64)) (*Report, error) {
	m := &mover{
		Options: options, source: source{options.From},
		tops: map[string]bool{}, members: map[string]bool{}, strays: map[string][]*model.Workflow{}, report: Report{Families: []Outcome{}},
	}
	m.From.Transport.MaxIdleConnsPerHost, m.To.Transport.MaxIdleConnsPerHost = atOnce, atOnce
	ids, unlisted, err := m.source.openRuns(ctx, m.Registered, m.Workflows)
	if m.report.Unlisted = unlisted; err == nil {
		m.pollers, err = watchPollers(ctx, m.source)
	}
	if err != nil {
		return &m.report, err
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	// A failure lets the families under way finish, since stopping them would leave them held.
	going, stop := context.WithCancel(ctx)
	defer stop()
	for i := 0; i < len(ids) && going.Err() == nil; i++ {
		progress(int64(i), int64(len(ids)))
		group.Go(func() (err error) {
			if err = m.visit(ctx, ids[i]); err != nil {
				stop()
			}
			return err
		})
	}
	if err = cmp.Or(group.Wait(), context.Cause(ctx)); err == nil {
		m.reportStrays()
	}
	slices.SortFunc(m.report.Families, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(b.Result, a.Result), cmp.Compare(a.WorkflowName, b.WorkflowName), cmp.Compare(a.WorkflowID, b.WorkflowID))
	})
	return &m.report, err
}

// visit deals with the family of a run, unless that has been done.
func (m *mover) visit(ctx context.Context, id string) error {
	if m.locked(func() bool { return m.members[id] }) {
		return nil
	}
	run, err := m.source.run(ctx, id)
	if err != nil {
		return m.record(&model.Workflow{WorkflowID: id}, Outcome{Result: Left}, err)
	} else if run == nil || run.Status.Terminal() {
		return nil
	}
	top, err := m.source.topOf(ctx, run)
	if err != nil {
		return m.record(run, Outcome{Result: Left}, err)
	}
	if m.Workflows != nil && !slices.Contains(m.Workflows, top.WorkflowName) || !m.takeUp(top, run) {
		return nil
	}
	f, err := m.source.familyOf(ctx, top)
	if err != nil {
		return m.record(top, Outcome{Result: Left}, err)
	}
	m.addMembers(f)
	outcome, err := m.handle(ctx, &f)
	m.addMembers(f)
	for _, member := range f[1:] {
		outcome.SubWorkflows = append(outcome.SubWorkflows, member.WorkflowID)
	}
	return m.record(top, outcome, err)
}

func (m *mover) locked(f func() bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return f()
}

// takeUp reports whether a run is the first of its family to be met.
func (m *mover) takeUp(top, run *model.Workflow) bool {
	return m.locked(func() bool {
		if run != top {
			m.strays[top.WorkflowID] = append(m.strays[top.WorkflowID], &model.Workflow{WorkflowID: run.WorkflowID, WorkflowName: run.WorkflowName})
		}
		first := !m.tops[top.WorkflowID]
		m.tops[top.WorkflowID] = true
		return first
	})
}

func (m *mover) addMembers(f family) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, run := range f {
		m.members[run.WorkflowID] = true
	}
}

// record returns the error if it is not the family's alone.
func (m *mover) record(top *model.Workflow, outcome Outcome, err error) error {
	outcome.WorkflowID, outcome.WorkflowName = top.WorkflowID, top.WorkflowName
	if err != nil {
		outcome.Reason, outcome.Behind = err.Error(), outcome.Result == Moved || outcome.Result == Earlier
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.report.Families = append(m.report.Families, outcome)
	for _, general := range []error{client.ErrUnavailable, client.ErrUnauthorized, client.ErrForbidden} {
		if errors.Is(err, general) {
			return err
		}
	}
	return nil
}

func (m *mover) reportStrays() {
	for top, runs := range m.strays {
		for _, run := range runs {
			if m.members[top] && !m.members[run.WorkflowID] {
				_ = m.record(run, Outcome{Result: Left}, fmt.Errorf("it is a sub-workflow under %s, but the task that started it is gone", top))
			}
		}
	}
}
