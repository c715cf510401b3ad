package entries

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// DamagedError is the failure to decode an entry.
type DamagedError struct {
	Entry state.Entry
	cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the %s %s is %v, and can only be deleted: %v", e.Entry.Kind, e.Entry.ID, state.ErrDamaged, e.cause)
}

// Unwrap makes it a conflict, which a client does not try again.
func (*DamagedError) Unwrap() error { return fault.ErrConflict }

// DeleteIfDamaged deletes the entry that err says is damaged. It returns any other err.
func (t Table[T]) DeleteIfDamaged(err error) error {
	if damaged, is := errors.AsType[*DamagedError](err); is {
		return t.Commit(state.EntryWrite{Entry: damaged.Entry, Delete: true})
	}
	return err
}

// sound returns an entry's row, or logs why it is damaged and returns nil.
func (t Table[T]) sound(entry *state.Entry) *T {
	row, err := t.Decode(entry)
	if err != nil {
		t.Logger.Error("a damaged entry is passed over", "error", err)
	}
	return row
}
