package player

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const workerID = "conformance"

// A verb is given the value of the step's first key, and the whole step.
var verbs = map[string]func(p *play, subject string, step *jsonv.Object) (any, error){
	"start": (*play).start, "poll": (*play).poll, "update": (*play).update, "work": (*play).work,
	"idle": (*play).idle, "await": (*play).await, "snapshot": (*play).snapshot, "call": (*play).call,
	"race": (*play).race, "script": (*play).script, "received": (*play).received, "sleep": (*play).sleep,
}

func (p *play) perform(verb string, written *jsonv.Object) (any, error) {
	do, ok := verbs[verb]
	if !ok {
		return nil, errors.New("unknown verb")
	}
	namespace, err := p.fill(memberOr(written, "in", ""))
	if err != nil {
		return nil, err
	}
	p.namespace = text(namespace)
	if verb == "snapshot" { // its expectation keeps @@, which the snapshot puts back
		id, err := p.fill(member(written, verb))
		if err != nil {
			return nil, err
		}
		return do(p, text(id), written)
	}
	step, err := p.fill(written)
	if err != nil {
		return nil, err
	}
	return do(p, text(member(step, verb)), object(step))
}

// expected checks a step's result against its expect, if it has one.
func expected(step *jsonv.Object, result any) (any, error) {
	if want, ok := step.Get("expect"); ok {
		return result, match(want, result, "$", false)
	}
	return result, nil
}

// withExtras adds the step's further request fields to a body.
func withExtras(step, body *jsonv.Object) *jsonv.Object {
	return body.SetAll(member(step, "with"))
}

func (p *play) start(name string, step *jsonv.Object) (any, error) {
	body := jsonv.NewObject("name", name, "input", memberOr(step, "input", jsonv.NewObject()))
	return p.ok(http.MethodPost, "/workflow", withExtras(step, body))
}

func (p *play) pollOnce(taskType string, step *jsonv.Object) (any, error) {
	path := "/tasks/poll/" + taskType + "?workerid=" + workerID
	if domain, ok := step.Get("domain"); ok {
		path += "&domain=" + text(domain)
	}
	return p.ok(http.MethodGet, path, nil)
}

func (p *play) poll(taskType string, step *jsonv.Object) (any, error) {
	task, err := eventually(step, func() (any, error) {
		task, err := p.pollOnce(taskType, step)
		if err == nil && blank(task) {
			err = errors.New("no task was offered")
		}
		return task, err
	})
	if err != nil {
		return nil, err
	}
	return expected(step, task)
}

func (p *play) update(name string, step *jsonv.Object) (any, error) {
	task, ok := p.saved.Get(name)
	if !ok {
		return nil, fmt.Errorf("no saved value %s", name)
	}
	return p.report(task, step)
}

func (p *play) report(task any, step *jsonv.Object) (any, error) {
	return p.ok(http.MethodPost, "/tasks", withExtras(step, jsonv.NewObject(
		"workflowInstanceId", member(task, "workflowInstanceId"),
		"taskId", member(task, "taskId"),
		"workerId", workerID,
		"status", memberOr(step, "status", "COMPLETED"),
		"outputData", memberOr(step, "output", memberOr(task, "inputData", jsonv.NewObject())),
	)))
}

func (p *play) work(taskType string, step *jsonv.Object) (task any, err error) {
	for range int(number(step, "times", 1)) {
		if task, err = p.poll(taskType, step); err != nil {
			return nil, err
		}
		if _, err = p.report(task, step); err != nil {
			return nil, err
		}
	}
	return task, nil
}

func (p *play) idle(taskType string, step *jsonv.Object) (any, error) {
	for deadline := time.Now().Add(seconds(step, "seconds", 1)); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		task, err := p.pollOnce(taskType, step)
		if err != nil {
			return nil, err
		}
		if !blank(task) {
			return nil, fmt.Errorf("task %s was offered", text(member(task, "referenceTaskName")))
		}
	}
	return nil, nil
}

func (p *play) await(id string, step *jsonv.Object) (any, error) {
	return eventually(step, func() (any, error) {
		workflow, err := p.view(id)
		if err != nil {
			return nil, err
		}
		return workflow, match(member(step, "expect"), workflow, "$", false)
	})
}

func (p *play) call(line string, step *jsonv.Object) (any, error) {
	method, path, _ := strings.Cut(line, " ")
	body := text(memberOr(step, "raw", encoded(member(step, "body"))))
	attempt := func() (any, error) {
		status, reply, err := p.send(request{method: method, path: path, body: body, headers: object(member(step, "headers"))})
		if err != nil {
			return nil, err
		}
		if want := int(number(step, "status", http.StatusOK)); status != want {
			return nil, fmt.Errorf("want status %d, got %d: %s", want, status, brief(reply))
		}
		return expected(step, reply)
	}
	if _, retried := step.Get("within"); retried {
		return eventually(step, attempt)
	}
	return attempt()
}

func (p *play) race(line string, step *jsonv.Object) (any, error) {
	method, path, _ := strings.Cut(line, " ")
	times := int(number(step, "times", 0))
	statuses, replies, errs := make([]int, times), make([]any, times), make([]error, times)
	var group sync.WaitGroup
	for i := range times {
		group.Go(func() {
			statuses[i], replies[i], errs[i] = p.send(request{method: method, path: path, body: encoded(member(step, "body"))})
		})
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	distinct := map[string]any{}
	for i, reply := range replies {
		if statuses[i] == http.StatusOK {
			distinct[spaced(reply)] = reply
		}
	}
	sortedStatuses := slice.Map(slices.Sorted(slices.Values(statuses)), func(status int) any { return jsonv.Int(int64(status)) })
	sortedReplies := slice.Map(slices.Sorted(maps.Keys(distinct)), func(key string) any { return distinct[key] })
	return expected(step, jsonv.NewObject("statuses", sortedStatuses, "replies", sortedReplies))
}

func (p *play) script(path string, step *jsonv.Object) (any, error) {
	replies, _ := jsonv.AsList(member(step, "replies"))
	p.receiver.script("/"+p.suffix+path, replies)
	return nil, nil
}

func (p *play) received(path string, step *jsonv.Object) (any, error) {
	return eventually(step, func() (any, error) {
		requests := p.receiver.requests("/" + p.suffix + path)
		return requests, match(member(step, "expect"), requests, "$", false)
	})
}

func (p *play) sleep(_ string, step *jsonv.Object) (any, error) {
	time.Sleep(seconds(step, "sleep", 0))
	return nil, nil
}
