package render

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// activity is what an open record does. A batch counts under the highest among its records.
type activity int

const (
	waiting activity = iota
	queued
	inBackoff
	held
)

func activityOfTask(source Source, t *state.Task) activity {
	switch {
	case t.Deferred:
		return waiting
	case t.Delayed && t.RetryCount > 0 && t.StartTime == 0:
		return inBackoff
	case t.Delayed, t.Called, !slices.Contains(claimedKinds, NodeOf(source, t).Kind):
		return waiting
	case t.Status == model.TaskScheduled:
		return queued
	}
	return held
}

// claimedKinds are the tasks that go through a queue.
var claimedKinds = []string{model.TypeSimple, model.TypeHTTP, model.TypeEvent, model.TypeKafkaPublish}

// activityOf tells apart the running batches of a FOR_EACH, and groups the reasons of those in backoff.
func activityOf(source Source, each *state.Task) (counts model.BatchActivity, retrying []model.BatchError) {
	type doing struct {
		activity
		reason string
	}
	batches := map[int]doing{}
	for _, t := range source.Select(state.Select{After: each.N, Open: true}) {
		at := slices.IndexFunc(t.Scope, func(pass state.Pass) bool { return pass.Loop == each.N })
		if at < 0 {
			continue
		}
		if batch, now := t.Scope[at].Number, activityOfTask(source, t); now > batches[batch].activity {
			batches[batch] = doing{now, t.Reason}
		}
	}
	reasons := map[string]int{}
	for _, batch := range batches {
		switch batch.activity {
		case held:
			counts.Held++
		case queued:
			counts.Queued++
		default:
			counts.Backoff++
			reasons[batch.reason]++
		}
	}
	counts.Waiting = max(each.Each.Running()-len(batches), 0)
	return counts, byCommonReason(reasons)
}
