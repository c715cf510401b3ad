package script

import (
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
)

// maxReadDepth is the longest path that is followed. Below it everything is sent.
const maxReadDepth = 16

// findReads collects the literal paths from $ in a syntax tree. Any other use of
// a value reads all of it, and any way to the global object reads everything.
func findReads(tree *ast.Program) *reads {
	found := new(reads)
	found.visitChildren(reflect.ValueOf(tree.Body))
	return found
}

func (r *reads) visit(node any) {
	switch n := node.(type) {
	case *ast.ThisExpression:
		r.add(nil)
	case *ast.Identifier:
		switch n.Name {
		case "$", "eval", "Function", "globalThis":
			r.add(nil)
		}
	case *ast.DotExpression, *ast.BracketExpression:
		if path, ok := r.follow(n.(ast.Expression)); ok {
			r.add(path[:min(len(path), maxReadDepth)])
		}
	case *ast.CallExpression:
		r.visitCallee(n.Callee)
		r.visitChildren(reflect.ValueOf(n.ArgumentList))
	case *ast.TemplateLiteral:
		r.visitCallee(n.Tag)
		r.visitChildren(reflect.ValueOf(n.Expressions))
	default:
		r.visitChildren(reflect.ValueOf(node))
	}
}

// visitCallee records the receiver of a method, which the method may read whole.
func (r *reads) visitCallee(callee ast.Expression) {
	if path, ok := r.follow(callee); ok {
		r.add(path[:min(max(len(path)-1, 0), maxReadDepth)])
	}
}

// follow returns the path if the expression is one from $. If not, it visits it.
func (r *reads) follow(expression ast.Expression) (path []string, fromRoot bool) {
	switch e := expression.(type) {
	case *ast.Optional:
		return r.follow(e.Expression)
	case *ast.OptionalChain:
		return r.follow(e.Expression)
	case *ast.DotExpression:
		return r.followMember(e.Left, e.Identifier.Name.String())
	case *ast.BracketExpression:
		if key, ok := literalKey(e.Member); ok {
			return r.followMember(e.Left, key)
		}
		r.visit(e.Left)
		r.visit(e.Member)
		return nil, false
	case *ast.Identifier:
		if e.Name == "$" {
			return nil, true
		}
	}
	r.visit(expression)
	return nil, false
}

func (r *reads) followMember(object ast.Expression, key string) (path []string, fromRoot bool) {
	if key == "constructor" { // the way to Function without its name
		r.add(nil)
	}
	path, fromRoot = r.follow(object)
	return append(path, key), fromRoot
}

func literalKey(member ast.Expression) (string, bool) {
	switch m := member.(type) {
	case *ast.StringLiteral:
		key := m.Value.String()
		return key, !strings.ContainsRune(key, utf8.RuneError)
	case *ast.NumberLiteral:
		index, ok := m.Value.(int64)
		return strconv.FormatInt(index, 10), ok && index < maxExactInteger
	default:
		return "", false
	}
}

func (r *reads) visitChildren(value reflect.Value) {
	eachChild(value, func(node any, _ reflect.Value) { r.visit(node) })
}
