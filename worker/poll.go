package worker

import (
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

// slotTimeout is how long a claimed task waits for a slot, which another type's poll may hold for a moment.
const slotTimeout = 500 * time.Millisecond

// pollFor claims the tasks of one type until the worker is told to stop.
func (s *session) pollFor(taskType string) {
	// A poll under way is not cut short, since the tasks in its reply would wait for their leases to run out.
	ctx, cancel := backoff.WithGrace(s.claiming, shutdownTimeout)
	defer cancel()
	failing := false
	poll := func(count int, wait time.Duration) []*model.Task {
		tasks, err := s.client.Poll(ctx, client.Poll{TaskType: taskType, Domain: s.options.Domain, WorkerID: s.options.ID, Count: count, Wait: wait})
		switch {
		case err != nil && !failing:
			s.options.Logger.Warn("polls are failing", "taskType", taskType, "error", err)
		case err == nil && failing:
			s.options.Logger.Info("polls succeed again", "taskType", taskType)
			select {
			case s.recovered <- struct{}{}:
			default:
			}
		}
		failing = err != nil
		return tasks
	}
	for s.take(nil) {
		began, taken := time.Now(), 1+s.takeFree()
		tasks := poll(taken, 0)
		for range taken - len(tasks) {
			<-s.slots
		}
		for _, task := range tasks {
			s.begin(taskType, task, true)
		}
		if len(tasks) == 0 && !failing && s.claiming.Err() == nil {
			// Waiting on an empty queue holds no slot, so that the other types can use them all.
			tasks = poll(1, s.options.PollInterval)
			for _, task := range tasks {
				s.begin(taskType, task, s.take(time.After(slotTimeout)))
			}
		}
		if len(tasks) == 0 {
			backoff.Sleep(s.claiming, s.options.PollInterval-time.Since(began))
		}
	}
}

// take waits for a slot, and reports whether it got one.
func (s *session) take(timeout <-chan time.Time) bool {
	if s.claiming.Err() != nil {
		return false
	}
	select {
	case s.slots <- struct{}{}:
		return true
	case <-timeout:
	case <-s.claiming.Done():
	}
	return false
}

func (s *session) takeFree() (taken int) {
	for ; ; taken++ {
		select {
		case s.slots <- struct{}{}:
		default:
			return taken
		}
	}
}

// begin runs a claimed task, or hands it back if it has no slot.
func (s *session) begin(taskType string, task *model.Task, hasSlot bool) {
	a := &attempt{session: s, task: task, checkpoint: task.Checkpoint}
	if hasSlot {
		s.group.Go(func() { a.run(s.handlers[taskType]) })
	} else {
		s.group.Go(func() { a.report(model.TaskResult{Status: model.TaskInProgress}) })
	}
}
