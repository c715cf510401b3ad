package worker

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/client"
)

// A function that logs faster than lines can be sent must not use up memory.
const (
	maxUnsentLines = 1000
	maxLineBytes   = 16 << 10
)

// taskLog holds the lines that the server does not have yet.
type taskLog struct {
	mu      sync.Mutex
	lines   []string
	dropped int
}

// Write takes one line, as a slog handler writes it.
func (l *taskLog) Write(line []byte) (int, error) {
	l.add(strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}

func (l *taskLog) add(line string) {
	if len(line) > maxLineBytes {
		line = line[:maxLineBytes] + "…"
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) >= maxUnsentLines {
		l.dropped++
		return
	}
	l.lines = append(l.lines, strings.ToValidUTF8(line, "\uFFFD"))
}

func (l *taskLog) empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.lines)+l.dropped == 0
}

// send sends the lines that there are now, in order, and stops at the first failure. A line that is refused gives way to the reason.
// It is for one goroutine at a time.
func (l *taskLog) send(ctx context.Context, c *client.Client, taskID string) error {
	l.mu.Lock()
	if l.dropped > 0 && len(l.lines) <= maxUnsentLines {
		l.lines, l.dropped = append(l.lines, fmt.Sprintf("%d lines were dropped, because they came too fast", l.dropped)), 0
	}
	lines := l.lines
	l.mu.Unlock()
	for _, line := range lines {
		err := c.Log(ctx, taskID, line)
		if isRefusal(err) {
			err = c.Log(ctx, taskID, "a line was refused: "+err.Error())
		}
		if err != nil {
			return err
		}
		l.mu.Lock()
		l.lines = l.lines[1:]
		l.mu.Unlock()
	}
	return nil
}
