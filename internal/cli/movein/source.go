package movein

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// source is the Conductor server.
type source struct{ server *connect.Server }

// call tries a few times, since Conductor answers 500 whenever its database is busy. A reply may be nil, and an empty one leaves it as it is.
func (s source) call(ctx context.Context, reply any, request connect.Request) error {
	const tries = 4
	retries := backoff.Policy{First: 100 * time.Millisecond, Longest: time.Second}
	for try := 0; ; try++ {
		body, err := s.server.Send(ctx, request)
		refusal, refused := errors.AsType[*client.Error](err)
		passing := errors.Is(err, client.ErrUnavailable) || refused && refusal.Status >= http.StatusInternalServerError
		if passing && try+1 < tries && backoff.Sleep(ctx, retries.Jittered(try)) {
			continue
		}
		if err == nil && reply != nil && len(body) > 0 {
			err = wire.DecodeStored(body, reply)
		}
		if err != nil {
			return fmt.Errorf("on Conductor, %s /%s: %w", request.Method, strings.Join(request.Path, "/"), err)
		}
		return nil
	}
}

func (s source) get(ctx context.Context, reply any, query url.Values, path ...string) error {
	return s.call(ctx, reply, connect.Request{Method: http.MethodGet, Path: path, Query: query})
}

// openRuns lists the ids of the open runs with some names, or with any. Only search knows the names of inline definitions.
func (s source) openRuns(ctx context.Context, registered, only []string) (ids, unlisted []string, _ error) {
	names := only
	if only == nil {
		searched, err := s.searchNames(ctx)
		if err != nil {
			unlisted = append(unlisted, "runs of definitions that are not registered are found only by search, or by --workflow: "+err.Error())
		}
		names = slices.Concat(registered, searched)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		var running []string
		if err := s.get(ctx, &running, nil, "workflow", "running", name); errors.Is(err, client.ErrUnavailable) || ctx.Err() != nil {
			return nil, unlisted, err
		} else if err != nil {
			unlisted = append(unlisted, err.Error())
		}
		ids = append(ids, running...)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), unlisted, nil
}

// searchNames begins anew at the last start time after each window, since Elasticsearch shows no hit beyond that.
func (s source) searchNames(ctx context.Context) ([]string, error) {
	const size, window, open = 500, 10_000, "status IN (RUNNING,PAUSED)"
	names := map[string]bool{}
	for where, start, after := open, 0, int64(0); ; {
		var page model.SearchResult[struct {
			WorkflowType string `json:"workflowType"`
			StartTime    string `json:"startTime"`
		}]
		query := url.Values{"query": {where}, "sort": {"startTime:ASC"}, "start": {strconv.Itoa(start)}, "size": {strconv.Itoa(size)}}
		err := s.get(ctx, &page, query, "workflow", "search")
		for _, hit := range page.Results {
			names[hit.WorkflowType] = true
		}
		if err != nil || len(page.Results) < size {
			return slices.Collect(maps.Keys(names)), err
		}
		start += size
		if last, err := time.Parse(time.RFC3339, page.Results[size-1].StartTime); err == nil && start >= window && last.UnixMilli()-1 > after {
			start, after = 0, last.UnixMilli()-1
			where = fmt.Sprintf("%s AND startTime>%d", open, after)
		}
	}
}

// run returns nil if there is none.
func (s source) run(ctx context.Context, id string) (*model.Workflow, error) {
	run := new(model.Workflow)
	switch err := s.get(ctx, run, url.Values{"includeTasks": {"true"}}, "workflow", id); {
	case errors.Is(err, client.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case run.WorkflowID != id || run.WorkflowDefinition == nil || slices.Contains(run.Tasks, nil):
		return nil, fmt.Errorf("the record of %s on Conductor lacks its id, its definition or a task", id)
	}
	return run, nil
}

// topOf returns the furthest ancestor that Conductor still has.
func (s source) topOf(ctx context.Context, run *model.Workflow) (*model.Workflow, error) {
	for seen := map[string]bool{}; run.ParentWorkflowID != "" && !seen[run.WorkflowID]; {
		seen[run.WorkflowID] = true
		parent, err := s.run(ctx, run.ParentWorkflowID)
		if parent == nil {
			return run, err
		}
		run = parent
	}
	return run, nil
}

// familyOf reads a top run's sub-workflows, but for those that have been removed.
func (s source) familyOf(ctx context.Context, top *model.Workflow) (family, error) {
	f, seen := family{top}, map[string]bool{"": true, top.WorkflowID: true}
	for i := 0; i < len(f); i++ {
		for _, t := range f[i].Tasks {
			if t.TaskType != model.TypeSubWorkflow || seen[t.SubWorkflowID] {
				continue
			}
			seen[t.SubWorkflowID] = true
			if child, err := s.run(ctx, t.SubWorkflowID); err != nil {
				return nil, err
			} else if child != nil {
				f = append(f, child)
			}
		}
	}
	return f, nil
}

// reread leaves a family as it is if it cannot be read.
func (s source) reread(ctx context.Context, f *family) error {
	top, err := s.run(ctx, f.id())
	if err != nil {
		return err
	} else if top == nil {
		return errors.New("it has been removed from Conductor")
	}
	fresh, err := s.familyOf(ctx, top)
	if err == nil {
		*f = fresh
	}
	return err
}

// logs takes a call for each task, and so leaves out the operators, for which nobody logs.
func (s source) logs(ctx context.Context, f family) (all []model.TaskExecLog, _ error) {
	for t := range f.tasks() {
		if t.TaskType == model.TypeFork || kind.Of(t.TaskType).Class == kind.Operator {
			continue
		}
		var lines []model.TaskExecLog
		if err := s.get(ctx, &lines, nil, "tasks", t.TaskID, "log"); err != nil && !errors.Is(err, client.ErrNotFound) {
			return nil, err
		}
		for _, line := range lines {
			line.TaskID = t.TaskID
			all = append(all, line)
		}
	}
	return all, nil
}

// control pauses or resumes a run.
func (s source) control(ctx context.Context, id, verb string) error {
	return s.call(ctx, nil, connect.Request{Method: http.MethodPut, Path: []string{"workflow", id, verb}})
}

// postpone puts a worker task back in its queue, for later. An update replaces the other fields too, so it repeats them.
func (s source) postpone(ctx context.Context, t *model.Task, seconds int64) error {
	result := resultOf(t)
	result.Status, result.CallbackAfterSeconds = model.TaskInProgress, seconds
	return s.call(ctx, nil, connect.Request{Method: http.MethodPost, Path: []string{"tasks"}, Body: result})
}

func resultOf(t *model.Task) model.TaskResult {
	return model.TaskResult{
		WorkflowInstanceID: t.WorkflowInstanceID, TaskID: t.TaskID, Status: t.Status,
		OutputData: t.OutputData, WorkerID: t.WorkerID, ReasonForIncompletion: t.ReasonForIncompletion,
	}
}
