package view

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// A job's functions fetch what is too large for their inputs. It is theirs as an input would be, so it is not masked.

// ForParts returns a reader with which the worker of a reduce reads the FOR_EACH of its own job and run.
func (v *Reader) ForParts(ctx context.Context, heldID, runID, ref string) (*Reader, error) {
	held, err := v.held(ctx, heldID)
	if err != nil {
		return nil, err
	}
	run, err := v.runs.Header(ctx, runID)
	if err != nil {
		return nil, err
	}
	job, isShards := strings.CutSuffix(ref, model.JobShards)
	if !isShards || held.Run != run.Key || held.Type != job+model.JobReduce {
		return nil, fault.Invalid("for: the task %s does not reduce the shards %.200s of this run", heldID, ref)
	}
	return v.withoutMasks(), nil
}

// ForResult returns a reader with which the worker of a job's task reads a task of its run that has another job's result.
func (v *Reader) ForResult(ctx context.Context, heldID, taskID string) (*Reader, error) {
	held, err := v.held(ctx, heldID)
	if err != nil {
		return nil, err
	}
	t, err := v.task(ctx, taskID)
	if err != nil {
		return nil, err
	}
	ofJob := hasSuffix(held.Type, model.JobSplit, model.JobProcess, model.JobReduce)
	hasResult := t.Type == model.TypeAwaitWorkflow || hasSuffix(t.Type, model.JobReduce)
	if !ofJob || !hasResult || held.Run != t.Run {
		return nil, fault.Invalid("for: the task %s has no result that is for the task %s", taskID, heldID)
	}
	return v.withoutMasks(), nil
}

func hasSuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func (v *Reader) withoutMasks() *Reader {
	unmasked := *v
	unmasked.unmasked = true
	return &unmasked
}

func (v *Reader) held(ctx context.Context, taskID string) (*state.Task, error) {
	t, err := v.task(ctx, taskID)
	if err == nil && t.Status != model.TaskInProgress {
		return nil, fault.Conflict("for: the task %s is %s, and so in no worker's hands", taskID, t.Status)
	}
	return t, err
}

func (v *Reader) task(ctx context.Context, taskID string) (*state.Task, error) {
	address, err := store.AddressOf(ctx, v.store, taskID)
	if err != nil {
		return nil, err
	}
	return v.runs.Task(ctx, address)
}
