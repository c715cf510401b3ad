package httpapi

import (
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

const defaultPollMillis = 100

func pollOne(c *call) error { return c.sendFirst(c.poll(1, defaultPollMillis)) }

func pollBatch(c *call) error {
	if c.number("count") == 0 {
		return c.sendList(nil, nil)
	}
	// A worker asks for as many tasks as it has idle threads, so a large count is capped, not refused.
	return c.sendList(c.poll(min(c.number("count"), maxPage), c.number("timeout")))
}

func updateAndPoll(c *call) error {
	result, err := c.taskResult()
	if err != nil {
		return err
	}
	return c.sendFirst(c.deliverable(c.Engine.UpdateAndPoll(c.ctx, result)))
}

func (c *call) poll(count, millis int) ([]model.Raw, error) {
	domain := c.text("domain")
	taskType, err := c.taskType(domain)
	if err == nil {
		err = c.admitTaskType(taskType)
	}
	if err != nil {
		return nil, err
	}
	return c.deliverable(c.Engine.Poll(c.ctx, service.Poll{
		TaskType: taskType, Domain: domain, WorkerID: c.text("workerid"),
		Count: count, Timeout: time.Duration(millis) * time.Millisecond,
	}))
}

// deliverable returns the tasks to send. If the client has gone they go back to their
// queue, where they would otherwise return only after their response timeout.
func (c *call) deliverable(delivery *service.Delivery, err error) ([]model.Raw, error) {
	if err != nil || delivery == nil {
		return nil, err
	}
	if delivery.Release != nil && c.clientGone() {
		delivery.Release()
		return nil, nil
	}
	return delivery.Tasks, nil
}

func (c *call) clientGone() bool { return c.ctx.Err() != nil }

func (c *call) sendFirst(tasks []model.Raw, err error) error {
	if len(tasks) == 0 {
		return c.sendNoContent(err)
	}
	return c.sendRaw(tasks[0], err)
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
