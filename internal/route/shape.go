package route

import (
	"reflect"

	"github.com/attacca-engine/attacca/model"
)

// Shape describes a body or a reply. The zero Shape is none.
type Shape struct {
	Text bool
	// Bytes are of any type and length, and pass through a Stream.
	Bytes bool
	// JSON lists the types that it may be of.
	JSON []reflect.Type
}

// Empty reports whether there is no body, or no reply.
func (s Shape) Empty() bool { return !s.Text && !s.Bytes && s.JSON == nil }

// Either stands for JSON of one type or the other, in a Writer or a Raw.
type Either[A, B any] struct{}

// Raw is a body that ought to be a T, and that the handler decodes itself.
type Raw[T any] model.Raw

// Split is a body that is documented as a T and decoded as a P, which leaves its parts raw.
type Split[T, P any] struct{ Parts P }

// rawObject is a Raw that must be an object.
type rawObject[T any] model.Object

func (Either[A, B]) shape() Shape {
	return Shape{JSON: append(shapeOf[A]().JSON, shapeOf[B]().JSON...)}
}
func (Raw[T]) shape() Shape       { return shapeOf[T]() }
func (rawObject[T]) shape() Shape { return shapeOf[T]() }

func (Split[T, P]) shape() Shape { return shapeOf[T]() }

func (b *Split[T, P]) decodeAs() any  { return &b.Parts }
func (b *Raw[T]) decodeAs() any       { return (*model.Raw)(b) }
func (b *rawObject[T]) decodeAs() any { return (*model.Object)(b) }

// The functions below run once, when a route is declared. No request pays for looking at a type.

func shapeOf[T any]() Shape {
	switch sample := any(new(T)).(type) {
	case *string:
		return Shape{Text: true}
	case interface{ shape() Shape }:
		return sample.shape()
	}
	return Shape{JSON: []reflect.Type{reflect.TypeFor[T]()}}
}

func bodyReader[B any]() func(Input, *B) error {
	type raw interface{ decodeAs() any }
	if _, isRaw := any(new(B)).(raw); isRaw {
		return func(in Input, body *B) error { return in.Decode(any(body).(raw).decodeAs()) }
	}
	if read, isText := any(readText).(func(Input, *B) error); isText {
		return read
	}
	return func(in Input, body *B) error { return in.Decode(body) }
}

func readText(in Input, text *string) error {
	body, err := in.Body()
	*text = string(body)
	return err
}

func replySetter[R any]() func(Output, R, error) error {
	if set, isText := any(Output.SetText).(func(Output, R, error) error); isText {
		return set
	}
	return func(out Output, reply R, err error) error { return out.SetJSON(reply, err) }
}
