package api

import (
	"bytes"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// qualified returns type[@namespace][-group].
func qualified(name, namespace, group string) string {
	if namespace != "" {
		name += "@" + namespace
	}
	if group != "" {
		name += "-" + group
	}
	return name
}

func getQueueSize(c *call) error {
	taskType := qualified(c.text("taskType"), c.text("executionNamespace"), c.text("isolationGroupId"))
	size, err := c.Engine.QueueSize(c.ctx, taskType, c.text("domain"))
	return c.sendJSON(size.Waiting, err)
}

func getQueueSizes(c *call) error { return c.sendJSON(c.waiting(distinct(c.list("taskType"))...)) }

func getAllQueueSizes(c *call) error { return c.sendJSON(c.waiting()) }

// waiting counts the tasks that wait in the named queues, empty ones included, or else in all that are not empty.
func (c *call) waiting(queues ...string) (map[string]int, error) {
	sizes, err := c.Engine.QueueSizes(c.ctx, queues...)
	counts := map[string]int{}
	for _, queue := range queues {
		counts[queue] = 0
	}
	for queue, size := range sizes {
		counts[queue] = size.Waiting
	}
	return counts, err
}

// shardSize is a queue's size in the verbose listing, where clients expect shards. Each queue has one.
type shardSize struct {
	Size int `json:"size"`
	Held int `json:"uacked"`
}

func getVerboseQueueSizes(c *call) error {
	sizes, err := c.Engine.QueueSizes(c.ctx)
	shards := map[string]map[string]shardSize{}
	for queue, size := range sizes {
		shards[queue] = map[string]shardSize{"a": {Size: size.Waiting, Held: size.Held}}
	}
	return c.sendJSON(shards, err)
}

func getPollData(c *call) error { return c.sendJSON(c.Engine.PollData(c.ctx, c.text("taskType"))) }

func getAllPollData(c *call) error { return c.sendJSON(c.Engine.PollData(c.ctx, "")) }

func requeueTasks(c *call) error {
	taskType, err := c.taskType("")
	if err != nil {
		return err
	}
	requeued, err := c.Engine.Requeue(c.ctx, taskType)
	return c.sendText(strconv.Itoa(requeued), err)
}

// listBrokerQueues answers the routes that describe a broker's queues. There are
// none: an update posted to /queue/update is applied before it is acknowledged.
func listBrokerQueues(c *call) error { return c.sendJSON(map[string]string{}, nil) }

func queueUpdateByRef(c *call) error {
	_, err := c.updateByRef("")
	return c.sendVoid(err)
}

// queueUpdateByID goes by the task's reference name, since that is the update which merges output.
func queueUpdateByID(c *call) error {
	output, err := c.object()
	if err != nil {
		return err
	}
	var raw bytes.Buffer
	if err := c.Engine.WriteTask(c.ctx, view.Unmetered{Writer: &raw}, c.text("taskId")); err != nil {
		return err
	}
	var task struct {
		WorkflowID string           `json:"workflowInstanceId"`
		Ref        string           `json:"referenceTaskName"`
		Status     model.TaskStatus `json:"status"`
	}
	if err := wire.DecodeStored(raw.Bytes(), &task); err != nil {
		return err
	}
	if task.WorkflowID != c.workflowID() {
		return fault.NotFound("workflow %.200s has no task %s", c.workflowID(), c.text("taskId"))
	}
	if !task.Status.Terminal() {
		_, err = c.Engine.UpdateByRef(c.ctx, task.WorkflowID, task.Ref, c.status(), "", output)
	}
	return c.sendVoid(err)
}
