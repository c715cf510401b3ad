package engine

import (
	"bytes"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/query"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// parseSearch reads a query about one subject and a sort about another. summary gives what freeText looks into.
func parseSearch[T any](search service.Search, where, order query.Subject, summary func(*T) []byte) (parsed store.Search[T], err error) {
	parsed.Start, parsed.Size = search.Start, search.Size
	if parsed.Where, err = query.Parse(where, search.Query); err != nil {
		return parsed, err
	}
	if text := bytes.ToLower(bytes.TrimSpace([]byte(search.FreeText))); len(text) > 0 && string(text) != "*" {
		parsed.Keep = func(hit *T) bool { return bytes.Contains(bytes.ToLower(summary(hit)), text) }
	}
	parsed.Order, err = query.ParseSort(order, search.Sort)
	return parsed, err
}

func and(left, right *query.Expr) *query.Expr {
	if left == nil {
		return right
	}
	return &query.Expr{And: []*query.Expr{left, right}}
}

// SearchWorkflows implements service.Searches.
func (e *Engine) SearchWorkflows(ctx context.Context, search service.Search) (*model.SearchResult[model.Raw], error) {
	parsed, err := parseSearch(search, query.Workflows, query.Workflows, render.WorkflowSummary)
	if err != nil {
		return nil, err
	}
	if len(search.Classifiers) > query.MaxValues {
		return nil, fault.Invalid("classifier: more than %d values", query.MaxValues)
	}
	if len(search.Classifiers) > 0 {
		parsed.Where = and(parsed.Where, &query.Expr{Field: query.Classifier, Op: query.OpIn, Values: search.Classifiers})
	}
	if search.TopLevelOnly {
		parsed.Where = and(parsed.Where, &query.Expr{Field: query.ParentWorkflowID, Op: query.OpIsNull})
	}
	page, err := e.Store.SearchRuns(ctx, parsed)
	if err != nil {
		return nil, err
	}
	return e.renderRuns(ctx, page, search.Full)
}

// SearchWorkflowsByTasks implements service.Searches.
func (e *Engine) SearchWorkflowsByTasks(ctx context.Context, search service.Search) (*model.SearchResult[model.Raw], error) {
	parsed, err := parseSearch(search, query.Tasks, query.Workflows, render.WorkflowSummary)
	if err != nil {
		return nil, err
	}
	page, err := e.Store.SearchRunsByTasks(ctx, parsed)
	if err != nil {
		return nil, err
	}
	return e.renderRuns(ctx, page, search.Full)
}

func (e *Engine) renderRuns(ctx context.Context, page store.Page[state.Run], full bool) (*model.SearchResult[model.Raw], error) {
	result := &model.SearchResult[model.Raw]{TotalHits: int64(page.Total)}
	var budget fault.Budget
	for _, run := range page.Hits {
		if !full {
			result.Results = append(result.Results, render.WorkflowSummary(run))
			continue
		}
		s, err := e.prepare(ctx, run, nil)
		if err == nil {
			err = budget.Spend(s.bytes)
		}
		if err != nil {
			return nil, err
		}
		result.Results = append(result.Results, s.workflow())
	}
	return result, nil
}

func storedSummary(t *state.Task) []byte {
	return render.TaskSummary(t, t.Status, t.Input.Data, t.Output.Data)
}

// SearchTasks implements service.Searches.
func (e *Engine) SearchTasks(ctx context.Context, search service.Search) (*model.SearchResult[model.Raw], error) {
	parsed, err := parseSearch(search, query.Tasks, query.Tasks, storedSummary)
	if err != nil {
		return nil, err
	}
	return e.searchTasks(ctx, parsed, search.Full)
}

func (e *Engine) searchTasks(ctx context.Context, search store.Search[state.Task], full bool) (*model.SearchResult[model.Raw], error) {
	page, err := e.Store.SearchTasks(ctx, search)
	if err != nil {
		return nil, err
	}
	result := &model.SearchResult[model.Raw]{TotalHits: int64(page.Total)}
	var budget fault.Budget
	for _, t := range page.Hits {
		err := e.read(ctx, t.Run, func(source *storedRun) {
			var hit []byte
			if writer := render.NewWriter(source, nil); full {
				hit = writer.Task(nil, t)
			} else {
				hit = render.TaskSummary(t, t.Status, writer.Input(t), writer.Output(t))
			}
			result.Results = append(result.Results, loaded(hit, budget.Spend(len(hit))))
		})
		if err != nil && !errors.Is(err, fault.ErrNotFound) { // its run was removed meanwhile
			return nil, err
		}
	}
	return result, nil
}
