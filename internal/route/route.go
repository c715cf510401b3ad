package route

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// Route is one method and path. Make it with a constructor in handler.go.
type Route struct {
	// Pattern is a method and a path, in which a {variable} stands for one segment that is not empty.
	Pattern, Summary string
	Access
	// Params lists the path's variables in order, and then the query's parameters.
	Params      []Param
	Body, Reply Shape

	// Handle is nil if Delegate answers instead.
	Handle   func(*Request) error
	Delegate http.Handler
	ETag     *ETag
	// OnOversized is nil but for a worker's result.
	OnOversized OnOversized
}

// Index returns a parameter's position in Params, or -1.
func (r *Route) Index(name string) int {
	for i := range r.Params {
		if r.Params[i].Name == name {
			return i
		}
	}
	return -1
}

// Option is a Param, a Trait, or one of the types below.
type Option interface{ apply(*Route) }

// Options is a group that several routes share.
type Options []Option

func (o Options) apply(r *Route) {
	for _, option := range o {
		option.apply(r)
	}
}

// ETag makes a read answer with the tag of the thing that the path names. Its edits are Conditional.
type ETag struct {
	Of func(ctx context.Context, name string) (string, error)
	// Role is the lowest that is given the tag. It is a hash, so it could confirm a guess at a masked credential.
	Role model.Role
}

func (e ETag) apply(r *Route) { r.ETag = &e }

// Before may refuse a request before its body is read.
type Before func(*Request) error

func (b Before) apply(r *Route) {
	handle := r.Handle
	r.Handle = func(request *Request) error {
		if err := b(request); err != nil {
			return err
		}
		return handle(request)
	}
}

// OnOversized is called when a request has been refused for its size or depth. It may skim the whole body.
type OnOversized func(r *Request, body io.Reader, refusal error) error

func (o OnOversized) apply(r *Route) { r.OnOversized = o }

func declare(pattern string, access Access, summary string, body, reply Shape, handle func(*Request) error, options Options) Route {
	r := Route{Pattern: pattern, Summary: summary, Access: access, Body: body, Reply: reply, Handle: handle}
	options.apply(&r)
	// A variable is text, unless a parameter of its name says otherwise.
	var variables []Param
	for _, rest := range strings.Split(pattern, "{")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		variable := Text(name)
		if at := r.Index(name); at >= 0 {
			variable = r.Params[at]
			r.Params = slices.Delete(r.Params, at, at+1)
		}
		variable.InPath, variable.Required = true, true
		variables = append(variables, variable)
	}
	r.Params = append(variables, r.Params...)
	return r
}
