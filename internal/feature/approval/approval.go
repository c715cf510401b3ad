// Package approval is the inbox of open HUMAN tasks, and the route that answers one.
//
// It stores nothing, since the attempts have an index of their own. The decider checks who answers and with what,
// so that every other way to end a task is held to the same rules.
package approval

import (
	"cmp"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Service is one node's part of the feature.
type Service struct {
	host *feature.Host
	view *view.Reader
}

// New takes the reader of the host's store.
func New(host *feature.Host, reader *view.Reader) *Service { return &Service{host: host, view: reader} }

// Run implements feature.Feature. Only requests set off any work.
func (*Service) Run(context.Context) error { return nil }

// Answer ends a HUMAN task as the context's actor. unassigned is why that actor may not answer one without assignees, or nil.
func (s *Service) Answer(ctx context.Context, taskID string, answer *model.Answer, unassigned error) error {
	if status := cmp.Or(answer.Status, model.TaskCompleted); status != model.TaskCompleted && status != model.TaskFailed {
		return fault.Invalid("status: an answer is COMPLETED or FAILED, not %.40q", status)
	}
	address, err := store.AddressOf(ctx, s.host.Store, taskID)
	if err == nil {
		err = s.host.ApplyWithEntries(ctx, "", address.Run, decider.Answer{N: address.N, Answer: answer, Unassigned: unassigned}, nil)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return fault.NotFound("no such HUMAN task: %.100s", taskID)
	}
	return err
}
