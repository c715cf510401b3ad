package api

import (
	"net/http"
	"net/url"
	"strings"
)

// route is one row of the table.
type route struct {
	// pattern is a method and a path, in which a {variable} stands for one segment that is not empty.
	pattern string
	need    need
	summary string
	handle  func(*call) error
	// params lists the query's parameters. The router puts the path's in front of them.
	params []param
	// body and reply are values of the types sent, or the markers of openapi.go.
	body, reply any
}

func (r *route) polls() bool { return strings.Contains(r.pattern, "/poll/") }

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
	routes   map[string]*route // by method
}

func newNode() *node { return &node{literals: map[string]*node{}, routes: map[string]*route{}} }

func newRouter(table []*route) *node {
	root := newNode()
	for _, route := range table {
		method, path, _ := strings.Cut(route.pattern, " ")
		at, variables := root, []param(nil)
		for segment := range strings.SplitSeq(path[1:], "/") {
			if strings.HasPrefix(segment, "{") {
				variables = append(variables, pathParam(strings.Trim(segment, "{}")))
			}
			at = at.child(segment)
		}
		route.params = append(variables, route.params...)
		at.routes[method] = route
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
func (n *node) find(method string, target *url.URL, found *segments) *route {
	// RawPath is set only where Path has lost something, such as the difference between / and %2F.
	path := target.Path
	if found.escaped = target.RawPath != ""; found.escaped {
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
	if route := n.match(http.MethodGet, path, found.values[:]); route != nil && !route.polls() {
		return route
	}
	return nil
}

// match prefers a literal to a variable at each segment, among the routes that take the method.
func (n *node) match(method, path string, values []string) *route {
	segment, rest, more := strings.Cut(path, "/")
	if next := n.literals[segment]; next != nil {
		if route := next.matchRest(method, rest, more, values); route != nil {
			return route
		}
	}
	if n.variable == nil || segment == "" {
		return nil
	}
	values[0] = segment
	return n.variable.matchRest(method, rest, more, values[1:])
}

func (n *node) matchRest(method, rest string, more bool, values []string) *route {
	if more {
		return n.match(method, rest, values)
	}
	return n.routes[method]
}

// allowed lists the methods that a path takes.
func (n *node) allowed(target *url.URL) []string {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if n.find(method, target, &segments{}) != nil {
			methods = append(methods, method)
		}
	}
	return methods
}
