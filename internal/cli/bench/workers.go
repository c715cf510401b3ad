package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

const workerID = "attacca-bench"

// numbers is the payload of every run and task. A worker's answer is N + 1.
type numbers struct {
	N int `json:"n"`
	// Slot says who waits for a run of sequence.
	Slot int `json:"slot,omitzero"`
}

// step names a task whatever its attempt, so that one which is scheduled twice also counts as a duplicate.
type step struct{ run, ref string }

type task struct {
	ID    string  `json:"taskId"`
	Run   string  `json:"workflowInstanceId"`
	Ref   string  `json:"referenceTaskName"`
	Input numbers `json:"inputData"`
}

type taskResult struct {
	ID     string  `json:"taskId"`
	Run    string  `json:"workflowInstanceId"`
	Worker string  `json:"workerId"`
	Status string  `json:"status"`
	Output numbers `json:"outputData"`
}

// work answers the trial's tasks until it ends, by batch polls and single updates as the official SDKs do.
// It calls answered once for each step, when the server has acknowledged its result.
func (t *trial) work(ctx context.Context, answered func(task) error) {
	var seen sync.Map
	answer := func(job task) error {
		_, again := seen.LoadOrStore(step{job.Run, job.Ref}, nil)
		if again {
			t.duplicates.Add(1)
		}
		result := taskResult{job.ID, job.Run, workerID, "COMPLETED", numbers{N: job.Input.N + 1}}
		if err := t.send(ctx, http.MethodPost, result, "tasks"); err != nil || again {
			return err
		}
		return answered(job)
	}
	// With two pollers, one can wait at the server while the other hands its tasks on.
	for _, slots := range []int{t.Workers / 2, t.Workers - t.Workers/2} {
		if slots > 0 {
			t.spawn(func() error { return t.poll(ctx, slots, answer) })
		}
	}
}

// poll asks for as many tasks as it has idle slots.
func (t *trial) poll(ctx context.Context, slots int, answer func(task) error) error {
	jobs, freed := make(chan task, slots), make(chan struct{}, slots)
	defer close(jobs)
	for range slots {
		t.spawn(func() error {
			for job := range jobs {
				if err := answer(job); err != nil {
					return err
				}
				select {
				case freed <- struct{}{}:
				case <-ctx.Done():
				}
			}
			return nil
		})
	}
	query := url.Values{"workerid": {workerID}, "timeout": {"100"}}
	for idle := slots; ; {
		for ; idle == 0 || len(freed) > 0; idle++ {
			select {
			case <-freed:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		query.Set("count", strconv.Itoa(idle))
		var tasks []task
		if err := t.get(ctx, &tasks, query, "tasks", "poll", "batch", t.name); err != nil {
			return err
		}
		if len(tasks) > idle {
			return fmt.Errorf("a poll for %d tasks got %d", idle, len(tasks))
		}
		for _, job := range tasks {
			jobs <- job
		}
		idle -= len(tasks)
		if len(tasks) == 0 {
			time.Sleep(time.Millisecond) // a server may answer an empty queue at once
		}
	}
}
