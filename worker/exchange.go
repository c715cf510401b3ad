package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/batch"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxWait = 5 * time.Second
	// exchangeTimeout bounds how long a server that has fallen silent keeps the slots that it was offered.
	exchangeTimeout = 30 * time.Second
	// reportBytes is about what a report holds besides its payload.
	reportBytes = 250
)

// finished is an attempt with its result.
type finished struct {
	attempt *attempt
	result  model.TaskResult
}

// poll offers the slots that no result has taken along, until the worker is told to stop.
func (s *session) poll() {
	// A poll under way is not cut short, since the tasks in its reply would wait for their leases to run out.
	ctx, cancel := backoff.WithGrace(s.claiming, shutdownTimeout)
	defer cancel()
	failing := false
	for s.slots.await(s.claiming) {
		began, slots := time.Now(), s.slots.takeAll()
		if slots == 0 {
			continue
		}
		receipts, tasks, err := s.exchange(ctx, model.Exchange{Slots: slots, WaitMillis: int(min(s.options.PollInterval, maxWait).Milliseconds())})
		if refused := slices.Sorted(maps.Keys(receipts.RefusedTypes)); len(refused) > 0 {
			err = errors.New(receipts.RefusedTypes[refused[0]].Message)
		}
		switch {
		case err != nil && !failing:
			s.options.Logger.Warn("polls are failing", "error", err)
		case err == nil && failing:
			s.options.Logger.Info("polls succeed again")
			select {
			case s.recovered <- struct{}{}:
			default:
			}
		}
		failing = err != nil
		if tasks == 0 {
			backoff.Sleep(s.claiming, s.options.PollInterval-time.Since(began))
		}
	}
}

// sendResults makes one exchange of results. Each brings its attempt's slot, so that what follows it can come in the reply.
func (s *session) sendResults(ctx context.Context, results []finished) ([]model.ResultReceipt, error) {
	var exchange model.Exchange
	for _, f := range results {
		exchange.Results = append(exchange.Results, f.result)
		if f.attempt.hasSlot.Swap(false) {
			exchange.Slots++
		}
	}
	if s.claiming.Err() != nil {
		exchange.Slots = 0
	} else {
		exchange.Slots += s.slots.takeAll()
	}
	if exchange.Slots > 0 {
		ctx = s.reporting // the reply may hold tasks, so it is awaited even if those who report have gone
	}
	receipts, _, err := s.exchange(ctx, exchange)
	return receipts.Results, err
}

func (s *session) sendRenewals(ctx context.Context, renewals []model.TaskHeartbeat) ([]model.HeartbeatReceipt, error) {
	receipts, _, err := s.exchange(ctx, model.Exchange{Heartbeats: renewals})
	return receipts.Heartbeats, err
}

// exchange fills the slots that it is given with tasks, frees the rest, and says how many it has filled.
func (s *session) exchange(ctx context.Context, exchange model.Exchange) (model.Receipts, int, error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	exchange.WorkerID = s.options.ID
	if exchange.Slots > 0 {
		exchange.TaskTypes, exchange.Domain = s.taskTypes, s.options.Domain
	}
	receipts, tasks, err := s.client.Exchange(ctx, exchange)
	for _, task := range tasks {
		s.group.Go(func() { s.begin(task) })
	}
	s.slots.free(exchange.Slots - len(tasks))
	return receipts, len(tasks), err
}

// begin runs a claimed task in its slot, or hands it back if the worker is stopping.
func (s *session) begin(encoded model.Raw) {
	task, err := readTask(encoded)
	a := &attempt{session: s, task: task, checkpoint: model.Raw(task.Checkpoint)}
	a.hasSlot.Store(true)
	defer a.freeSlot()
	switch do := s.handlers[task.TaskType]; {
	case err != nil || do == nil:
		a.logger().Error("could not take on a task, which is offered again when its lease ends", "taskType", task.TaskType, "error", err)
	case s.claiming.Err() != nil:
		a.report(model.TaskResult{Status: model.TaskInProgress})
	default:
		a.run(do)
	}
}

// share reports a result in an exchange, and says whether that has worked. If not, the caller turns to the result's
// own route, which tries again through an outage and whose refusal is about that result alone.
func (a *attempt) share(result model.TaskResult) bool {
	bytes := len(result.OutputData) + len(result.ReasonForIncompletion) + reportBytes
	if bytes > batch.MaxBytes {
		return false
	}
	receipt, err := a.results.Do(a.reporting, finished{a, result}, bytes)
	return err == nil && receipt.Error == nil
}
