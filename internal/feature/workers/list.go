package workers

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// maxListed bounds the workers that are listed although they hold nothing and are not drained. The latest minutes count first.
	maxListed = 10_000
	// pollerMillis is how long a worker counts as one that polls, the delay of other nodes' counts included.
	pollerMillis = 15_000
)

// sum is a worker over several minutes and nodes.
type sum struct {
	model.Worker
	types     map[string]bool
	durations histogram
}

// List returns the workers that were seen in the last 15 minutes or hold a task, by id.
func (s *Service) List(ctx context.Context) ([]model.Worker, error) {
	holdings, err := s.tasks.Holdings(ctx)
	if err != nil {
		return nil, err
	}
	drained, err := s.drained(ctx)
	if err != nil {
		return nil, err
	}
	sums := map[string]*sum{}
	see := func(workerID string, at int64) *sum {
		if sums[workerID] == nil {
			sums[workerID] = &sum{Worker: model.Worker{WorkerID: workerID, Drained: drained[workerID]}, types: map[string]bool{}}
		}
		sums[workerID].LastSeen = max(sums[workerID].LastSeen, at)
		return sums[workerID]
	}
	for _, held := range holdings {
		if held.WorkerID != "" {
			worker := see(held.WorkerID, held.UpdateTime)
			worker.Held++
			worker.types[held.TaskType] = true
		}
	}
	most := len(sums) + maxListed
	err = s.visit(ctx, s.host.Now()-windowMillis, func(t tally) {
		if len(sums) < most || sums[t.WorkerID] != nil || drained[t.WorkerID] {
			see(t.WorkerID, t.LastSeen).add(t)
		}
	})
	workers := make([]model.Worker, 0, len(sums))
	for _, worker := range sums {
		worker.TaskTypes = slices.AppendSeq([]string{}, maps.Keys(worker.types))
		slices.Sort(worker.TaskTypes)
		worker.P50Ms, worker.P95Ms = worker.durations.percentile(50), worker.durations.percentile(95)
		workers = append(workers, worker.Worker)
	}
	slices.SortFunc(workers, func(a, b model.Worker) int { return cmp.Compare(a.WorkerID, b.WorkerID) })
	return workers, err
}

func (s *sum) add(t tally) {
	s.Completed, s.Failed = s.Completed+t.Completed, s.Failed+t.Failed
	for _, name := range t.Queues {
		s.types[name.TaskType] = true
	}
	for _, b := range t.Durations {
		s.durations.add(b)
	}
}

// visit shows each minute's tally of each worker that was seen in it since a time, the latest minutes first.
func (s *Service) visit(ctx context.Context, since int64, use func(tally)) error {
	shown := map[string]bool{}
	show := func(r *row) bool {
		for _, t := range r.Workers {
			if t.LastSeen >= since && !shown[r.Entry.ID] {
				use(t)
			}
		}
		shown[r.Entry.ID] = true
		return true
	}
	for _, u := range slices.Backward(s.unstored()) {
		show(&u.row)
	}
	return s.table.Scan(ctx, store.EntryFilter{From: since - minuteMillis, NewestFirst: true}, show)
}

func (s *Service) drained(ctx context.Context) (map[string]bool, error) {
	ids, err := s.queues.DrainedWorkers(ctx)
	drained := map[string]bool{}
	for _, id := range ids {
		drained[id] = true
	}
	return drained, err
}

// OnlyDrained lists, in order, the workers that poll a queue if all of them are drained.
func (s *Service) OnlyDrained(ctx context.Context, taskType, domain string) ([]string, error) {
	drained, err := s.drained(ctx)
	if len(drained) == 0 {
		return nil, err
	}
	var pollers []string
	err = s.visit(ctx, s.host.Now()-pollerMillis, func(t tally) {
		if slices.Contains(t.Queues, queueName{taskType, domain}) {
			pollers = append(pollers, t.WorkerID)
		}
	})
	if slices.ContainsFunc(pollers, func(id string) bool { return !drained[id] }) {
		return nil, err
	}
	slices.Sort(pollers)
	return slices.Compact(pollers), err
}
