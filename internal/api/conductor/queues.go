package conductor

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

func (s *tasks) queueRoutes() []route.Route {
	queues, taskType := s.Engine.Queues, route.Required(route.Text("taskType"))
	setPaused := func(paused bool) func(*route.Request) error {
		return func(r *route.Request) error { return queues.SetQueuePaused(r.Ctx, r.Text("taskType"), paused) }
	}
	return []route.Route{
		route.Returns("GET /api/tasks/queue/size", route.Viewer, "Count the tasks waiting in a queue", s.queueSize,
			taskType, route.Text("domain"), route.Text("isolationGroupId"), route.Text("executionNamespace")),
		route.Returns("GET /api/tasks/queue/sizes", route.Viewer, "Count the waiting tasks of several types",
			func(r *route.Request) (map[string]int, error) {
				return s.waiting(r, route.Distinct(r.List("taskType"))...)
			}, route.Required(route.List("taskType"))),
		route.Returns("GET /api/tasks/queue/all", route.Viewer, "Count the tasks waiting in every queue",
			func(r *route.Request) (map[string]int, error) { return s.waiting(r) }),
		route.Returns("GET /api/tasks/queue/all/verbose", route.Viewer, "Count the waiting and the claimed tasks of every queue", s.shardSizes),
		route.Returns("GET /api/tasks/queue/polldata", route.Viewer, "List the last polls of a task type",
			func(r *route.Request) ([]model.PollData, error) { return queues.PollData(r.Ctx, r.Text("taskType")) }, taskType),
		route.Returns("GET /api/tasks/queue/polldata/all", route.Viewer, "List the last polls of every task type",
			func(r *route.Request) ([]model.PollData, error) { return queues.PollData(r.Ctx, "") }),
		route.Does("PUT /api/tasks/queue/{taskType}/pause", route.Operator, "Stop handing out a type's tasks, in every domain", setPaused(true), taskTypeName),
		route.Does("PUT /api/tasks/queue/{taskType}/resume", route.Operator, "Hand out a type's tasks again", setPaused(false), taskTypeName),
		route.Returns("GET /api/tasks/queue/paused", route.Viewer, "List the paused task types", route.OfNothing(queues.PausedQueues)),
		route.Returns("POST /api/tasks/queue/requeue/{taskType}", route.Operator, "Offer a type's open tasks again, and return how many", s.requeue, taskTypeName),
		route.Returns("GET /api/queue/", route.Viewer, "List the broker queues for task updates: none is needed", noBrokerQueues[string]),
		route.Returns("GET /api/queue/size", route.Viewer, "Count the task updates in broker queues: none ever waits", noBrokerQueues[int]),
	}
}

// queueSize counts the queue type[@namespace][-group] of a domain.
func (s *tasks) queueSize(r *route.Request) (int, error) {
	name := r.Text("taskType")
	if namespace := r.Text("executionNamespace"); namespace != "" {
		name += "@" + namespace
	}
	if group := r.Text("isolationGroupId"); group != "" {
		name += "-" + group
	}
	size, err := s.Engine.Queues.QueueSize(r.Ctx, name, r.Text("domain"))
	return size.Waiting, err
}

// waiting counts the tasks that wait in the named queues, empty ones included, or else in all that are not empty.
func (s *tasks) waiting(r *route.Request, names ...string) (map[string]int, error) {
	sizes, err := s.Engine.Queues.QueueSizes(r.Ctx, names...)
	counts := map[string]int{}
	for _, name := range names {
		counts[name] = 0
	}
	for name, size := range sizes {
		counts[name] = size.Waiting
	}
	return counts, err
}

// shardSize is a queue's size in the verbose listing, where clients expect shards. Each queue has one.
type shardSize struct {
	Size    int `json:"size"`
	Claimed int `json:"uacked"`
}

func (s *tasks) shardSizes(r *route.Request) (map[string]map[string]shardSize, error) {
	sizes, err := s.Engine.Queues.QueueSizes(r.Ctx)
	shards := map[string]map[string]shardSize{}
	for name, size := range sizes {
		shards[name] = map[string]shardSize{"a": {Size: size.Waiting, Claimed: size.Claimed}}
	}
	return shards, err
}

func (s *tasks) requeue(r *route.Request) (string, error) {
	taskType, err := s.taskType(r, "")
	if err != nil {
		return "", err
	}
	requeued, err := s.Engine.Queues.Requeue(r.Ctx, taskType)
	return strconv.Itoa(requeued), err
}

// noBrokerQueues has none to describe: an update posted to /queue/update is applied before it is acknowledged.
func noBrokerQueues[T any](*route.Request) (map[string]T, error) { return map[string]T{}, nil }
