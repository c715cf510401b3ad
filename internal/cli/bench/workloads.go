package bench

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

func node(taskType, ref string, input object) object {
	return object{"name": ref, "taskReferenceName": ref, "type": taskType, "inputParameters": input}
}

func with(task object, key string, value any) object {
	task[key] = value
	return task
}

// workerTask is a task of the trial's own type.
func (t *trial) workerTask(ref string, input object) object {
	return with(node("SIMPLE", ref, input), "name", t.name)
}

// defineWithWorker registers the trial's task type, and its workflow with an expression for the output n.
func (t *trial) defineWithWorker(output string, tasks ...object) error {
	if err := t.defineTask(t.writes, t.name); err != nil {
		return err
	}
	return t.defineWorkflow(t.writes, t.name, output, tasks...)
}

// sequence repeats a run of three worker tasks, each of which takes the output of the one before.
func (t *trial) sequence(ctx context.Context) (Result, error) {
	link := func(ref, n string) object { return t.workerTask(ref, object{"n": n, "slot": "${workflow.input.slot}"}) }
	err := t.defineWithWorker("${third.output.n}",
		link("first", "${workflow.input.n}"), link("second", "${first.output.n}"), link("third", "${second.output.n}"))
	if err != nil {
		return Result{}, err
	}
	worked := make(map[int]chan struct{}, t.InFlight)
	for slot := range t.InFlight {
		worked[slot+1] = make(chan struct{}, 1)
	}
	t.work(ctx, func(job task) error {
		if job.Ref != "third" {
			return nil
		}
		select {
		case worked[job.Input.Slot] <- struct{}{}:
			return nil
		default:
			return fmt.Errorf("nobody waits for the task %s of the run %s", job.ID, job.Run)
		}
	})
	return t.repeat(ctx, func(slot, number int) error {
		id, err := t.start(t.name, numbers{N: number, Slot: slot + 1})
		if err != nil {
			return err
		}
		return t.awaitAfter(ctx, worked[slot+1], id, number+3)
	})
}

// PrepareEvents registers the workflows and handlers of events, once. Measure does so too, but Conductor takes up to
// a minute to notice a handler, and other workloads can be measured meanwhile.
func (s *Session) PrepareEvents(ctx context.Context) error {
	if s.asker != "" {
		return nil
	}
	ctx, stop := backoff.WithGrace(ctx, writeGrace)
	defer stop()
	asker, replier := s.Prefix+"_ask", s.Prefix+"_reply"
	send := with(node("EVENT", "send", object{"n": "${workflow.input.n}", "asker": "${workflow.input.asker}"}), "sink", "conductor")
	if err := s.defineWorkflow(ctx, asker, "${reply.output.n}", send, node("WAIT", "reply", object{})); err != nil {
		return err
	}
	if err := s.defineWorkflow(ctx, replier, "${workflow.input.n}", send); err != nil {
		return err
	}
	for _, h := range []struct {
		sender, action string
		details        object
	}{
		{asker, "start_workflow", object{"name": replier, "version": 1, "input": object{"n": "${n}", "asker": "${workflowInstanceId}"}}},
		{replier, "complete_task", object{"workflowId": "${asker}", "taskRefName": "reply", "output": object{"n": "${n}"}}},
	} {
		handler := object{
			"name": h.sender, "event": "conductor:" + h.sender + ":send", "active": true,
			"actions": []object{{"action": h.action, h.action: h.details}},
		}
		if err := s.send(ctx, http.MethodPost, handler, "event"); err != nil {
			return err
		}
		s.created = append(s.created, []string{"event", h.sender})
	}
	s.asker = asker
	return nil
}

// events repeats a round trip: a run's event starts a second run, whose event ends the first one's WAIT.
func (t *trial) events(ctx context.Context) (Result, error) {
	if err := t.PrepareEvents(ctx); err != nil {
		return Result{}, err
	}
	roundTrip := func(_, number int) error {
		id, err := t.start(t.asker, numbers{N: number})
		if err != nil {
			return err
		}
		return t.await(ctx, id, number)
	}
	// The first is not timed, since it waits until the server has noticed the handlers.
	if err := roundTrip(0, 1); err != nil {
		return Result{}, err
	}
	return t.repeat(ctx, roundTrip)
}

// fanout is one run with a dynamic fork and its join.
func (t *trial) fanout(ctx context.Context) (Result, error) {
	err := t.defineWithWorker(fmt.Sprintf("${join.output._%s_%d.n}", t.name, t.Size-1),
		node("FORK_JOIN_DYNAMIC", "fork", object{"forkTaskName": t.name, "forkTaskInputs": "${workflow.input.list}"}),
		node("JOIN", "join", object{}))
	if err != nil {
		return Result{}, err
	}
	list := make([]numbers, t.Size)
	for i := range list {
		list[i].N = i + 1
	}
	return t.single(ctx, object{"list": list}, t.Size+1)
}

// forEach is one run with a FOR_EACH, which Conductor lacks.
func (t *trial) forEach(ctx context.Context) (Result, error) {
	each := node("FOR_EACH", "each", object{"items": "${workflow.input.list}"})
	each["loopOver"] = []object{t.workerTask("item", object{"n": "${each.output.loopItem}"})}
	if err := t.defineWithWorker("${each.output.succeeded}", each); err != nil {
		return Result{}, err
	}
	list := make([]int, t.Size)
	for i := range list {
		list[i] = i + 1
	}
	return t.single(ctx, object{"list": list}, t.Size)
}

// loop is one run that repeats a worker task.
func (t *trial) loop(ctx context.Context) (Result, error) {
	loop := node("DO_WHILE", "loop", object{})
	loop["evaluatorType"], loop["loopCondition"] = "graaljs", fmt.Sprintf("$.loop['iteration'] < %d", t.Size)
	loop["loopOver"] = []object{t.workerTask("pass", object{"n": "${loop.output.iteration}"})}
	if err := t.defineWithWorker("${loop.output.iteration}", loop); err != nil {
		return Result{}, err
	}
	return t.single(ctx, object{}, t.Size)
}

// single times one run whose tasks must get each number from 1 to Size once.
func (t *trial) single(ctx context.Context, input object, want int) (Result, error) {
	t.total.Store(int64(t.Size))
	given, worked := make([]atomic.Bool, t.Size), make(chan struct{})
	t.work(ctx, func(job task) error {
		if n := job.Input.N; n < 1 || n > t.Size || given[n-1].Swap(true) {
			return fmt.Errorf("the task %s of the run %s got %d, which is not from 1 to %d or was another's", job.Ref, job.Run, n, t.Size)
		}
		if t.done.Add(1) == int64(t.Size) {
			close(worked)
		}
		return nil
	})
	began := time.Now()
	id, err := t.start(t.name, input)
	if err != nil {
		return Result{}, err
	}
	if err := t.awaitAfter(ctx, worked, id, want); err != nil {
		return Result{}, fmt.Errorf("after %d of %d tasks: %w", t.done.Load(), t.Size, err)
	}
	return Result{Count: t.Size, Seconds: time.Since(began).Seconds()}, nil
}

// parked starts runs that stay in a WAIT until the session closes.
func (t *trial) parked(ctx context.Context) (Result, error) {
	if err := t.defineWorkflow(t.writes, t.name, "${workflow.input.n}", node("WAIT", "parked", object{})); err != nil {
		return Result{}, err
	}
	t.total.Store(int64(t.Size))
	began, lasts := time.Now(), make([]string, t.InFlight)
	err := t.inEachSlot(ctx, func(slot int) (err error) {
		for number := slot + 1; number <= t.Size && err == nil && ctx.Err() == nil; number += t.InFlight {
			lasts[slot], err = t.start(t.name, numbers{N: number})
			t.done.Add(1)
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Count: t.Size, Seconds: time.Since(began).Seconds(), InFlight: t.InFlight}
	for _, id := range lasts[:min(t.InFlight, t.Size)] {
		// No output is 0, so a run that did not wait is an error too.
		if _, err := t.look(ctx, id, 0); err != nil {
			return Result{}, fmt.Errorf("a run does not wait: %w", err)
		}
	}
	return result, nil
}
