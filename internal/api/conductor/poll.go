package conductor

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	defaultPollMillis = 100
	maxPollMillis     = 5000
)

var (
	taskTypeName = route.StoredName("taskType")
	workerID     = route.StoredName("workerid")
)

func (s *tasks) pollRoutes() []route.Route {
	polling := route.Options{taskTypeName, workerID, route.StoredName("domain")}
	return []route.Route{
		route.Writes("GET /api/tasks/poll/{taskType}", route.Poller, "Claim a task", s.pollOne, polling, route.OptionalReply),
		route.Writes("GET /api/tasks/poll/batch/{taskType}", route.Poller, "Claim tasks, waiting at most timeout milliseconds for the first", s.pollBatch,
			polling, route.Count("count", 1), route.Number("timeout", defaultPollMillis, 0, maxPollMillis)),
		route.TakesAndWrites("POST /api/tasks/exchange", route.Reporter, "Report results, renew leases and claim tasks of several types", s.exchange,
			route.LongPoll, route.InParts),
	}
}

func (s *tasks) pollOne(r *route.Request, out route.Writer[model.Task]) error {
	delivery, err := s.poll(r, 1, defaultPollMillis)
	return out.SetRaw(first(delivery), err)
}

func (s *tasks) pollBatch(r *route.Request, out route.Writer[[]model.Task]) error {
	if r.Int("count") == 0 {
		return out.SetList(nil, nil)
	}
	// A worker asks for as many tasks as it has idle threads, so a large count is capped, not refused.
	delivery, err := s.poll(r, min(r.Int("count"), route.MaxList), r.Int("timeout"))
	if delivery.More == nil {
		return out.SetList(delivery.Tasks, err)
	}
	return writeTasks(out, "[", delivery, "]")
}

// writeTasks writes the elements of a list between two texts.
func writeTasks(out route.Output, before string, delivery queue.Delivery, after string) error {
	list := &view.List{Reply: out}
	err := cmp.Or(writeText(out, before), list.Add(delivery.Tasks...))
	if delivery.More != nil {
		for tasks := range delivery.More {
			if err = cmp.Or(err, list.Add(tasks...)); err != nil {
				break
			}
		}
	}
	return cmp.Or(err, writeText(out, after))
}

func (s *tasks) poll(r *route.Request, count, millis int) (queue.Delivery, error) {
	domain := r.Text("domain")
	taskType, err := s.taskType(r, domain)
	if err == nil {
		err = r.Guard.CheckTaskType(taskType)
	}
	if err != nil {
		return queue.Delivery{}, err
	}
	delivery, err := s.Engine.Queues.Poll(r.Ctx, queue.Poll{
		TaskTypes: []string{taskType}, Domain: domain, WorkerID: r.Text("workerid"),
		Count: count, Timeout: time.Duration(millis) * time.Millisecond,
	})
	return deliverable(r, delivery, err)
}

// deliverable returns the tasks to send. If the client has gone they go back to their
// queue, where they would otherwise return only after their response timeout.
func deliverable(r *route.Request, delivery *queue.Delivery, err error) (queue.Delivery, error) {
	if err != nil || delivery == nil {
		return queue.Delivery{}, err
	}
	if clientGone := r.Ctx.Err() != nil; clientGone && delivery.Release != nil {
		delivery.Release()
		return queue.Delivery{}, nil
	}
	return *delivery, nil
}

func first(delivery queue.Delivery) model.Raw {
	if len(delivery.Tasks) == 0 {
		return nil
	}
	return delivery.Tasks[0]
}

// taskType returns the task type in the path. A + in it stands for a space only if the
// literal type has neither a definition nor tasks, and the type with spaces has either.
func (s *tasks) taskType(r *route.Request, domain string) (string, error) {
	literal := r.Text("taskType")
	if !strings.Contains(literal, "+") || !r.RereadPlusAsSpace() {
		return literal, nil
	}
	for _, candidate := range []string{literal, r.Text("taskType")} {
		if known, err := s.knows(r.Ctx, candidate, domain); known || err != nil {
			return candidate, err
		}
	}
	return literal, nil
}

func (s *tasks) knows(ctx context.Context, taskType, domain string) (bool, error) {
	current, err := s.Catalog.Fresh(ctx)
	if err != nil {
		return false, err
	}
	if def, err := current.TaskDef(ctx, taskType); def != nil || err != nil {
		return def != nil, err
	}
	size, err := s.Engine.Queues.QueueSize(ctx, taskType, domain)
	return size.Waiting+size.Claimed > 0, err
}
