package api

import (
	"cmp"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/view"
)

const defaultPollMillis = 100

func pollOne(c *call) error { return c.sendFirst(c.poll(1, defaultPollMillis)) }

func pollBatch(c *call) error {
	if c.number("count") == 0 {
		return c.sendList(nil, nil)
	}
	// A worker asks for as many tasks as it has idle threads, so a large count is capped, not refused.
	delivery, err := c.poll(min(c.number("count"), maxPage), c.number("timeout"))
	if delivery.More == nil {
		return c.sendList(delivery.Tasks, err)
	}
	list := &view.List{Reply: c.reply()}
	err = cmp.Or(writeText(list.Reply, "["), list.Add(delivery.Tasks...))
	for tasks := range delivery.More {
		if err = cmp.Or(err, list.Add(tasks...)); err != nil {
			break
		}
	}
	return c.sendStreamed(cmp.Or(err, writeText(list.Reply, "]")))
}

func updateAndPoll(c *call) error {
	result, err := c.taskResult()
	if err != nil {
		return err
	}
	return c.sendFirst(c.deliverable(c.Engine.UpdateAndPoll(c.ctx, result)))
}

func (c *call) poll(count, millis int) (queue.Delivery, error) {
	domain := c.text("domain")
	taskType, err := c.taskType(domain)
	if err == nil {
		err = c.admitTaskType(taskType)
	}
	if err != nil {
		return queue.Delivery{}, err
	}
	return c.deliverable(c.Engine.Poll(c.ctx, queue.Poll{
		TaskType: taskType, Domain: domain, WorkerID: c.text("workerid"),
		Count: count, Timeout: time.Duration(millis) * time.Millisecond,
	}))
}

// deliverable returns the tasks to send. If the client has gone they go back to their
// queue, where they would otherwise return only after their response timeout.
func (c *call) deliverable(delivery *queue.Delivery, err error) (queue.Delivery, error) {
	if err != nil || delivery == nil {
		return queue.Delivery{}, err
	}
	if delivery.Release != nil && c.clientGone() {
		delivery.Release()
		return queue.Delivery{}, nil
	}
	return *delivery, nil
}

func (c *call) clientGone() bool { return c.ctx.Err() != nil }

func (c *call) sendFirst(delivery queue.Delivery, err error) error {
	if len(delivery.Tasks) == 0 {
		return c.sendNoContent(err)
	}
	return c.sendRaw(delivery.Tasks[0], err)
}

// taskType returns the task type in the path. A + in it stands for a space only if the
// literal type has neither a definition nor tasks, and the type with spaces has either.
func (c *call) taskType(domain string) (string, error) {
	literal := c.text("taskType")
	if !strings.Contains(literal, "+") || !c.respace() {
		return literal, nil
	}
	for _, candidate := range []string{literal, c.text("taskType")} {
		if known, err := c.knowsTaskType(candidate, domain); known || err != nil {
			return candidate, err
		}
	}
	return literal, nil
}

func (c *call) knowsTaskType(taskType, domain string) (bool, error) {
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return false, err
	}
	if def, err := view.TaskDef(c.ctx, taskType); def != nil || err != nil {
		return def != nil, err
	}
	size, err := c.Engine.QueueSize(c.ctx, taskType, domain)
	return size.Waiting+size.Held > 0, err
}
