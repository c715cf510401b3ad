package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// player plays one test.
type player struct {
	*private
	*setting
	suite *Suite
	test  *Test
	// path is the test's place in its file.
	path string

	scripts scripts
	turns   map[turnID]*turn
	calls   pendingCalls
	// taken counts the steps. stepDue is when the next is, or never while it waits for a task.
	taken   int
	stepDue int64

	// id and key are the tested run's.
	id  string
	key state.Key
	// lineages has, for each run, the numbers that lead to it: of its first ancestor, and of the attempts that started each child.
	lineages map[state.Key][]int

	problems []*Problem
	// finished is true once the test has been played to its end.
	finished bool
}

func (p *player) problem(path, format string, args ...any) *Problem {
	return p.suite.problem(path, format, args...)
}

func (p *player) start(ctx context.Context) error {
	test := p.test
	if !slices.Contains(p.outline.workflows, test.Workflow) {
		return p.problem(p.path+".workflow", "the definitions have no workflow %q%s", test.Workflow, suggest(test.Workflow, p.outline.workflows))
	}
	err := p.clock.do(ctx, func() (err error) {
		if test.StartedBy != nil {
			return p.trigger(ctx, *test.StartedBy)
		}
		p.id, err = p.Engine.Start(ctx, &model.StartWorkflowRequest{
			Name: test.Workflow, Version: test.Version, Input: test.Input, CorrelationID: test.CorrelationID, Partition: test.Partition,
		})
		return err
	})
	if err != nil {
		return p.problem(p.path, "the run does not start: %v", err)
	}
	if test.StartedBy != nil {
		runs, err := p.Store.ListRuns(ctx, store.RunFilter{Name: test.Workflow, TopLevel: true})
		if err != nil || len(runs) != 1 {
			return cmp.Or[error](err, p.problem(p.path+".startedBy", "it starts %d runs of %s, not one", len(runs), test.Workflow))
		}
		p.id = runs[0].ID
	}
	p.key, err = p.Engine.Runs.KeyOf(ctx, p.id)
	p.lineages[p.key] = []int{0}
	return err
}

// play returns once the test has nothing more to do. An error is why it could not go on.
func (p *player) play(ctx context.Context) error {
	for {
		if err := p.clock.rest(ctx); err != nil {
			return err
		}
		r, err := p.answer(ctx)
		if err != nil {
			return err
		}
		if r.acted {
			continue
		}
		if len(r.unmocked) > 0 { // or what the run has not done would pass for what it does not do
			return p.noMock(r.unmocked[0])
		}
		taken, stepDue, err := p.step(ctx, r.open)
		if err != nil {
			return err
		}
		if taken {
			continue
		}
		run, err := p.Store.Run(ctx, p.key)
		hasSteps := p.taken < len(p.test.Steps)
		switch {
		case err != nil:
			return err
		case hasSteps && run.Status.Terminal() && stepDue == never && len(r.open) == 0:
			return p.missedStep("has ended as " + string(run.Status))
		case hasSteps:
		case run.Status.Terminal() && len(r.open) == 0, !run.Status.Terminal() && p.test.Expect.Status == run.Status:
			return nil
		}
		switch skipped, err := p.skip(ctx, r, stepDue); {
		case err != nil:
			return err
		case skipped:
		case !hasSteps && run.Status.Terminal(): // the runs that it has set off may wait for ever
			return nil
		default:
			return p.stuck(ctx, r.open)
		}
	}
}

// longestPause is the longest wait that the server makes in the midst of its work. Longer ones are between its looks for work.
const longestPause = 250 * time.Millisecond

// skip moves the clock to the next time at which anything can happen, if there is one.
func (p *player) skip(ctx context.Context, r round, stepDue int64) (bool, error) {
	due, err := p.Store.TakeDue(ctx, 0, 1) // nothing is due at 0, so this only reads
	if err != nil {
		return false, err
	}
	now, next := p.clock.Now(), min(r.next, stepDue, cmp.Or(due.Next, never))
	if slices.ContainsFunc(r.open, func(t *state.Task) bool { return p.calls.of(t) != nil }) {
		next = min(next, now+beatMillis)
	}
	if next <= now { // the timer has yet to look
		next = p.clock.nextExpiry(time.Duration(never))
	}
	if next = min(next, p.clock.nextExpiry(longestPause)); next != never {
		p.clock.skipTo(next)
	}
	return next != never, nil
}

func (p *player) stuck(ctx context.Context, open []*state.Task) *Problem {
	if typo := p.misspeltMock(open...); typo != nil {
		return typo
	}
	if p.taken < len(p.test.Steps) {
		return p.missedStep("is stuck" + p.waits(ctx))
	}
	return p.problem(p.path, "the run is stuck: no mock, step or timeout moves it on%s", p.waits(ctx))
}

// waits has a line for each of the first things that the run waits for.
func (p *player) waits(ctx context.Context) string {
	const most = 10
	var waits []model.Explanation
	_ = p.api.Ask(ctx, &waits, connect.Request{Method: http.MethodGet, Path: []string{"workflow", p.id, "explain"}}) // it only adds to a message
	var text strings.Builder
	for _, wait := range waits[:min(len(waits), most)] {
		fmt.Fprintf(&text, "\n%s (%s): %s", wait.Ref, wait.TaskType, wait.Detail)
	}
	return text.String()
}

// runs returns the headers in an order that is the same each time, though their keys are random.
func (p *player) runs(ctx context.Context, statuses ...model.WorkflowStatus) ([]*state.Run, error) {
	search := store.Search[state.Run]{Size: math.MaxInt32, SkipCount: true}
	if statuses != nil {
		search.Where = &query.Expr{Op: query.OpIn, Field: query.Status, Values: slice.Strings(statuses)}
	}
	found, err := p.Store.SearchRuns(ctx, search)
	runs := found.Hits
	slices.SortFunc(runs, func(a, b *state.Run) int {
		return cmp.Or(cmp.Compare(a.StartTime, b.StartTime), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
	for i := 0; err == nil && i < len(runs); i++ {
		err = p.trace(ctx, runs[i])
	}
	slices.SortFunc(runs, func(a, b *state.Run) int { return slices.Compare(p.lineages[a.Key], p.lineages[b.Key]) })
	return runs, err
}

func (p *player) trace(ctx context.Context, run *state.Run) error {
	if p.lineages[run.Key] != nil {
		return nil
	}
	if run.ParentTask.Run == 0 {
		p.lineages[run.Key] = []int{len(p.lineages)}
		return nil
	}
	parent, err := p.Store.Run(ctx, run.ParentTask.Run)
	if err == nil {
		err = p.trace(ctx, parent)
		p.lineages[run.Key] = append(slices.Clone(p.lineages[parent.Key]), run.ParentTask.N)
	}
	return err
}

func (p *player) tasks(ctx context.Context, selection state.Select, statuses ...model.WorkflowStatus) (all []*state.Task, err error) {
	runs, err := p.runs(ctx, statuses...)
	for i := 0; err == nil && i < len(runs); i++ {
		var tasks []*state.Task
		tasks, err = p.Store.Tasks(ctx, runs[i].Key, selection)
		all = append(all, tasks...)
	}
	return all, err
}

func (p *player) openTasks(ctx context.Context) ([]*state.Task, error) {
	return p.tasks(ctx, state.Select{Open: true}, engine.OpenStatuses...)
}

// failedHandlers lists what often is why a run has not got its message.
func (p *player) failedHandlers(ctx context.Context) (problems []*Problem) {
	var log model.SearchResult[model.EventLogEntry]
	_ = p.api.Ask(ctx, &log, connect.Request{Method: http.MethodGet, Path: []string{"event", "log"}, Query: url.Values{"status": {string(model.EventFailed)}, "size": {"5"}}})
	for _, entry := range log.Results {
		problems = append(problems, p.problem(p.path, "the handler %s has failed on %s: %s", entry.Handler, entry.Event, entry.Reason))
	}
	return problems
}

var errTooLong = errors.New("out of time")

// run plays the test, and collects its problems. An error is no fault of the test.
func (p *player) run(ctx context.Context, timeout time.Duration) error {
	playing, cancel := ctx, context.CancelFunc(func() {})
	if timeout > 0 {
		playing, cancel = context.WithTimeoutCause(ctx, timeout, errTooLong)
	}
	defer cancel()
	began := p.clock.Now()
	err := p.start(playing)
	if err == nil {
		err = p.play(playing)
	}
	if err != nil && errors.Is(context.Cause(playing), errTooLong) {
		err = p.problem(p.path, "the run, or one that it has set off, has not ended after %s, which were %s on its clock: it may loop without end%s", timeout, spell(p.clock.Now()-began), p.waits(ctx))
	}
	if problem, ok := errors.AsType[*Problem](err); ok && ctx.Err() == nil {
		p.problems, err = append(p.problems, problem), nil
	} else if err == nil {
		expect := p.test.Expect
		expect.Status = cmp.Or(expect.Status, model.WorkflowCompleted)
		p.problems = append(p.problems, p.idleMocks(p.scripts[0])...)
		err, p.finished = p.check(ctx, p.path+".expect", &expect), true
		if len(p.problems) == 0 { // a run that went wrong leaves its later mocks unused
			p.problems = p.unusedMocks(p.scripts[0], "no task")
		}
	}
	if len(p.problems) > 0 {
		p.problems = append(p.problems, p.failedHandlers(ctx)...)
	}
	return err
}
