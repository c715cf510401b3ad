package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// AddressOf finds where a task would be. It reads only for an id that does not spell that out, as an imported task's does not.
func AddressOf(ctx context.Context, from Entries, taskID string) (address state.TaskAddress, err error) {
	if spelled, ok := state.AddressIn(taskID); ok {
		return spelled, nil
	}
	alias, err := from.Entry(ctx, state.AliasOf(taskID))
	switch {
	case err != nil:
		return address, err
	case alias.Version == 0:
		return address, fault.NotFound("no such task: %.100s", taskID)
	case json.Unmarshal(alias.Body, &address) != nil:
		return address, fmt.Errorf("the alias of task %.100s is %w", taskID, state.ErrDamaged)
	}
	return address, nil
}

// AliasWrite returns the entry by which AddressOf finds an imported attempt. It goes with the run.
func AliasWrite(t *state.Task, now int64) state.EntryWrite {
	body := fmt.Appendf(nil, `{"run":%d,"n":%d}`, t.Run, t.N)
	return state.EntryWrite{Entry: state.Entry{EntryRef: state.AliasOf(t.ID()), Time: now, Body: body}, Owners: []state.Key{t.Run}}
}
