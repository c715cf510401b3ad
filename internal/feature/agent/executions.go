package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	pageOfAttempts = 128
	pageToPrune    = 500
)

// execution lists all of a run's attempts, or only the newest open one.
func (s *Service) execution(ctx context.Context, id string, withTasks bool) (*model.AgentExecution, error) {
	run, err := s.host.Header(ctx, id)
	if err != nil {
		return nil, err
	}
	e := &model.AgentExecution{ExecutionID: run.ID, AgentName: run.Name, Version: run.Version, Status: run.Status, StartTime: run.StartTime, EndTime: run.EndTime}
	e.TokenUsage = run.Tokens.Own
	return e, s.host.Read(ctx, run.Key, func(source graph.Source) {
		e.Input, e.Output = shown(source, run.Input, run.Masked), shown(source, run.Output, run.Masked)
		if !withTasks {
			if t := graph.NewestOf(source, state.Select{Open: true}); t != nil && !run.Status.Terminal() {
				e.CurrentTask = new(taskOf(source, t))
			}
			return
		}
		for t := range graph.Paged(source, state.Select{}, pageOfAttempts, pageOfAttempts) {
			e.Tasks = append(e.Tasks, taskOf(source, t))
		}
	})
}

func taskOf(source graph.Source, t *state.Task) model.AgentTask {
	return model.AgentTask{
		TaskType: t.Type, ReferenceTaskName: t.Name(), Status: t.Status, SubWorkflowID: cmp.Or(t.Child.ID, t.AgentRun), OutputData: shown(source, t.Output, t.Masked),
	}
}

// search lists the runs of agents, without those of sub-agents.
func (s *Service) search(ctx context.Context, search view.Search, name, status string) (*model.SearchResult[model.AgentRunSummary], error) {
	var conditions []string
	for _, filter := range [][2]string{{"workflowType", name}, {"status", status}} {
		if strings.ContainsAny(filter[1], `'"\`) {
			return nil, fault.Invalid("agentName and status may hold no quote or backslash")
		} else if filter[1] != "" {
			conditions = append(conditions, filter[0]+"='"+filter[1]+"'")
		}
	}
	search.Query, search.Classifiers, search.TopLevelOnly = strings.Join(conditions, " AND "), []string{agent.Classifier}, true
	var found bytes.Buffer
	if err := s.view.SearchWorkflows(ctx, view.Unmetered{Writer: &found}, search); err != nil {
		return nil, err
	}
	page := new(model.SearchResult[model.AgentRunSummary])
	err := wire.DecodeStored(found.Bytes(), page)
	for i := range page.Results {
		hit := &page.Results[i]
		hit.ExecutionID, hit.AgentName = hit.WorkflowID, hit.WorkflowType
	}
	return page, err
}

// prune removes the runs of agents that ended some days ago, as retention would.
func (s *Service) prune(ctx context.Context, days int) (pruned model.AgentsPruned, err error) {
	before, kept := s.host.Now()-int64(days)*(24*time.Hour).Milliseconds(), 0
	for {
		page, err := s.host.Store.SearchRuns(ctx, store.Search[state.Run]{
			Start: kept, Size: pageToPrune, Where: &query.Expr{Field: query.Classifier, Op: query.OpIn, Values: []string{agent.Classifier}},
			Keep: func(run *state.Run) bool { return run.Status.Terminal() && run.EndTime <= before },
		})
		if err != nil || len(page.Hits) == 0 {
			return pruned, err
		}
		for _, run := range page.Hits {
			switch removed, err := s.expire(ctx, run); {
			case err != nil:
				return pruned, err
			case removed:
				pruned.Deleted++
			default:
				kept++
			}
		}
	}
}

// expire leaves a run that something still needs, such as its open parent.
func (s *Service) expire(ctx context.Context, run *state.Run) (removed bool, err error) {
	if run.ParentTask.Run != 0 {
		if parent, err := s.host.Store.Run(ctx, run.ParentTask.Run); err == nil && !parent.Status.Terminal() {
			return false, nil
		} else if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return false, err
		}
	}
	for _, keeps := range s.host.Keeps {
		if needed, err := keeps(ctx, run); needed || err != nil {
			return false, err
		}
	}
	if err = s.host.Expire(run); fault.IsRefusal(err) {
		return false, nil
	}
	return err == nil, err
}
