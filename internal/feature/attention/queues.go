package attention

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/model"
)

// behind is the wait from which a queue is a concern although it has workers.
const behind = 5 * time.Minute

// stuckQueues dates a queue's trouble by its oldest task, so a dismissal lasts until the tasks of that time are gone.
func (s *Service) stuckQueues(ctx context.Context, _ feature.Dismissals) (concerns []model.Concern, err error) {
	now := s.host.Now()
	queues, err := s.stats.Queues(ctx, now)
	paused := map[string]int{}
	for _, queue := range queues {
		concern := model.Concern{
			ConcernKey: model.ConcernKey{Kind: model.ConcernNoWorker, Name: queue.TaskType, Domain: queue.Domain},
			Count:      queue.Ready, Time: now - queue.OldestMillis,
		}
		switch {
		case queue.Paused:
			paused[queue.TaskType] += queue.Waiting
		case queue.State == model.QueueNoWorker:
			concerns = append(concerns, concern)
		case queue.OldestMillis >= behind.Milliseconds():
			concern.Kind = model.ConcernQueueBehind
			concerns = append(concerns, concern)
		}
	}
	for taskType, waiting := range paused {
		pause, err := s.host.Store.Entry(ctx, state.PauseOf(taskType))
		if err != nil {
			return nil, err
		}
		concerns = append(concerns, model.Concern{ConcernKey: model.ConcernKey{Kind: model.ConcernQueuePaused, Name: taskType}, Count: waiting, Time: pause.Time})
	}
	return concerns, err
}
