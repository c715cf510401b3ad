package workers

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

const (
	lease = 4 * time.Second

	completed = model.TaskCompleted
	terminal  = model.TaskFailedWithTerminalError
)

func oneWorkerDoesTasks(t *testing.T, r rig) {
	r.defineProbe(int64(lease.Seconds()))
	r.spawn("work")
	r.awaitDefinitions()
	together(t, taskCases, func(t *testing.T, run func(rig)) { run(r.in(t)) })
}

var taskCases = map[string]func(rig){
	"values": func(r rig) {
		for value, want := range map[string]string{
			`{"n":9007199254740993}`: `{"n":9007199254740993}`, `["Zoë 骑手 🚲",0.5,null]`: `{"result":["Zoë 骑手 🚲",0.5,null]}`,
			`false`: `{"result":false}`, `null`: `{}`,
		} {
			output := r.ends(r.start("echo", map[string]any{"value": json.RawMessage(value), "unused": 1}), completed).OutputData
			r.equal(value, canonical(r, output), canonical(r, []byte(want)))
		}
	},
	"trace": func(r rig) {
		const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
		r.ctx = propagation.TraceContext{}.Extract(r.ctx, propagation.MapCarrier{"traceparent": "00-" + traceID + "-00f067aa0ba902b7-01"})
		task := r.ends(r.start("probe", probe{}), completed)
		r.equal("the output", canonical(r, task.OutputData), fmt.Sprintf(`{"idempotencyKey":%q,"partition":"p","traceId":%q}`, task.IdempotencyKey, traceID))
	},
	"runtime metadata": func(r rig) {
		_, err := r.Do(r.ctx, "PUT", []string{"secrets", "bank"}, nil, []byte("1234"))
		r.ok(err)
		r.equal("the output", string(r.ends(r.start("probe", probe{Credential: "bank"}), completed).OutputData), `{"value":"1234"}`)
		failed := r.ends(r.start("probe", probe{Credential: "absent"}), model.TaskFailed, model.TaskFailed)
		r.contains("the reason", failed.ReasonForIncompletion, `the task has no runtimeMetadata "absent"`)
	},
	"retry": func(r rig) {
		id := r.start("probe", probe{Log: "café", Save: map[string]any{"row": 5}, Fail: "no luck"})
		r.equal("the retry's output", string(r.ends(id, model.TaskFailed, completed).OutputData), `{"resumed":{"row":5}}`)
		first := r.attempts(id)[0]
		r.contains("the reason", first.ReasonForIncompletion, "no luck")
		lines, err := r.Logs(r.ctx, first.TaskID)
		r.ok(err)
		r.contains("the log", lines, "café")
	},
	"terminal": func(r rig) {
		r.contains("the reason", r.ends(r.start("probe", probe{Fail: "no such card", Terminal: true}), terminal).ReasonForIncompletion, "no such card")
	},
	"large": func(r rig) {
		r.equal("the output's size", len(r.ends(r.start("probe", probe{Bytes: 500_000}), completed).OutputData), "500011")
		r.contains("the reason", r.ends(r.start("probe", probe{Bytes: 2 << 20}), terminal).ReasonForIncompletion, "max-body")
	},
	"lease": func(r rig) {
		r.ends(r.start("probe", probe{SpinMillis: int(lease.Milliseconds() + 500)}), completed)
	},
	"cancel": func(r rig) {
		p := probe{Log: "so far", Save: map[string]any{"row": 5}, Until: r.file(), Stopped: r.file()}
		id := r.start("probe", p)
		harness.Eventually(r.t, func() error { // both come while the function runs
			task := r.attempts(id)[0]
			if lines, err := r.Logs(r.ctx, task.TaskID); len(lines) == 0 || task.Checkpoint == nil {
				return errors.Join(err, fmt.Errorf("the log is %v, and the checkpoint %s", lines, task.Checkpoint))
			}
			return nil
		})
		r.ok(r.Terminate(r.ctx, id, "enough"))
		r.awaitFile(p.Stopped)
	},
	"job": func(r rig) {
		job := newLetters(r.Client)
		for input, want := range map[string]string{"": "", "abc!e": "AB E", strings.Repeat("abcdef", 7): strings.TrimSpace(strings.Repeat("AB CD EF ", 7))} {
			got, err := job.Run(r.ctx, text{input})
			r.ok(err)
			r.equal(input, got, want)
		}
		def, err := r.WorkflowDef(r.ctx, "letters", 0)
		r.ok(err)
		r.equal("the version, after Go has described the same job", def.Version, "1")
	},
	"masked": func(r rig) {
		def, err := r.WorkflowDef(r.ctx, "letters", 0)
		r.ok(err)
		def.MaskedFields = []string{"result"}
		def.OutputParameters = model.Object(`{"shown": "${letters_reduce.output.result}"}`)
		id, err := r.StartWith(r.ctx, model.StartWorkflowRequest{Name: def.Name, WorkflowDef: def, Input: model.Object(`{"param": {"text": "abc"}}`)})
		r.ok(err)
		var output struct{ Shown string }
		r.ok(r.Await(r.ctx, id, &output))
		r.equal("what reduce made of parts that others see masked", output.Shown, "AB C")
	},
	"run": func(r rig) {
		got, err := r.output("run", "abcde", "2027-01-31")
		r.ok(err)
		r.equal("the result", got, "AB CD E")
		id, err := r.output("redo", "2027-01-31")
		r.ok(err)
		var output struct{ Result string }
		r.ok(r.Await(r.ctx, id, &output))
		r.equal("the redo's result", output.Result, "AB CD E")
	},
	"undo": func(r rig) {
		echo := func(ref string) client.Step { return client.Task("echo").As(ref).With("value", ref) }
		begin := func() string {
			def, err := client.Workflow{Name: "undone", Steps: []client.Step{
				echo("a").UndoWith(echo("a&b=c")), echo("d").UndoWith(echo("e")), echo("f").UndoWith(echo("g")), client.System(model.TypeHuman, "ask"),
			}}.Build()
			r.ok(err)
			id, err := r.StartWith(r.ctx, model.StartWorkflowRequest{Name: def.Name, WorkflowDef: def})
			r.ok(err)
			r.awaitSummary(id, "RUNNING  a d f ask")
			return id
		}
		id := begin()
		_, err := r.output("cancel", id, "too dear & late")
		r.ok(err)
		r.equal("the reason", r.awaitSummary(id, "TERMINATED COMPLETED a d f ask g e a&b=c").ReasonForIncompletion, "too dear & late")

		id = begin()
		r.ok(r.Terminate(r.ctx, id, ""))
		_, err = r.output("compensate", id, "a&b=c", "g")
		r.ok(err)
		undoings := r.awaitSummary(id, "TERMINATED COMPLETED a d f ask g e a&b=c").Tasks[4:]
		r.equal("the undoings", fmt.Sprint(undoings[0].Status, " ", undoings[1].Status, " ", undoings[2].Status), "SKIPPED COMPLETED SKIPPED")
	},
	"late output": func(r rig) {
		p := probe{Began: r.file(), Until: r.file(), Anyway: true}
		input, err := json.Marshal(p)
		r.ok(err)
		var def model.WorkflowDef
		r.ok(json.Unmarshal(fmt.Appendf(nil, `{"name": "halted", "schemaVersion": 2, "tasks": [
			{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1], "toleratedFailures": 1}, "loopOver": [
				{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [
					[{"name": "check", "taskReferenceName": "check", "type": "HUMAN"}],
					[{"name": "probe", "taskReferenceName": "hold", "type": "SIMPLE", "inputParameters": %s,
						"compensate": {"name": "echo", "taskReferenceName": "release", "type": "SIMPLE", "inputParameters": {"value": "${hold.output.partition}"}}}]]},
				{"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["check", "hold"]}]},
			{"name": "end", "taskReferenceName": "end", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}]}`, input), &def))
		id, err := r.StartWith(r.ctx, model.StartWorkflowRequest{Name: def.Name, WorkflowDef: &def, Partition: "late"})
		r.ok(err)
		r.awaitFile(p.Began)
		r.ok(r.Answer(r.ctx, r.attempts(id)[2].TaskID, model.Answer{Status: model.TaskFailed}))
		run := r.awaitSummary(id, "FAILED COMPLETED each fork__1 check__1 hold__1 join__1 end release__1")
		r.equal("what the undoing has read of a function that ended after its batch", string(run.Tasks[6].OutputData), `{"result":"late"}`)
	},
	"failure": func(r rig) {
		_, err := r.output("run", "!a!b", "2027-02-01")
		r.contains("the error", err, "too loud")
	},
	"mistake": func(r rig) {
		_, err := r.with("JOB_CRON=61 * * * *").output("work")
		r.contains("the error", err, "schedule.cronExpression")
		if _, err := r.Schedule(r.ctx, "letters"); !errors.Is(err, client.ErrNotFound) {
			r.t.Errorf("reading the schedule gave %v", err)
		}
	},
}

// canonical writes JSON with sorted keys, exact numbers and one kind of escapes.
// awaitSummary waits until a run has a status, a compensation and tasks.
func (r rig) awaitSummary(id, want string) *model.Workflow {
	for {
		run, err := r.Workflow(r.ctx, id)
		r.ok(err)
		got := fmt.Sprint(run.Status, " ", run.Compensation)
		for _, task := range run.Tasks {
			got += " " + task.ReferenceTaskName
		}
		if got == want {
			return run
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func canonical(r rig, encoded []byte) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber()
	r.ok(decoder.Decode(&value))
	encoded, err := json.Marshal(value)
	r.ok(err)
	return string(encoded)
}
