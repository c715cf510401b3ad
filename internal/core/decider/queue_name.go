package decider

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
)

// typeMark stands before a task type that holds a colon, which would otherwise read as a domain's end. No name can hold it.
const typeMark = ":\x01"

// QueueName names the queue of a task type in a domain. No two pairs share a name.
func QueueName(taskType, domain string) string {
	if strings.Contains(taskType, ":") {
		return domain + typeMark + taskType
	}
	return PublicQueueName(taskType, domain)
}

// PublicQueueName is the name that Conductor's routes show, which several pairs may share.
func PublicQueueName(taskType, domain string) string {
	if domain == "" {
		return taskType
	}
	return domain + ":" + taskType
}

// SplitQueue undoes QueueName. The server's own queues go by their task type, and have their broker as the domain.
func SplitQueue(queue string) (taskType, domain string) {
	if own, isOwn := strings.CutPrefix(queue, kind.OwnQueue); isOwn {
		taskType, domain, _ = strings.Cut(own, ":")
		return taskType, domain
	}
	if domain, taskType, marked := strings.Cut(queue, typeMark); marked {
		return taskType, domain
	}
	colon := strings.LastIndexByte(queue, ':')
	return queue[colon+1:], queue[:max(colon, 0)]
}
