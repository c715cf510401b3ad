package state

import (
	"encoding/json"
	"errors"
)

// NoPlan is the Plan of a header, or the Shape of an attempt, that could not be read whole.
// Such a one can be shown, cancelled and deleted, but no flow goes on from it.
const NoPlan = "none"

// ErrDamaged is the cause when something stored cannot be read, and trying again will not help.
var ErrDamaged = errors.New("damaged in the store")

// Readable reports whether stored bytes are a payload.
func Readable(data []byte) bool { return len(data) == 0 || json.Valid(data) }

// Damaged reports whether the attempt could not be read whole. Its Reason says why.
func (t *Task) Damaged() bool { return t.Shape == NoPlan }

// Damaged reports whether the header could not be read whole.
func (r *Run) Damaged() bool { return r.Plan == NoPlan }
