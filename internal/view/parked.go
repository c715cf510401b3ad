package view

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Parked is background work that keeps failing, and is now tried only rarely.
type Parked struct {
	// Namespace is set in the list of the whole server, for any but the default one.
	Namespace  string `json:"namespace,omitzero"`
	Kind       string `json:"kind"` // deadline or message
	WorkflowID string `json:"workflowId,omitzero"`
	TaskID     string `json:"taskId,omitzero"`
	Attempts   int    `json:"attempts"`
	NextTime   int64  `json:"nextTime"`
}

// Parked lists the deadlines and messages that keep failing.
func (v *Reader) Parked(ctx context.Context) ([]Parked, error) {
	const most = 1000
	rows, err := v.store.Parked(ctx, most)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, v.engine.Delivering)
	parked := make([]Parked, len(rows))
	for i, row := range rows {
		parked[i] = Parked{Kind: "message", Attempts: row.Attempts, NextTime: row.Due}
		var key state.Key
		if row.Deadline == nil {
			key = row.Message.From
		} else if parked[i].Kind, key = "deadline", row.Deadline.Run; row.Deadline.N != 0 {
			parked[i].TaskID = row.Deadline.ID()
		}
		if run, err := v.store.Run(ctx, key); err == nil {
			parked[i].WorkflowID = run.ID
		}
	}
	return parked, nil
}
