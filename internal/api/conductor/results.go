package conductor

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const defaultSignalMillis = 5000

var (
	reportable     = slices.DeleteFunc(model.TaskCompleted.Values(), func(s model.TaskStatus) bool { return !s.Reportable() })
	reportedStatus = route.Enum("status", "", reportable)
)

func (s *tasks) resultRoutes() []route.Route {
	inBody := route.Options{route.TaskInBody, route.OnOversized(s.failOversized)}
	byRef := route.Options{reportedStatus, route.OnOversized(s.failOversizedByRef)}
	return []route.Route{
		route.TakesAndReturns("POST /api/tasks", route.Reporter, "Report on a task or extend its lease, and return its id", s.updateWithPayload, inBody),
		route.TakesAndWrites("POST /api/tasks/update-v2", route.Reporter, "Report on a task and claim the next of its kind", s.updateAndPoll, inBody, route.OptionalReply),
		route.TakesAndReturns("POST /api/tasks/{workflowId}/{taskRefName}/{status}", route.Reporter, "Update a task by reference name, and return its id",
			func(r *route.Request, output *model.Object) (string, error) {
				return s.updateByRef(r, r.Text("workerid"), *output)
			}, byRef, workerID),
		route.TakesAndWrites("POST /api/tasks/{workflowId}/{taskRefName}/{status}/sync", route.Reporter, "Update a task by reference name, and return the run",
			s.updateByRefAndGet, byRef, workerID),
		route.Takes("POST /api/queue/update/{workflowId}/{taskRefName}/{status}", route.Reporter, "Update a task by reference name",
			func(r *route.Request, output *model.Object) error {
				_, err := s.updateByRef(r, "", *output)
				return err
			}, byRef),
		route.Takes("POST /api/queue/update/{workflowId}/task/{taskId}/{status}", route.Reporter, "Update a task by id", s.updateByID, reportedStatus, route.TaskInPath),
		route.TakesAndReturns("POST /api/tasks/{taskId}/heartbeat", route.Reporter, "Renew a task's lease, and store a checkpoint",
			func(r *route.Request, beat *model.Heartbeat) (model.HeartbeatReply, error) {
				return s.Engine.Tasks.Heartbeat(r.Ctx, r.Text("taskId"), beat)
			}, route.TaskInPath),
		route.Takes("POST /api/tasks/{taskId}/log", route.Reporter, "Add a line to a task's log", s.addLog, route.TaskInPath),
		route.Takes("POST /api/tasks/{workflowId}/{status}/signal", route.Application, "Update a run's open WAIT", s.signal, reportedStatus),
		route.TakesAndWrites("POST /api/tasks/{workflowId}/{status}/signal/sync", route.Application, "Update a run's open WAIT, then wait", s.signalAndAwait,
			reportedStatus, returnStrategy, route.Count("timeoutMillis", defaultSignalMillis)),
	}
}

func statusIn(r *route.Request) model.TaskStatus { return model.TaskStatus(r.Text("status")) }

func (s *tasks) update(r *route.Request, result *model.TaskResult) error {
	if err := checkResult(result); err != nil {
		return err
	}
	return s.Engine.Tasks.Update(r.Ctx, result)
}

func (s *tasks) updateAndPoll(r *route.Request, result *model.TaskResult, out route.Writer[model.Task]) error {
	if err := checkResult(result); err != nil {
		return err
	}
	var claimed *queue.Delivery
	err := s.withOutput(r, result, func() (err error) {
		claimed, err = s.Engine.Tasks.UpdateAndPoll(r.Ctx, result)
		return err
	})
	delivery, err := deliverable(r, claimed, err)
	return out.SetRaw(first(delivery), err)
}

func checkResult(result *model.TaskResult) error {
	broken := validate.Name("workerId", result.WorkerID)
	broken.Need(strings.TrimSpace(result.WorkflowInstanceID) != "", "workflowInstanceId", "the workflow id must not be empty")
	broken.Need(strings.TrimSpace(result.TaskID) != "", "taskId", "the task id must not be empty")
	if !result.ExtendLease && !result.Status.Reportable() {
		broken = append(broken, fault.Violation{
			Path: "status", Message: "the status must be one of " + strings.Join(reportedStatus.Choices, ", "), InvalidValue: string(result.Status),
		})
	}
	return broken.Err()
}

// updateByRef returns the id of the task it updated, or "" if none matched.
func (s *tasks) updateByRef(r *route.Request, worker string, output model.Object) (string, error) {
	taskID, err := s.Engine.Tasks.UpdateByRef(r.Ctx, r.RunID(), r.Text("taskRefName"), statusIn(r), worker, output)
	if err == nil && taskID == "" && r.RereadPlusAsSpace() {
		return s.updateByRef(r, worker, output)
	}
	return taskID, err
}

func (s *tasks) updateByRefAndGet(r *route.Request, output *model.Object, out route.Writer[model.Workflow]) error {
	ref := r.Text("taskRefName")
	taskID, err := s.updateByRef(r, r.Text("workerid"), *output)
	if err != nil {
		return err
	}
	if taskID == "" {
		return fault.NotFound("workflow %s has no open task with the reference name %.200q", r.RunID(), ref)
	}
	return route.FailedAfter(s.View.WriteWorkflow(r.Ctx, out, r.RunID(), true), "task %s is updated", taskID)
}

// updateByID goes by the task's reference name, since that is the update which merges output.
func (s *tasks) updateByID(r *route.Request, output *model.Object) error {
	var raw bytes.Buffer
	if err := s.View.WriteTask(r.Ctx, view.Unmetered{Writer: &raw}, r.Text("taskId")); err != nil {
		return err
	}
	var task struct {
		WorkflowID string           `json:"workflowInstanceId"`
		Ref        string           `json:"referenceTaskName"`
		Status     model.TaskStatus `json:"status"`
	}
	if err := wire.DecodeStored(raw.Bytes(), &task); err != nil {
		return err
	}
	if task.WorkflowID != r.RunID() {
		return fault.NotFound("workflow %.200s has no task %s", r.RunID(), r.Text("taskId"))
	}
	if task.Status.Terminal() {
		return nil
	}
	_, err := s.Engine.Tasks.UpdateByRef(r.Ctx, task.WorkflowID, task.Ref, statusIn(r), "", *output)
	return err
}

func (s *tasks) addLog(r *route.Request, line *string) error {
	if *line == "" {
		return fault.Invalid("the request needs a body: the text to log")
	}
	if most := s.Limits.LogLine; int64(len(*line)) > most {
		return fault.New(fault.ErrTooLarge, "the line is larger than the limit of %s (--max-log-line)", limit.Size(most))
	}
	return s.Engine.Tasks.Log(r.Ctx, r.Text("taskId"), *line)
}

func (s *tasks) signal(r *route.Request, output *model.Object) error {
	_, err := s.Engine.Tasks.Signal(r.Ctx, r.RunID(), statusIn(r), *output)
	return err
}

func (s *tasks) signalAndAwait(r *route.Request, output *model.Object, out awaited) error {
	found, err := s.Engine.Tasks.Signal(r.Ctx, r.RunID(), statusIn(r), *output)
	if err != nil {
		return err
	}
	if !found {
		return fault.NotFound("workflow %s has no open WAIT task", r.RunID())
	}
	err = s.View.Await(r.Ctx, out, r.RunID(), view.Wait{
		RequestID: uuid.NewString(),
		Timeout:   time.Duration(cmp.Or(r.Int("timeoutMillis"), defaultSignalMillis)) * time.Millisecond,
		Strategy:  model.ReturnStrategy(r.Text("returnStrategy")),
	})
	return route.FailedAfter(err, "the WAIT of run %s is updated", r.RunID())
}
