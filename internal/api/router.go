package api

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/route"
)

const maxPathVariables = 3

// segments holds the values of a path's variables, as sent.
type segments struct {
	values  [maxPathVariables]string
	escaped bool
}

// node is a position in the tree of paths. http.ServeMux will not do: it refuses overlapping
// patterns such as /workflow/running/{name} and /workflow/{id}/status, and it redirects.
type node struct {
	literals map[string]*node
	variable *node
	routes   map[string]*route.Route // by method
}

func newNode() *node { return &node{literals: map[string]*node{}, routes: map[string]*route.Route{}} }

func newRouter(routes []route.Route) *node {
	root := newNode()
	for i := range routes {
		method, path, _ := strings.Cut(routes[i].Pattern, " ")
		at := root
		for segment := range strings.SplitSeq(path[1:], "/") {
			at = at.child(segment)
		}
		if at.routes[method] != nil {
			panic(routes[i].Pattern + " is declared twice")
		}
		at.routes[method] = &routes[i]
	}
	return root
}

func (n *node) child(segment string) *node {
	if strings.HasPrefix(segment, "{") {
		if n.variable == nil {
			n.variable = newNode()
		}
		return n.variable
	}
	if n.literals[segment] == nil {
		n.literals[segment] = newNode()
	}
	return n.literals[segment]
}

// find returns the route for a request, or nil.
func (n *node) find(method string, target *url.URL, found *segments) *route.Route {
	// RawPath is set only where Path has lost something, such as the difference between / and %2F.
	path := target.Path
	found.escaped = target.RawPath != ""
	if found.escaped {
		path = target.RawPath
	}
	path, rooted := strings.CutPrefix(path, "/")
	if !rooted {
		return nil
	}
	if method != http.MethodHead {
		return n.match(method, path, found.values[:])
	}
	// A HEAD that polled would claim tasks and drop them.
	if get := n.match(http.MethodGet, path, found.values[:]); get != nil && !get.Has(route.LongPoll) {
		return get
	}
	return nil
}

// match prefers a literal to a variable at each segment, among the routes that take the method.
func (n *node) match(method, path string, values []string) *route.Route {
	segment, rest, more := strings.Cut(path, "/")
	if next := n.literals[segment]; next != nil {
		if found := next.matchRest(method, rest, more, values); found != nil {
			return found
		}
	}
	if n.variable == nil || segment == "" {
		return nil
	}
	values[0] = segment
	return n.variable.matchRest(method, rest, more, values[1:])
}

func (n *node) matchRest(method, rest string, more bool, values []string) *route.Route {
	if more {
		return n.match(method, rest, values)
	}
	return n.routes[method]
}

// allowed lists the methods that a path takes.
func (n *node) allowed(target *url.URL) []string {
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}
	return slices.DeleteFunc(methods, func(method string) bool { return n.find(method, target, &segments{}) == nil })
}
