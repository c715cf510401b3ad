package movein

import (
	"context"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

const (
	// quietFor is longer than any one poll may wait.
	quietFor = 6 * time.Second
	// longAgo is more than two clocks are likely to differ by.
	longAgo = 10 * time.Minute
	// freshFor spares Conductor a list of all its queues for each task.
	freshFor = time.Second
)

type queue struct{ taskType, domain string }

// pollers tells whether workers still ask Conductor for tasks, by whether the time of a queue's last poll moves on.
type pollers struct {
	source source
	since  time.Time
	first  map[queue]int64

	mu   sync.Mutex
	read time.Time
	last map[queue]int64
}

func watchPollers(ctx context.Context, s source) (*pollers, error) {
	first, err := s.lastPolls(ctx)
	return &pollers{source: s, since: time.Now(), first: first}, err
}

// live waits until it has watched for long enough, if the queue was polled lately.
func (p *pollers) live(ctx context.Context, q queue) (bool, error) {
	var watched time.Time
	if time.Since(time.UnixMilli(p.first[q])) < longAgo {
		watched = p.since.Add(quietFor)
		if !backoff.Sleep(ctx, time.Until(watched)) {
			return false, context.Cause(ctx)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); p.read.Before(watched) || now.Sub(p.read) > freshFor {
		last, err := p.source.lastPolls(ctx)
		if err != nil {
			return false, err
		}
		p.last, p.read = last, now
	}
	return p.last[q] > p.first[q], nil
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
