package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/cli/connect"
)

const (
	progressEvery = 200 * time.Millisecond
	// lookEvery is how often a run is read while its tasks are awaited, in case it has failed.
	lookEvery = 5 * time.Second
)

// trial is one measurement under way. The first error of any of its goroutines ends it.
type trial struct {
	*Session
	Spec
	// name is for its definitions. No two trials share a queue, so an abandoned poll cannot take a later one's task.
	name string
	fail context.CancelCauseFunc
	// writes outlasts the trial's context by a grace, so that Close finds whatever a call has created.
	writes    context.Context
	endWrites context.CancelFunc
	spawned   sync.WaitGroup

	done, total, duplicates atomic.Int64
}

func (s *Session) newTrial(ctx context.Context, spec Spec) (*trial, context.Context) {
	s.trials++
	t := &trial{Session: s, Spec: spec, name: fmt.Sprintf("%s_%s%d", s.Prefix, spec.Workload, s.trials)}
	ctx, t.fail = context.WithCancelCause(ctx)
	t.writes, t.endWrites = backoff.WithGrace(ctx, writeGrace)
	return t, ctx
}

func (t *trial) spawn(job func() error) { t.spawned.Go(func() { t.check(job()) }) }

func (t *trial) check(err error) {
	if err != nil {
		t.fail(err)
	}
}

// end stops the trial's goroutines, and returns what went wrong first.
func (t *trial) end(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
		err = cause
	}
	t.fail(nil)
	t.spawned.Wait()
	t.endWrites()
	return err
}

func (t *trial) show(ctx context.Context, progress func(done, total int64)) error {
	for {
		progress(t.done.Load(), t.total.Load())
		if !backoff.Sleep(ctx, progressEvery) {
			return context.Cause(ctx)
		}
	}
}

// inEachSlot runs a job InFlight times at once, and waits for all.
func (t *trial) inEachSlot(ctx context.Context, job func(slot int) error) error {
	var slots sync.WaitGroup
	for slot := range t.InFlight {
		slots.Go(func() { t.check(job(slot)) })
	}
	slots.Wait()
	return context.Cause(ctx)
}

// repeat has each slot call once again and again, with a number that no other call gets.
// It times the calls that end within Duration after the warm-up.
func (t *trial) repeat(ctx context.Context, once func(slot, number int) error) (Result, error) {
	opened, whole := time.Now(), t.Warmup+t.Duration
	t.total.Store(int64(whole))
	bySlot := make([][]time.Duration, t.InFlight)
	err := t.inEachSlot(ctx, func(slot int) error {
		for number := slot + 1; ctx.Err() == nil; number += t.InFlight {
			began := time.Since(opened)
			if err := once(slot, number); err != nil {
				return err
			}
			ended := time.Since(opened)
			t.done.Store(int64(ended))
			if ended >= whole {
				break
			}
			if ended >= t.Warmup {
				bySlot[slot] = append(bySlot[slot], ended-began)
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	times := slices.Concat(bySlot...)
	if len(times) == 0 {
		return Result{}, fmt.Errorf("no run ended in the %s that were measured: measure for longer", t.Duration)
	}
	slices.Sort(times)
	percentile := func(p int) float64 { return float64(times[(len(times)-1)*p/100].Microseconds()) / 1000 }
	return Result{Count: len(times), Seconds: t.Duration.Seconds(), InFlight: t.InFlight, P50Millis: percentile(50), P99Millis: percentile(99)}, nil
}

func (t *trial) start(workflow string, input any) (id string, err error) {
	type request struct {
		Name    string `json:"name"`
		Version int    `json:"version"`
		Input   any    `json:"input"`
	}
	reply, err := t.server.Send(t.writes, connect.Request{Method: http.MethodPost, Path: []string{"workflow"}, Body: request{workflow, 1, input}})
	return string(reply), err
}

var withoutTasks = url.Values{"includeTasks": {"false"}}

// look reports whether a run has completed. Any other ending is an error, and so is an output n that is not want.
func (t *trial) look(ctx context.Context, id string, want int) (completed bool, err error) {
	var run struct {
		Status string  `json:"status"`
		Reason string  `json:"reasonForIncompletion"`
		Output numbers `json:"output"`
	}
	switch err := t.get(ctx, &run, withoutTasks, "workflow", id); {
	case err != nil || run.Status == "RUNNING":
		return false, err
	case run.Status != "COMPLETED":
		return false, fmt.Errorf("the run %s is %s: %s", id, run.Status, run.Reason)
	case run.Output.N != want:
		return false, fmt.Errorf("the run %s gave %d, and should have given %d", id, run.Output.N, want)
	}
	return true, nil
}

// await reads a run until it has completed. The pauses grow with the wait, which they lengthen by a quarter at most.
func (t *trial) await(ctx context.Context, id string, want int) error {
	for began := time.Now(); ; {
		if completed, err := t.look(ctx, id, want); completed || err != nil {
			return err
		}
		if !backoff.Sleep(ctx, min(max(time.Since(began)/4, time.Millisecond), 50*time.Millisecond)) {
			return context.Cause(ctx)
		}
	}
}

// awaitAfter is await for a run that cannot complete before its workers say so.
func (t *trial) awaitAfter(ctx context.Context, worked <-chan struct{}, id string, want int) error {
	for {
		select {
		case <-worked:
			return t.await(ctx, id, want)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lookEvery):
			if _, err := t.look(ctx, id, want); err != nil {
				return err
			}
		}
	}
}
