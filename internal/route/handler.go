package route

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Does declares a route that has no body and an empty reply.
func Does(pattern string, access Access, summary string, handle func(*Request) error, options ...Option) Route {
	return declare(pattern, access, summary, Shape{}, Shape{}, handle, options)
}

// Returns declares a route that answers with its handler's result.
func Returns[R any](pattern string, access Access, summary string, handle func(*Request) (R, error), options ...Option) Route {
	set := replySetter[R]()
	return declare(pattern, access, summary, Shape{}, shapeOf[R](), func(r *Request) error {
		reply, err := handle(r)
		return set(r.Out, reply, err)
	}, options)
}

// Writes declares a route whose handler writes the JSON of an R itself, from stored bytes or bit by bit.
func Writes[R any](pattern string, access Access, summary string, handle func(*Request, Writer[R]) error, options ...Option) Route {
	return declare(pattern, access, summary, Shape{}, shapeOf[R](), func(r *Request) error { return handle(r, r.Out) }, options)
}

// Takes is Does with a body.
func Takes[B any](pattern string, access Access, summary string, handle func(*Request, *B) error, options ...Option) Route {
	return withBody(pattern, access, summary, Shape{}, handle, options)
}

// TakesAndReturns is Returns with a body.
func TakesAndReturns[B, R any](pattern string, access Access, summary string, handle func(*Request, *B) (R, error), options ...Option) Route {
	set := replySetter[R]()
	return withBody(pattern, access, summary, shapeOf[R](), func(r *Request, body *B) error {
		reply, err := handle(r, body)
		return set(r.Out, reply, err)
	}, options)
}

// TakesAndWrites is Writes with a body.
func TakesAndWrites[B, R any](pattern string, access Access, summary string, handle func(*Request, *B, Writer[R]) error, options ...Option) Route {
	return withBody(pattern, access, summary, shapeOf[R](), func(r *Request, body *B) error { return handle(r, body, r.Out) }, options)
}

// Reviews declares a route that lists what is wrong with a T, which review is given as it was written.
func Reviews[T any](pattern, noun string, review func(context.Context, []byte) (model.Review, error)) Route {
	return TakesAndReturns(pattern, Viewer, "List the errors and likely mistakes in "+noun,
		func(r *Request, written *rawObject[T]) (model.Review, error) { return review(r.Ctx, *written) })
}

// Delegates declares a route that another library's handler answers, in text.
func Delegates(pattern string, access Access, summary string, handler http.Handler) Route {
	r := declare(pattern, access, summary, Shape{}, shapeOf[string](), nil, nil)
	r.Delegate = handler
	return r
}

func withBody[B any](pattern string, access Access, summary string, reply Shape, handle func(*Request, *B) error, options Options) Route {
	read := bodyReader[B]()
	return declare(pattern, access, summary, shapeOf[B](), reply, func(r *Request) error {
		body := new(B)
		if err := read(r.Input, body); err != nil {
			return err
		}
		return handle(r, body)
	}, options)
}

// The rest make a handler of a method that needs little of the request. An Of returns a reply, and an On only acts.

// OfNothing passes only the context.
func OfNothing[R any](method func(context.Context) (R, error)) func(*Request) (R, error) {
	return func(r *Request) (R, error) { return method(r.Ctx) }
}

// OfPath passes the path's first variable.
func OfPath[R any](method func(context.Context, string) (R, error)) func(*Request) (R, error) {
	return func(r *Request) (R, error) { return method(r.Ctx, r.Values[0].Text) }
}

// OnPath passes the path's first variable.
func OnPath(method func(context.Context, string) error) func(*Request) error {
	return func(r *Request) error { return method(r.Ctx, r.Values[0].Text) }
}

// OfBody passes the body.
func OfBody[B, R any](method func(context.Context, *B) (R, error)) func(*Request, *B) (R, error) {
	return func(r *Request, body *B) (R, error) { return method(r.Ctx, body) }
}

// OnBody passes the body.
func OnBody[B any](method func(context.Context, *B) error) func(*Request, *B) error {
	return func(r *Request, body *B) error { return method(r.Ctx, body) }
}
