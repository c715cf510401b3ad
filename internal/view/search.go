package view

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
)

// Search holds a search route's parameters, unparsed. Hits are summaries or, if Full is set, Workflows without tasks and Tasks.
type Search struct {
	Query, FreeText, Sort string
	Start, Size           int
	Classifiers           []string
	TopLevelOnly          bool
	Full                  bool
}

// searchable is what freeText looks into.
type searchable struct {
	texts, masked []string
	input, output state.Payload
}

func searchableRun(r *state.Run) searchable {
	return searchable{render.RunTexts(r), r.Masked, r.Input, r.Output}
}

func searchableTask(t *state.Task) searchable {
	return searchable{render.TaskTexts(t), t.Masked, t.Input, t.Output}
}

// parseSearch reads a query about one subject and a sort about another.
func parseSearch[T any](search Search, where, order query.Subject, contents func(*T) searchable) (parsed store.Search[T], err error) {
	parsed.Start, parsed.Size = search.Start, search.Size
	if parsed.Where, err = query.Parse(where, search.Query); err != nil {
		return parsed, err
	}
	if text := query.ParseFreeText(search.FreeText); len(text) > 0 {
		parsed.Keep = func(hit *T) bool {
			in := contents(hit)
			return text.In(in.texts...) || text.InJSON(in.input.Data, in.masked) || text.InJSON(in.output.Data, in.masked)
		}
		parsed.KeepBlob = func(hit *T, data []byte) bool { return text.InJSON(data, contents(hit).masked) }
	}
	parsed.Order, err = query.ParseSort(order, search.Sort)
	return parsed, err
}

// resolveAliases replaces the ids of imported tasks in a query, since the store finds a task by the address that its id spells out.
func (v *Reader) resolveAliases(ctx context.Context, where *query.Expr) error {
	if where == nil {
		return nil
	}
	for _, inner := range slices.Concat(where.And, where.Or) {
		if err := v.resolveAliases(ctx, inner); err != nil {
			return err
		}
	}
	if where.Field != query.TaskID {
		return nil
	}
	for i, id := range where.Values {
		if address, err := store.AddressOf(ctx, v.store, id); err == nil {
			where.Values[i] = address.ID()
		} else if !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}

func and(left, right *query.Expr) *query.Expr {
	if left == nil {
		return right
	}
	return &query.Expr{And: []*query.Expr{left, right}}
}

// SearchWorkflows writes a page of the runs that match.
func (v *Reader) SearchWorkflows(ctx context.Context, out Reply, search Search) error {
	parsed, err := parseSearch(search, query.Workflows, query.Workflows, searchableRun)
	if err != nil {
		return err
	}
	if len(search.Classifiers) > query.MaxValues {
		return fault.Invalid("classifier: more than %d values", query.MaxValues)
	}
	if len(search.Classifiers) > 0 {
		parsed.Where = and(parsed.Where, &query.Expr{Field: query.Classifier, Op: query.OpIn, Values: search.Classifiers})
	}
	if search.TopLevelOnly {
		parsed.Where = and(parsed.Where, &query.Expr{Field: query.ParentWorkflowID, Op: query.OpIsNull})
	}
	return v.sendRuns(ctx, out, v.store.SearchRuns, parsed, search.Full)
}

// SearchWorkflowsByTasks writes a page of the runs that have a matching task.
func (v *Reader) SearchWorkflowsByTasks(ctx context.Context, out Reply, search Search) error {
	parsed, err := parseSearch(search, query.Tasks, query.Workflows, searchableRun)
	if err == nil {
		err = v.resolveAliases(ctx, parsed.Where)
	}
	if err != nil {
		return err
	}
	return v.sendRuns(ctx, out, v.store.SearchRunsByTasks, parsed, search.Full)
}

type runFinder func(context.Context, store.Search[state.Run]) (store.Page[state.Run], error)

func (v *Reader) sendRuns(ctx context.Context, out Reply, find runFinder, search store.Search[state.Run], full bool) error {
	return v.send(ctx, out, func(s *stream) error {
		page := graph.Must(find(ctx, search))
		window := 0
		if slices.ContainsFunc(page.Hits, (*state.Run).HasBlobs) {
			window = windowBytes
		}
		defer s.reserve(len(page.Hits), window)()
		if !full {
			return s.flush(append(s.runSummaries(beginPage(page.Total), page.Hits), '}'))
		}
		rendered := appendList(s, beginPage(page.Total), page.Hits, func(rendered []byte, run *state.Run) []byte {
			read := v.newSnapshot(ctx, s.withVariables(run), nil)
			return s.writer(run.Key, read, read.run).Workflow(rendered, nil)
		})
		return s.flush(append(rendered, '}'))
	})
}

// withVariables reads an open run again with its variables, if they are a blob that its next step may replace.
func (s *stream) withVariables(run *state.Run) *state.Run {
	if run.Variables.Loaded() || run.Status.Terminal() {
		return run
	}
	fresh, _, err := s.store.Snapshot(s.ctx, run.Key, store.Extent{BlobBytes: smallRunBlobBytes})
	return graph.Must(fresh, err)
}

// SearchTasks writes a page of the tasks that match.
func (v *Reader) SearchTasks(ctx context.Context, out Reply, search Search) error {
	parsed, err := parseSearch(search, query.Tasks, query.Tasks, searchableTask)
	if err == nil {
		err = v.resolveAliases(ctx, parsed.Where)
	}
	if err != nil {
		return err
	}
	return v.send(ctx, out, func(s *stream) error {
		page := graph.Must(v.store.SearchTasks(ctx, parsed))
		defer s.reserveForHits(page.Hits)()
		list := s.taskSummaries
		if search.Full {
			list = s.tasks
		}
		return s.flush(append(list(beginPage(page.Total), page.Hits), '}'))
	})
}

// reserveForHits waits for the memory to render attempts of any runs, one after another.
func (s *stream) reserveForHits(hits []*state.Task) (release func()) {
	gathered := 0
	for _, t := range hits {
		gathered = max(gathered, t.Each.Started, t.Fan.Spawned, t.Loop.Pass-t.Loop.Dropped)
		if t.Join.Fork != 0 {
			gathered = max(gathered, t.N-t.Join.Fork)
		}
	}
	return s.reserve(len(hits)+gathered, blobWindow(hits...))
}

// tasks appends a list of attempts of any runs.
func (s *stream) tasks(rendered []byte, hits []*state.Task) []byte {
	return appendList(s, rendered, hits, func(rendered []byte, t *state.Task) []byte {
		return s.writer(t.Run, s.runs.Source(s.ctx, t.Run), nil).Task(rendered, t)
	})
}
