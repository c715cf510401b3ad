package api

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// fakeEngine notes each call as a line of text. Whatever is called "none" is empty or has no match.
type fakeEngine struct {
	mu    sync.Mutex
	calls []string
	// outcome, if set, decides each call's error.
	outcome func(call string) error
	// writeRun, if set, stands in for WriteWorkflow.
	writeRun func(out view.Reply, id string) error
}

func (f *fakeEngine) note(method string, arguments ...any) error {
	call := strings.TrimSpace(fmt.Sprintln(append([]any{method}, arguments...)...))
	f.mu.Lock()
	f.calls = append(f.calls, call)
	f.mu.Unlock()
	if f.outcome != nil {
		return f.outcome(call)
	}
	return nil
}

func encoded(v any) string {
	data, err := wire.Encode(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

var (
	aRun  = model.Raw(`{"run":1}`)
	aTask = model.Raw(`{"task":1}`)
)

func unless[T any](name string, items ...T) []T {
	if name == "none" || strings.Contains(name, "+") {
		return nil
	}
	return items
}

func page(item model.Raw) model.Raw {
	return fmt.Appendf(nil, `{"totalHits":9,"results":[%s,%[1]s]}`, item)
}

// answer writes a reply unless the call has failed.
func answer(out view.Reply, reply model.Raw, err error) error {
	if err == nil {
		_, err = out.Write(reply)
	}
	return err
}

func (f *fakeEngine) delivery(name string, count int) *queue.Delivery {
	return &queue.Delivery{Tasks: unless(name, []model.Raw{aTask, aTask}[:min(count, 2)]...), Release: func() { _ = f.note("Release") }}
}

func (f *fakeEngine) Start(_ context.Context, r *model.StartWorkflowRequest) (string, error) {
	return "id", f.note("Start", r.Name, encoded(r.Version), encoded(r.CorrelationID), r.Priority, encoded(r.Input))
}

func (f *fakeEngine) Await(_ context.Context, out view.Reply, id string, wait view.Wait) error {
	if len(wait.RequestID) == len("00000000-0000-4000-8000-000000000000") {
		wait.RequestID = "random"
	}
	return answer(out, aRun, f.note("Await", id, wait))
}

func (f *fakeEngine) Test(_ context.Context, r *model.WorkflowTestRequest) (model.Raw, error) {
	return aRun, f.note("Test", r.Name, r.TaskRefToMockOutput["a"][0].Status)
}

func (f *fakeEngine) WriteWorkflow(_ context.Context, out view.Reply, id string, withTasks bool) error {
	if f.writeRun != nil {
		return f.writeRun(out, id)
	}
	return answer(out, aRun, f.note("Workflow", id, withTasks))
}

func (f *fakeEngine) WriteRunState(_ context.Context, out view.Reply, id string, withOutput, withVariables bool) error {
	return answer(out, aRun, f.note("RunState", id, withOutput, withVariables))
}

func (f *fakeEngine) TasksOf(_ context.Context, out view.Reply, id string, statuses []model.TaskStatus, start, count int) error {
	return answer(out, page(aTask), f.note("TasksOf", id, statuses, start, count))
}

func (f *fakeEngine) Running(_ context.Context, name string, version int, from, to int64) ([]string, error) {
	return unless(name, "id"), f.note("Running", name, version, from, to)
}

func (f *fakeEngine) Correlated(_ context.Context, name, id string, closed bool) ([]string, error) {
	return unless(name, unless(id, "w")...), f.note("Correlated", name, id, closed)
}

func (f *fakeEngine) Decide(_ context.Context, id string) error { return f.note("Decide", id) }
func (f *fakeEngine) Pause(_ context.Context, id string) error  { return f.note("Pause", id) }
func (f *fakeEngine) Resume(_ context.Context, id string) error { return f.note("Resume", id) }

func (f *fakeEngine) Terminate(_ context.Context, id, reason string, trigger bool) error {
	return f.note("Terminate", id, reason, trigger)
}

func (f *fakeEngine) RetryAll(ctx context.Context, ids []string, resume bool) (errs []error) {
	for _, id := range ids {
		errs = append(errs, f.Retry(ctx, id, resume))
	}
	return errs
}

func (f *fakeEngine) Retry(_ context.Context, id string, resume bool) error {
	return f.note("Retry", id, resume)
}

func (f *fakeEngine) Restart(_ context.Context, id string, latest bool) error {
	return f.note("Restart", id, latest)
}

func (f *fakeEngine) Rerun(_ context.Context, id string, r *model.RerunRequest) error {
	return f.note("Rerun", id, encoded(r))
}

func (f *fakeEngine) Skip(_ context.Context, id, ref string, r *model.SkipTaskRequest) error {
	return f.note("Skip", id, ref, encoded(r))
}

func (f *fakeEngine) ResetCallbacks(_ context.Context, id string) error {
	return f.note("ResetCallbacks", id)
}

func (f *fakeEngine) Remove(_ context.Context, id string, archive bool) error {
	return f.note("Remove", id, archive)
}

func (f *fakeEngine) UpdateState(_ context.Context, id string, update *model.StateUpdate) error {
	return f.note("UpdateState", id, encoded(update))
}

func (f *fakeEngine) Poll(_ context.Context, poll queue.Poll) (*queue.Delivery, error) {
	return f.delivery(poll.TaskType, poll.Count), f.note("Poll", poll)
}

func (f *fakeEngine) Update(_ context.Context, r *model.TaskResult) error {
	return f.note("Update", r.WorkflowInstanceID, r.TaskID, r.Status, r.ExtendLease)
}

func (f *fakeEngine) UpdateAndPoll(_ context.Context, r *model.TaskResult) (*queue.Delivery, error) {
	return f.delivery(r.TaskID, 1), f.note("UpdateAndPoll", r.TaskID)
}

func (f *fakeEngine) UpdateByRef(_ context.Context, id, ref string, status model.TaskStatus, worker string, output model.Object) (string, error) {
	return strings.Join(unless(ref, "t"), ""), f.note("UpdateByRef", id, ref, status, worker, encoded(output))
}

func (f *fakeEngine) Signal(_ context.Context, id string, status model.TaskStatus, output model.Object) (bool, error) {
	return id != "none", f.note("Signal", id, status, encoded(output))
}

func (f *fakeEngine) WriteTask(_ context.Context, out view.Reply, id string) error {
	task := aTask
	if model.Known(model.TaskStatus(id)) {
		task = model.Raw(`{"workflowInstanceId":"w","referenceTaskName":"ref","status":"` + id + `"}`)
	}
	return answer(out, task, f.note("Task", id))
}

func (f *fakeEngine) Log(_ context.Context, id, text string) error { return f.note("Log", id, text) }

func (f *fakeEngine) Logs(_ context.Context, out view.Reply, id string) (bool, error) {
	logs := unless(id, model.TaskExecLog{Log: "x", TaskID: id})
	return logs != nil, answer(out, model.Raw(encoded(logs)), f.note("Logs", id))
}

func (f *fakeEngine) QueueSize(ctx context.Context, taskType, domain string) (queue.Size, error) {
	queue := strings.TrimPrefix(domain+":"+taskType, ":")
	sizes, err := f.QueueSizes(ctx, queue)
	return sizes[queue], err
}

func (f *fakeEngine) RefuseResult(context.Context, string, string) error { return nil }

func (f *fakeEngine) RefuseResultByRef(context.Context, string, string, string) error { return nil }

func (f *fakeEngine) QueueSizes(_ context.Context, queues ...string) (map[string]queue.Size, error) {
	sizes := map[string]queue.Size{}
	if len(queues) == 0 {
		sizes["pack"] = queue.Size{Waiting: 2, Held: 1}
	}
	for _, name := range queues {
		if unless(name, true) != nil {
			sizes[name] = queue.Size{Waiting: 2, Held: 1}
		}
	}
	return sizes, f.note("QueueSizes", queues)
}

func (f *fakeEngine) PollData(_ context.Context, taskType string) ([]model.PollData, error) {
	return nil, f.note("PollData", taskType)
}

func (f *fakeEngine) OpenTasks(_ context.Context, out view.Reply, taskType string, start, count int) (bool, error) {
	tasks := unless(taskType, aTask)
	return tasks != nil, answer(out, appendList(nil, tasks), f.note("OpenTasks", taskType, start, count))
}

func (f *fakeEngine) Requeue(_ context.Context, taskType string) (int, error) {
	return 3, f.note("Requeue", taskType)
}

func (f *fakeEngine) Parked(context.Context) ([]view.Parked, error) { return nil, f.note("Parked") }

func (f *fakeEngine) SearchWorkflows(_ context.Context, out view.Reply, s view.Search) error {
	return answer(out, page(aRun), f.note("SearchWorkflows", s))
}

func (f *fakeEngine) SearchWorkflowsByTasks(_ context.Context, out view.Reply, s view.Search) error {
	return answer(out, page(aRun), f.note("SearchWorkflowsByTasks", s))
}

func (f *fakeEngine) SearchTasks(_ context.Context, out view.Reply, s view.Search) error {
	return answer(out, page(aTask), f.note("SearchTasks", s))
}

func (f *fakeEngine) TerminateOpen(ctx context.Context, id, reason string, trigger bool) error {
	return f.Terminate(ctx, id, reason+" (if open)", trigger)
}
