package route

import (
	"bytes"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// HasMask reports whether the body may hold a credential as a reply had masked it.
func (r *Request) HasMask() bool {
	body, _ := r.Body() // it has been read, since the handler has it
	return bytes.Contains(body, []byte(conceal.Stars))
}

// Unmask puts the stored credentials back into a value of the body, where they are masked. It refuses a mask that has none.
// load finds the stored value by its name.
func Unmask[T any](r *Request, value *T, name string, load func(ctx context.Context, name string) (*T, error)) error {
	if !r.HasMask() {
		return nil
	}
	stored, err := load(r.Ctx, name)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	old, err := wire.Encode(stored)
	if err != nil {
		return err
	}
	given, err := wire.Encode(value)
	if err != nil {
		return err
	}
	restored, err := conceal.Restore(given, old)
	if err != nil || bytes.Equal(restored, given) {
		return err
	}
	*value = *new(T)
	return wire.Decode(restored, value)
}
