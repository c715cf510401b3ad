package event

import (
	"cmp"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// waitHandlers are the server's own handlers, by event: those of Conductor's queues whose messages end WAIT tasks.
func waitHandlers(options Options) map[string]*model.EventHandler {
	handlers := map[string]*model.EventHandler{
		options.WaitCompleted: {Name: "--wait-completed", Actions: []model.EventAction{{Action: model.ActionCompleteTask}}},
		options.WaitFailed:    {Name: "--wait-failed", Actions: []model.EventAction{{Action: model.ActionFailTask}}},
	}
	delete(handlers, "")
	return handlers
}

// endWait ends the task that a message's externalId names. The whole message becomes its output.
func (s *Service) endWait(ctx context.Context, row logRow, m *message) error {
	id := findMember(m.root(true), "externalId")
	runID, taskID := jsonv.Text(id, "workflowId"), jsonv.Text(id, "taskId")
	if _, isObject := jsonv.AsObject(m.plain); !isObject || runID == "" {
		return fault.Invalid("the message must be an object with an externalId that holds a workflowId")
	}
	run, err := s.host.Header(ctx, runID)
	if err != nil {
		return err
	}
	command := &decider.Complete{Status: model.TaskCompleted, Output: m.Payload, Masked: m.Masked}
	if row.Action == model.ActionFailTask {
		command.Status = model.TaskFailed
	}
	if taskID != "" {
		address, err := store.AddressOf(ctx, s.host.Store, taskID)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		command.N = address.N
		if address.Run != run.Key {
			return fault.NotFound("workflow %s has no task %.100s", runID, taskID)
		}
	} else if command.Name = jsonv.Text(id, "taskRefName"); command.Name == "" {
		if command.N, err = s.firstWait(ctx, run); err != nil {
			return err
		}
	}
	return s.complete(ctx, row, runOrTask{runID: runID}, command)
}

// findMember looks at any depth, since Kafka's envelope holds the message.
func findMember(value any, name string) any {
	object, _ := jsonv.AsObject(value)
	if found, ok := object.Get(name); ok {
		return found
	}
	for _, member := range object.All() {
		if found := findMember(member, name); found != nil {
			return found
		}
	}
	return nil
}

func (s *Service) firstWait(ctx context.Context, run *state.Run) (int, error) {
	waits, err := s.host.Store.Tasks(ctx, run.Key, state.Select{Open: true, Types: []string{model.TypeWait}, Limit: 1})
	if len(waits) == 0 {
		return 0, cmp.Or(err, fault.NotFound("workflow %s has no open WAIT task", run.ID))
	}
	return waits[0].N, err
}
