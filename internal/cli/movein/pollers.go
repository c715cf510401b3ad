package movein

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

const (
	// quietFor is longer than any one poll may wait.
	quietFor = 6 * time.Second
	// longAgo is more than two clocks are likely to differ by.
	longAgo = 10 * time.Minute
)

type queue struct{ taskType, domain string }

// pollers tells whether workers still ask Conductor for tasks, by whether the time of a queue's last poll moves on.
type pollers struct {
	source source
	since  time.Time
	first  map[queue]int64
}

func watchPollers(ctx context.Context, s source) (pollers, error) {
	first, err := s.lastPolls(ctx)
	return pollers{source: s, since: time.Now(), first: first}, err
}

// live waits until it has watched for long enough, if the queue was polled lately.
func (p pollers) live(ctx context.Context, q queue) (bool, error) {
	if time.Since(time.UnixMilli(p.first[q])) < longAgo && !backoff.Sleep(ctx, quietFor-time.Since(p.since)) {
		return false, context.Cause(ctx)
	}
	last, err := p.source.lastPolls(ctx)
	return last[q] > p.first[q], err
}

func (s source) lastPolls(ctx context.Context) (map[queue]int64, error) {
	var polls []struct {
		QueueName    string `json:"queueName"`
		Domain       string `json:"domain"`
		LastPollTime int64  `json:"lastPollTime"`
	}
	err := s.get(ctx, &polls, nil, "tasks", "queue", "polldata", "all")
	last := map[queue]int64{}
	for _, poll := range polls {
		last[queue{poll.QueueName, poll.Domain}] = poll.LastPollTime
	}
	return last, err
}
