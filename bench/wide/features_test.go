package wide

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/attacca-engine/attacca/client"
)

type object = map[string]any

// operation is what a case repeats: one run, or one read. It checks the result.
type operation func(context.Context) error

var features = []struct {
	name string
	// sends says that it needs a sender.
	sends   bool
	prepare func(*trial) operation
}{
	{"sequence", false, (*trial).sequence},
	{"fork", false, (*trial).fork},
	{"dynamic-fork", false, (*trial).dynamicFork},
	{"loop", false, (*trial).loop},
	{"for-each", false, (*trial).forEach},
	{"dag", false, (*trial).dag},
	{"sub-workflows", false, (*trial).subWorkflows},
	{"javascript", false, (*trial).javaScript},
	{"jq", false, (*trial).jq},
	{"http-task", false, (*trial).httpTask},
	{"events", false, (*trial).events},
	{"signals", true, (*trial).signals},
	{"skills", true, (*trial).skills},
	{"search", false, (*trial).search},
	{"read", false, (*trial).read},
}

var runN, runData = client.Input("n"), client.Input("data")

func task(taskType, ref string, input object) object {
	return object{"name": ref, "taskReferenceName": ref, "type": taskType, "inputParameters": input}
}

func with(o object, key string, value any) object {
	o[key] = value
	return o
}

func stepInput(n string) object { return object{"n": n, "data": runData} }

func step(ref, n string) object { return with(task("SIMPLE", ref, stepInput(n)), "name", stepType) }

// each makes one value for each step, from the step's reference name.
func each[T any](t *trial, of func(ref string) T) (values []T) {
	for i := range t.steps {
		values = append(values, of(fmt.Sprint("s", i+1)))
	}
	return values
}

func outputOf(ref string) string { return client.Output(ref, "") }

func (t *trial) define(name string, output object, tasks ...object) {
	must(t.B, t.node.Call(http.MethodPost, "/metadata/workflow", object{"name": name, "version": 1, "tasks": tasks, "outputParameters": output}, nil))
}

// expect checks the total of an output.
func expect(output any, want int) error {
	if got := total(output); got != want {
		return fmt.Errorf("the total is %d, and should be %d, of %.500s", got, want, fmt.Sprint(output))
	}
	return nil
}

// allSteps is the total of the steps' outputs, if each got the run's number.
func (t *trial) allSteps(n int) int { return t.steps * (n + len(t.data.records)) }

func (t *trial) runs(want func(n int) int) operation {
	return func(ctx context.Context) error {
		n := t.next()
		output, err := t.caller.run(ctx, t.workflow, n, t.data)
		if err != nil {
			return err
		}
		return expect(output, want(n))
	}
}

// gather is a workflow whose steps each get the run's number, and whose results have all their outputs.
func (t *trial) gather(results any, tasks ...object) operation {
	t.define(t.workflow, object{"results": results}, tasks...)
	return t.runs(t.allSteps)
}

// chain is a workflow whose steps each get the number that the one before has at a path of its output.
func (t *trial) chain(path string, link func(ref, n string) object) operation {
	n := runN
	tasks := each(t, func(ref string) object {
		defer func() { n = client.Output(ref, path) }()
		return link(ref, n)
	})
	t.define(t.workflow, object{"n": n}, tasks...)
	return t.runs(func(n int) int { return n + t.steps*len(t.data.records) })
}

func (t *trial) sequence() operation { return t.chain("n", step) }

func (t *trial) fork() operation {
	branches := each(t, func(ref string) []object { return []object{step(ref, runN)} })
	refs := each(t, func(ref string) string { return ref })
	return t.gather(outputOf("join"), with(task("FORK_JOIN", "fork", nil), "forkTasks", branches), with(task("JOIN", "join", nil), "joinOn", refs))
}

func (t *trial) dynamicFork() operation {
	inputs := each(t, func(string) object { return stepInput(runN) })
	return t.gather(outputOf("join"), task("FORK_JOIN_DYNAMIC", "fork", object{"forkTaskName": stepType, "forkTaskInputs": inputs}), task("JOIN", "join", nil))
}

func (t *trial) loop() operation {
	loop := with(task("DO_WHILE", "loop", nil), "loopOver", []object{step("pass", runN)})
	return t.gather(outputOf("loop"), with(loop, "loopCondition", fmt.Sprintf("$.loop.iteration < %d", t.steps)))
}

func (t *trial) forEach() operation {
	items := task("FOR_EACH", "each", object{"items": each(t, func(string) string { return runN })})
	return t.gather(outputOf("each"), with(items, "loopOver", []object{step("item", client.Output("each", "loopItem"))}))
}

// dag is a binary tree.
func (t *trial) dag() operation {
	members := each(t, func(ref string) object { return step(ref, runN) })
	for i := 1; i < len(members); i++ {
		members[i]["dependsOn"] = []any{members[(i-1)/2]["taskReferenceName"]}
	}
	return t.gather(outputOf("dag"), with(task("DAG", "dag", nil), "tasks", members))
}

// subWorkflows has children of one worker task.
func (t *trial) subWorkflows() operation {
	child := t.workflow + "_child"
	t.define(child, nil, step("only", runN))
	return t.chain("n", func(ref, n string) object {
		return with(task("SUB_WORKFLOW", ref, stepInput(n)), "subWorkflowParam", object{"name": child, "version": 1})
	})
}

func (t *trial) javaScript() operation {
	return t.chain("result", func(ref, n string) object {
		return task("INLINE", ref, with(stepInput(n), "expression", "$.n + $.data.length"))
	})
}

func (t *trial) jq() operation {
	return t.chain("result", func(ref, n string) object {
		return task("JSON_JQ_TRANSFORM", ref, with(stepInput(n), "queryExpression", ".n + (.data | length)"))
	})
}

func (t *trial) httpTask() operation {
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in input
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(add(in)) // the task then fails
	}))
	t.Cleanup(mock.Close)
	return t.chain("response.body.n", func(ref, n string) object {
		return task("HTTP", ref, object{"uri": mock.URL, "method": http.MethodPost, "body": stepInput(n)})
	})
}

// received has the total of a step, for an input at a path that no worker gets: its number, and the id of its last record.
func (t *trial) received(path string) object {
	return object{"n": "${" + path + "n}", "last": object{"n": fmt.Sprintf("${%sdata[%d].id}", path, len(t.data.records)-1)}}
}

// events has steps that each publish an event, and wait until its handler answers.
func (t *trial) events() operation {
	complete := object{"workflowId": "${workflowInstanceId}", "taskRefName": "${ref}", "output": t.received("")}
	must(t.B, t.node.Call(http.MethodPost, "/event", object{
		"name": t.workflow, "event": "conductor:" + t.workflow + ":step", "active": true,
		"actions": []object{{"action": "complete_task", "complete_task": complete}},
	}, nil))
	return t.gather(each(t, outputOf), slices.Concat(each(t, func(ref string) []object {
		return []object{with(task("EVENT", ref+"_send", with(stepInput(runN), "ref", ref)), "sink", "conductor:step"), task("WAIT", ref, nil)}
	})...)...)
}

// feed repeats a run that is sent something between its start and its end.
func (t *trial) feed(send func(ctx context.Context, s sender, id string, n int) error) operation {
	s := t.caller.(sender)
	return func(ctx context.Context) error {
		n := t.next()
		id, err := s.start(ctx, t.workflow, n, t.data)
		if err != nil {
			return err
		}
		if err := send(ctx, s, id, n); err != nil {
			return err
		}
		output, err := s.await(ctx, id)
		if err != nil {
			return err
		}
		return expect(output, t.allSteps(n))
	}
}

func pull(ref string) object { return task("PULL_WORKFLOW_MESSAGES", ref, object{"name": "next"}) }

// signals has steps that each take a signal.
func (t *trial) signals() operation {
	results := each(t, func(ref string) object { return t.received(ref + ".output.messages[0].payload.") })
	t.define(t.workflow, object{"results": results}, each(t, pull)...)
	return t.feed(func(ctx context.Context, s sender, id string, n int) (err error) {
		for i := 0; i < t.steps && err == nil; i++ {
			err = s.signal(ctx, id, "next", n, t.data)
		}
		return err
	})
}

// skills adds each step to a run that waits, and then lets it go on.
func (t *trial) skills() operation {
	t.define(t.workflow, object{"results": each(t, outputOf)}, pull("gate"))
	skills := each(t, func(ref string) client.Skill {
		return client.Skill{ID: ref, After: "gate", Steps: []client.Step{client.Task(stepType).With("n", runN).With("data", runData)}}
	})
	nothing := newPayload(t.B, 0)
	return t.feed(func(ctx context.Context, s sender, id string, _ int) error {
		for _, skill := range skills {
			built, err := skill.Build()
			if err != nil {
				return err
			}
			if err := s.addSkill(ctx, id, built); err != nil {
				return err
			}
		}
		return s.signal(ctx, id, "next", 0, nothing)
	})
}

// seed returns the sorted ids of completed runs, whose numbers are 0.
func (t *trial) seed(count int) (ids []string) {
	t.define(t.workflow, nil, each(t, func(ref string) object { return step(ref, runN) })...)
	api := rawHTTP{t.node.Client}
	for range count {
		id, err := api.start(t.Context(), t.workflow, 0, t.data)
		must(t.B, err)
		ids = append(ids, id)
	}
	for _, id := range ids {
		_, err := api.await(t.Context(), id)
		must(t.B, err)
	}
	return slices.Sorted(slices.Values(ids))
}

// search finds twenty runs, among those of the cases before it.
func (t *trial) search() operation {
	want := t.seed(20)
	return func(ctx context.Context) error {
		ids, err := t.caller.search(ctx, fmt.Sprintf("workflowType = '%s' AND status IN (COMPLETED)", t.workflow))
		if slices.Sort(ids); err == nil && !slices.Equal(ids, want) {
			return fmt.Errorf("found %v, and should have found %v", ids, want)
		}
		return err
	}
}

func (t *trial) read() operation {
	id := t.seed(1)[0]
	return func(ctx context.Context) error {
		outputs, err := t.caller.read(ctx, id)
		if err != nil {
			return err
		}
		return expect(outputs, t.allSteps(0))
	}
}
