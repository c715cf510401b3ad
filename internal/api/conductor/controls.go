package conductor

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// A control's parameters, which its bulk form shares.
var (
	restarting  = route.Flag("useLatestDefinitions", false)
	retrying    = route.Flag("resumeSubworkflowTasks", false)
	removing    = route.Flag("archiveWorkflow", true)
	terminating = route.Options{route.Text("reason"), route.Flag("triggerFailureWorkflow", false), route.Flag("ifOpen", false)}
	cancelling  = route.Options{route.Text("reason"), route.Count("graceSeconds", model.DefaultGraceSeconds)}
	discarding  = route.Options{route.Text("reason"), removing}
)

func (s *runs) controlRoutes() []route.Route {
	control := func(pattern, summary string, act func(r *route.Request, id string) error, options ...route.Option) route.Route {
		return route.Does(pattern, route.Operator, summary, func(r *route.Request) error { return act(r, r.RunID()) }, options...)
	}
	return []route.Route{
		control("PUT /api/workflow/{workflowId}/pause", "Pause a run", s.pause),
		control("PUT /api/workflow/{workflowId}/resume", "Resume a paused run", s.resume),
		control("POST /api/workflow/{workflowId}/restart", "Begin an ended run again", s.restart, restarting, route.NoContent),
		control("POST /api/workflow/{workflowId}/retry", "Continue an ended run from its failed tasks", s.retry, retrying, route.NoContent),
		control("DELETE /api/workflow/{workflowId}", "Terminate a run", s.terminate, terminating),
		control("POST /api/workflow/{workflowId}/cancel", "Wind a run down, undoing its tasks", s.cancel, cancelling),
		control("POST /api/workflow/{workflowId}/compensate", "Undo the tasks of an ended run", s.compensate, route.List("skip")),
		control("DELETE /api/workflow/{workflowId}/remove", "Remove a run", s.remove, removing),
		control("DELETE /api/workflow/{workflowId}/terminate-remove", "Terminate and remove a run", s.terminateAndRemove, discarding),
		route.Does("PUT /api/workflow/decide/{workflowId}", route.Operator, "Evaluate a run now", route.OnPath(s.engine.Decide)),
		route.Does("POST /api/workflow/{workflowId}/resetcallbacks", route.Operator, "Offer a run's postponed tasks now",
			route.OnPath(s.engine.ResetCallbacks), route.NoContent),
		route.Takes("PUT /api/workflow/{workflowId}/skiptask/{taskRefName}", route.Operator, "Skip a task that the run has not reached", s.skip, route.OptionalBody),
		route.TakesAndReturns("POST /api/workflow/{workflowId}/rerun", route.Operator, "Run an ended run again from a task, and return its id", s.rerun),
		route.TakesAndReturns("POST /api/workflow/{workflowId}/upgrade", route.Operator, "Move a run to another version of its workflow", s.upgrade),
		route.TakesAndWrites("POST /api/workflow/{workflowId}/variables", route.Operator, "Set some of a run's variables", s.setVariables),
		route.TakesAndWrites("POST /api/workflow/{workflowId}/state", route.Operator, "Set variables and update a task in one step, then wait", s.updateState, waiting),
	}
}

func (s *runs) pause(r *route.Request, id string) error  { return s.engine.Pause(r.Ctx, id) }
func (s *runs) resume(r *route.Request, id string) error { return s.engine.Resume(r.Ctx, id) }

func (s *runs) upgrade(r *route.Request, request *model.UpgradeRequest) (*model.Upgrade, error) {
	return s.engine.Upgrade(r.Ctx, r.RunID(), request)
}

func (s *runs) restart(r *route.Request, id string) error {
	return s.engine.Restart(r.Ctx, id, r.Flag("useLatestDefinitions"))
}

func (s *runs) retry(r *route.Request, id string) error {
	return s.engine.Retry(r.Ctx, id, r.Flag("resumeSubworkflowTasks"))
}

func (s *runs) terminate(r *route.Request, id string) error {
	if r.Flag("ifOpen") {
		return s.engine.TerminateOpen(r.Ctx, id, r.Text("reason"), r.Flag("triggerFailureWorkflow"))
	}
	return s.engine.Terminate(r.Ctx, id, r.Text("reason"), r.Flag("triggerFailureWorkflow"))
}

func (s *runs) cancel(r *route.Request, id string) error {
	return s.engine.Cancel(r.Ctx, id, r.Text("reason"), int64(r.Int("graceSeconds")))
}

func (s *runs) compensate(r *route.Request, id string) error {
	return s.engine.Compensate(r.Ctx, id, r.List("skip"))
}

func (s *runs) remove(r *route.Request, id string) error {
	return s.engine.Remove(r.Ctx, id, r.Flag("archiveWorkflow"))
}

func (s *runs) terminateAndRemove(r *route.Request, id string) error {
	if err := s.engine.Terminate(r.Ctx, id, r.Text("reason"), false); err != nil {
		return err
	}
	return s.remove(r, id)
}

func (s *runs) rerun(r *route.Request, request *model.RerunRequest) (string, error) {
	return r.RunID(), s.engine.Rerun(r.Ctx, r.RunID(), request)
}

func (s *runs) skip(r *route.Request, request *model.SkipTaskRequest) error {
	err := s.engine.Skip(r.Ctx, r.RunID(), r.Text("taskRefName"), request)
	if errors.Is(err, fault.ErrInvalid) && r.RereadPlusAsSpace() { // an unknown reference is invalid, not missing
		return s.skip(r, request)
	}
	return err
}

func (s *runs) setVariables(r *route.Request, variables *model.Object, out route.Writer[model.Workflow]) error {
	if err := s.engine.UpdateState(r.Ctx, r.RunID(), &model.StateUpdate{Variables: *variables}); err != nil {
		return err
	}
	return s.view.WriteWorkflow(r.Ctx, out, r.RunID(), true)
}

func (s *runs) updateState(r *route.Request, update *model.StateUpdate, out awaited) error {
	if err := s.engine.UpdateState(r.Ctx, r.RunID(), update); err != nil {
		return err
	}
	return route.FailedAfter(s.await(r, out, r.RunID()), "run %s is updated", r.RunID())
}
