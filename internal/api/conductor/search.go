package conductor

import (
	"context"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) searchRoutes() []route.Route {
	const summaries, full = false, true
	ofRuns := route.Options{route.List("classifier"), route.Flag("topLevelOnly", false)}
	return []route.Route{
		search[model.WorkflowSummary]("GET /api/workflow/search", "Search runs, for summaries", s.view.SearchWorkflows, summaries, ofRuns),
		search[model.Workflow]("GET /api/workflow/search-v2", "Search runs", s.view.SearchWorkflows, full, ofRuns),
		search[model.WorkflowSummary]("GET /api/workflow/search-by-tasks", "Search runs by their tasks, for summaries", s.view.SearchWorkflowsByTasks, summaries, nil),
		search[model.Workflow]("GET /api/workflow/search-by-tasks-v2", "Search runs by their tasks", s.view.SearchWorkflowsByTasks, full, nil),
		search[model.TaskSummary]("GET /api/tasks/search", "Search tasks, for summaries", s.view.SearchTasks, summaries, nil),
		search[model.Task]("GET /api/tasks/search-v2", "Search tasks", s.view.SearchTasks, full, nil),
	}
}

func search[Hit any](pattern, summary string, find func(context.Context, view.Reply, view.Search) error, full bool, ofRuns route.Options) route.Route {
	return route.Writes(pattern, route.Viewer, summary, func(r *route.Request, out route.Writer[model.SearchResult[Hit]]) error {
		search := view.Search{Query: r.Text("query"), FreeText: r.Text("freeText"), Sort: r.Text("sort"), Start: r.Int("start"), Size: r.Int("size"), Full: full}
		if ofRuns != nil {
			search.Classifiers, search.TopLevelOnly = r.List("classifier"), r.Flag("topLevelOnly")
		}
		return find(r.Ctx, out, search)
	}, route.Start, route.Size, route.Text("sort"), route.FreeText, route.Text("query"), ofRuns)
}
