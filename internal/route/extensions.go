package route

import (
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Whole is the parameter of a route that calls KeepExtensions. It says that the body names every field, those that it lacks as empty.
var Whole = Flag("whole", false)

// KeepExtensions has the request's saves keep the fields that an official SDK would have dropped, as package extension describes.
func (r *Request) KeepExtensions() error {
	if r.Flag(Whole.Name) {
		return nil
	}
	body, err := r.Body()
	if err != nil {
		return err
	}
	var written model.Raw
	if err := wire.Decode(body, &written); err != nil {
		return err
	}
	r.Ctx = extension.With(r.Ctx, written)
	return nil
}

// Keeping has a handler begin with KeepExtensions.
func Keeping[B any](handle func(*Request, *B) error) func(*Request, *B) error {
	return func(r *Request, body *B) error {
		if err := r.KeepExtensions(); err != nil {
			return err
		}
		return handle(r, body)
	}
}
