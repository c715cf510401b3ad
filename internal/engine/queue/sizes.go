package queue

import (
	"context"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
)

// Size counts the tasks that wait in a queue, and those that workers have claimed.
type Size struct{ Waiting, Claimed int }

// QueueSizes counts the named queues, or all if none is named, and leaves out the empty ones.
// A name is [domain:]type[@namespace][-group]. The server's own queues go by their task type.
func (qs *Queues) QueueSizes(ctx context.Context, queues ...string) (map[string]Size, error) {
	var asked []string // all of them, if a colon leaves open which are meant
	if !slices.ContainsFunc(queues, func(name string) bool { return strings.Contains(name, ":") }) {
		for _, name := range queues {
			asked = append(asked, name, kind.OwnQueue+name)
		}
	}
	stored, err := qs.store.QueueSizes(ctx, asked...)
	sizes := make(map[string]Size, len(stored))
	for queue, size := range stored {
		if name := publicName(queue); len(queues) == 0 || slices.Contains(queues, name) {
			sizes[name] = Size{Waiting: sizes[name].Waiting + size.Waiting, Claimed: sizes[name].Claimed + size.Claimed}
		}
	}
	return sizes, err
}

// QueueSize counts one queue, also if another has the same name.
func (qs *Queues) QueueSize(ctx context.Context, taskType, domain string) (total Size, err error) {
	sizes, err := qs.store.QueueSizes(ctx, decider.QueueName(taskType, domain), kind.OwnQueue+decider.PublicQueueName(taskType, domain))
	for _, size := range sizes {
		total.Waiting, total.Claimed = total.Waiting+size.Waiting, total.Claimed+size.Claimed
	}
	return total, err
}

func publicName(queue string) string {
	if own, isOwn := strings.CutPrefix(queue, kind.OwnQueue); isOwn {
		return own
	}
	return decider.PublicQueueName(decider.SplitQueue(queue))
}
