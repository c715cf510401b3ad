package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// CallEntries is the kind of the rows of AGENT and CANCEL_AGENT attempts.
const CallEntries state.EntryKind = "agent-call"

// An agent is looked at soon at first, and then less often, down to its task's pollIntervalSeconds.
const (
	firstLookMillis = 50
	retryMillis     = 1000
)

// callRow commits with the step that begins its attempt, and is always due. It outlives an attempt that is cancelled
// or removed until it has terminated the agent.
type callRow struct {
	entries.Row
	Task   state.TaskAddress `json:"task"`
	Resets int               `json:"resets,omitzero"`
	// Execution is the agent's run. It commits with that run's start, or with the answer that it is given.
	Execution string `json:"execution,omitzero"`
}

func (c *callRow) write(due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: c.Entry}
	write.Body, write.Due = entries.Encode(c), due
	return write
}

// callInput is the input of either task.
type callInput struct {
	model.AgentRequest
	AgentType           string `json:"agentType"`
	ExecutionID         string `json:"executionId"`
	Reason              string `json:"reason"`
	PollIntervalSeconds int64  `json:"pollIntervalSeconds"`
	MaxDurationSeconds  int64  `json:"maxDurationSeconds"`
}

// trackCalls adds a row for each attempt that begins, and has that of one which is ended from outside served at once.
func (s *Service) trackCalls(ctx context.Context, change *state.Change) error {
	for _, write := range change.Tasks {
		before, after := write.Before, write.After
		if before.WaitsForAgent() && after.WaitsForAgent() && before.Resets == after.Resets {
			continue
		}
		if before.WaitsForAgent() && !deletesCall(change, s.refOf(before)) {
			c, err := s.calls.Load(ctx, s.refOf(before))
			if err != nil {
				return err
			} else if c.Stored() {
				change.Entries = append(change.Entries, c.write(s.host.Now()))
			}
		}
		if after.WaitsForAgent() {
			c := &callRow{Task: after.Address(), Resets: after.Resets}
			c.Entry = state.Entry{EntryRef: s.refOf(after), Time: s.host.Now()}
			change.Entries = append(change.Entries, c.write(c.Entry.Time))
		}
	}
	return nil
}

func deletesCall(change *state.Change, ref state.EntryRef) bool {
	for _, write := range change.Entries {
		if write.EntryRef == ref {
			return write.Delete
		}
	}
	return false
}

func (s *Service) refOf(t *state.Task) state.EntryRef {
	return s.calls.Ref(t.ID(), strconv.Itoa(t.Resets))
}

// serve takes a call one step on. Each step rewrites or deletes the row, in the transaction of its effect.
func (s *Service) serve(ctx context.Context, c *callRow) error {
	caller, t, err := s.attemptOf(ctx, c)
	if err != nil {
		return err
	}
	if t == nil {
		return s.abandon(ctx, c)
	}
	in, err := s.inputOf(ctx, t)
	switch {
	case err != nil:
	case t.Type == model.TypeCancelAgent:
		err = s.cancel(ctx, c, in)
	case c.Execution != "":
		err = s.look(ctx, c, t, in)
	case in.ExecutionID != "":
		err = s.answer(ctx, c, in)
	default:
		err = s.launch(ctx, c, caller, t, in)
	}
	switch {
	case errors.Is(err, fault.ErrTooMany):
		return s.host.CommitEntries(c.write(s.host.Now() + retryMillis))
	case fault.IsRefusal(err):
		return s.tell(ctx, c, decider.AgentNews{Status: model.TaskFailedWithTerminalError, Reason: err.Error()}, c.Deletion())
	}
	return err
}

// attemptOf returns no attempt if it no longer waits.
func (s *Service) attemptOf(ctx context.Context, c *callRow) (*state.Run, *state.Task, error) {
	caller, err := s.host.Store.Run(ctx, c.Task.Run)
	if errors.Is(err, fault.ErrNotFound) || err == nil && (caller.Over() || caller.Removal != state.Present) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	found, err := s.host.Store.Tasks(ctx, c.Task.Run, state.Select{Numbers: []int{c.Task.N}})
	if t := cmp.Or(found...); t.WaitsForAgent() && t.Resets == c.Resets {
		return caller, t, nil
	}
	return nil, nil, err
}

func (s *Service) inputOf(ctx context.Context, t *state.Task) (*callInput, error) {
	var input []byte
	var written any
	err := s.host.Read(ctx, t.Run, func(source graph.Source) {
		if input = source.Open(t.Input).Bytes(); t.Shape == "" && t.InSkill == 0 {
			written = jsonv.Get(jsonv.NewDoc(graph.NodeOf(source, t).Task.InputParameters), "agentConfig")
		}
	})
	if err != nil {
		return nil, err
	}
	in := new(callInput)
	if err := wire.Decode(input, in); err != nil {
		return nil, fault.Invalid("the input cannot be read: %v", err)
	}
	switch {
	case in.AgentType != "conductor":
		return nil, fault.Invalid("the agentType %.80q is not supported: only conductor is", cmp.Or(in.AgentType, "a2a"))
	case in.PollIntervalSeconds < 0 || in.MaxDurationSeconds < 0:
		return nil, fault.Invalid("pollIntervalSeconds and maxDurationSeconds must not be negative")
	case t.Type == model.TypeCancelAgent && in.ExecutionID == "":
		return nil, fault.Invalid("the input 'executionId' is required")
	case t.Type == model.TypeAgent && in.Prompt == "":
		return nil, fault.Invalid("the input 'prompt' is required")
	case !in.AgentConfig.Empty() && (written == nil || !expr.Compile(written).Constant() || !sameJSON(expr.FromLiteral(written), jsonv.Raw(in.AgentConfig))):
		// A config names addresses and secrets, which is for an admin to do and not for a run's data, a skill or a rerun.
		return nil, fault.Invalid("the input 'agentConfig' must be written out in the definition, with no expression: deploy the agent, and give its name")
	}
	return in, nil
}

func sameJSON(a, b any) bool {
	return bytes.Equal(jsonv.Encode(jsonv.OpenAll(a)), jsonv.Encode(jsonv.OpenAll(b)))
}

// launch is keyed by the task, so that a retry finds the run of an earlier attempt.
func (s *Service) launch(ctx context.Context, c *callRow, caller *state.Run, t *state.Task, in *callInput) error {
	if limit := s.host.Limits.WorkflowDepth; caller.Depth >= limit {
		return fault.Invalid("runs have started each other to the greatest depth of %d (--max-workflow-depth)", limit)
	}
	in.IdempotencyKey = cmp.Or(in.IdempotencyKey, render.IdempotencyKey(t))
	start, _, err := s.prepare(ctx, &in.AgentRequest, s.registerWorkers)
	if err != nil {
		return err
	}
	withRun := func(id string) []state.EntryWrite {
		c.Execution = id
		return []state.EntryWrite{c.write(s.host.Now())}
	}
	start.FairnessKey = caller.FairnessKey
	id, created, err := s.host.StartWithEntries(t.Span().Into(ctx), start, state.Origin{EventDepth: caller.Origin.EventDepth, Masked: caller.Masked},
		withRun, decider.Descend{Depth: caller.Depth + 1}, decider.PaidBy{Task: c.Task})
	if err != nil || created {
		c.Execution = ""
		return err
	}
	return s.host.ApplyWithEntries(ctx, id, 0, decider.PaidBy{Task: c.Task}, func() []state.EntryWrite { return withRun(id) })
}

// answer acts as a handler does, for nobody in particular, so it cannot answer a task that has assignees.
func (s *Service) answer(ctx context.Context, c *callRow, in *callInput) error {
	if err := s.requireAgent(ctx, in.ExecutionID); err != nil {
		return err
	}
	if err := s.host.ApplyWithEntries(ctx, in.ExecutionID, 0, decider.PaidBy{Task: c.Task}, nil); err != nil {
		return err
	}
	answered := *c
	answered.Execution = in.ExecutionID
	return s.Respond(state.EventHandler.Into(ctx), in.ExecutionID, Response{
		Body: jsonv.Encode(jsonv.NewObject("result", in.Prompt)), entries: []state.EntryWrite{answered.write(s.host.Now())},
	})
}

func (s *Service) requireAgent(ctx context.Context, id string) error {
	run, err := s.host.Header(ctx, id)
	if err == nil && run.Classifier != agent.Classifier {
		return fault.Invalid("the run %s is of the workflow %s, which is no agent", id, run.Name)
	}
	return err
}

// look ends the attempt if the agent has ended or waits, or has taken too long.
func (s *Service) look(ctx context.Context, c *callRow, t *state.Task, in *callInput) error {
	run, err := s.host.Header(ctx, c.Execution)
	if err != nil {
		return err
	}
	status, err := s.statusOf(ctx, run)
	if err != nil {
		return err
	}
	const day, longest = 24 * 60 * 60, 1 << 31
	news := newsOf(status, in.SessionID)
	if status.IsWaiting { // the call that has led to the question may have ended since the header was read
		if run, err = s.host.Header(ctx, c.Execution); err != nil {
			return err
		}
	}
	news.Masked = run.Masked
	if run.Tokens.Payer == c.Task {
		news.Tokens = run.Tokens.Owed()
	}
	if news.Status == model.TaskFailed && run.Tokens.OverBudget != run.Key {
		news.OverBudget = run.Tokens.OverBudget
	}
	now, allowed := s.host.Now(), min(cmp.Or(in.MaxDurationSeconds, day), longest)
	deadline := c.Entry.Time + allowed*time.Second.Milliseconds()
	next := min(now+min(max(firstLookMillis, (now-c.Entry.Time)/4), min(cmp.Or(in.PollIntervalSeconds, 5), longest)*time.Second.Milliseconds()), deadline)
	switch {
	case news.Status != model.TaskInProgress:
		return s.tell(ctx, c, news, c.Deletion())
	case now >= deadline: // the row stays, and then terminates the agent
		news.Status, news.Reason = model.TaskFailedWithTerminalError, fmt.Sprintf("The agent has not ended within the maxDurationSeconds of %d", allowed)
		return s.tell(ctx, c, news)
	case t.AgentRun == "" || news.Tokens.TotalTokens > t.Child.Tokens.TotalTokens:
		return s.tell(ctx, c, news, c.write(next))
	}
	return s.host.CommitEntries(c.write(next))
}

func (s *Service) cancel(ctx context.Context, c *callRow, in *callInput) error {
	if err := s.requireAgent(ctx, in.ExecutionID); err != nil {
		return err
	}
	if err := s.terminate(ctx, in.ExecutionID, cmp.Or(in.Reason, "A CANCEL_AGENT task has cancelled the agent")); err != nil {
		return err
	}
	output := jsonv.NewObject("executionId", in.ExecutionID, "canceled", true)
	return s.tell(ctx, c, decider.AgentNews{Status: model.TaskCompleted, Output: jsonv.Encode(output)}, c.Deletion())
}

func (s *Service) abandon(ctx context.Context, c *callRow) error {
	if c.Execution != "" {
		if err := s.terminate(ctx, c.Execution, "The task that called the agent no longer waits for it"); err != nil {
			return err
		}
	}
	return s.host.CommitEntries(c.Deletion())
}

// terminate leaves a run that has ended, or is gone.
func (s *Service) terminate(ctx context.Context, id, reason string) error {
	if err := s.host.ApplyWithEntries(ctx, id, 0, decider.IfOpen{Command: decider.Terminate{Reason: reason}}, nil); !fault.IsRefusal(err) {
		return err
	}
	return nil
}

// tell applies news together with some writes of the row. If the attempt has just ceased to wait, the row is served again.
func (s *Service) tell(ctx context.Context, c *callRow, news decider.AgentNews, writes ...state.EntryWrite) error {
	news.N, news.Resets, news.RunID = c.Task.N, c.Resets, c.Execution
	err := s.host.ApplyWithEntries(ctx, "", c.Task.Run, news, func() []state.EntryWrite { return writes })
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrConflict) {
		return s.host.CommitEntries(c.write(s.host.Now() + retryMillis))
	}
	return err
}
