package entries

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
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

// Decode reads an entry's body. It fails only with a *DamagedError.
func Decode(entry *state.Entry, body any) error {
	if err := wire.DecodeStored(entry.Body, body); err != nil {
		return &DamagedError{*entry, err}
	}
	return nil
}

// Sound reports whether decoding succeeded, and otherwise logs why not. A list passes over such an entry.
func Sound(logger *slog.Logger, err error) bool {
	if err != nil {
		logger.Error("a damaged entry is passed over", "error", err)
	}
	return err == nil
}

// DeleteIfDamaged has commit delete the entry that err says is damaged. It returns any other err.
func DeleteIfDamaged(err error, commit func(...state.EntryWrite) error) error {
	if damaged, is := errors.AsType[*DamagedError](err); is {
		return commit(state.EntryWrite{Entry: damaged.Entry, Delete: true})
	}
	return err
}
