package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

const maxCheckpointBytes = 256 << 10

// The reasons for which a function's context ends, as [context.Cause] gives them.
var (
	// ErrRevoked is a task that was cancelled, timed out or given to another worker. Its result is dropped,
	// but that of a cancelled task still reaches the task that undoes it.
	ErrRevoked = errors.New("the task is no longer this worker's")
	// ErrStopping is a worker whose grace has passed. If the function fails now, its task is handed back.
	ErrStopping = errors.New("the worker is stopping")
)

// Terminal marks an error as one that no retry can help. It returns nil for nil.
func Terminal(err error) error {
	if err == nil {
		return nil
	}
	return terminalError{err}
}

type terminalError struct{ error }

func (e terminalError) Unwrap() error { return e.error }

type attemptKey struct{}

// attemptIn returns a detached attempt outside a task, so that a unit test can call a function directly.
func attemptIn(ctx context.Context) *attempt {
	if a, ok := ctx.Value(attemptKey{}).(*attempt); ok {
		return a
	}
	return &attempt{task: &claimedTask{whole: func() *model.Task { return new(model.Task) }}}
}

// Task returns the task that a function is doing, which must not be changed. Outside a task it is empty.
func Task(ctx context.Context) *model.Task { return attemptIn(ctx).task.whole() }

// RuntimeMetadata returns the secret or environment value of a name that the task's definition lists under runtimeMetadata.
func RuntimeMetadata(ctx context.Context, name string) (string, error) {
	value, found := attemptIn(ctx).task.RuntimeMetadata[name]
	if !found {
		return "", fmt.Errorf("the task has no runtimeMetadata %q: list the name in its task definition, and store a secret or an environment value under it", name)
	}
	return value, nil
}

// Checkpoint notes a function's progress, as at most 256 KB of JSON, for the task's next attempt. It does not wait:
// the last checkpoint is sent within about a second, and before a task fails or is handed back.
// Once ctx has ended it returns the cause too, so that a loop which checkpoints also stops in time.
func Checkpoint(ctx context.Context, progress any) error {
	encoded, err := json.Marshal(progress)
	if err != nil {
		return fmt.Errorf("write a checkpoint: %w", err)
	}
	if len(encoded) > maxCheckpointBytes {
		return fmt.Errorf("%w: the checkpoint holds %d bytes, and the limit is %d", client.ErrTooLarge, len(encoded), maxCheckpointBytes)
	}
	a := attemptIn(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.checkpoint = encoded
	a.saved++
	return context.Cause(ctx)
}

// Restore decodes the task's last checkpoint into progress, and leaves that as it is if there is none.
func Restore(ctx context.Context, progress any) error {
	a := attemptIn(ctx)
	a.mu.Lock()
	checkpoint := a.checkpoint
	a.mu.Unlock()
	if checkpoint == nil {
		return nil
	}
	if err := json.Unmarshal(checkpoint, progress); err != nil {
		return fmt.Errorf("read the checkpoint: %w", err)
	}
	return nil
}

// Logger returns a logger whose lines go to the task's log on the server. Outside a task they go nowhere.
func Logger(ctx context.Context) *slog.Logger {
	return slog.New(slog.NewTextHandler(&attemptIn(ctx).log, nil))
}
