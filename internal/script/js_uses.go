package script

import (
	"reflect"
	"strings"

	"github.com/dop251/goja/ast"
)

// uses says which of our additions to the engine a source can reach. A run pays only for those.
type uses struct {
	locales, lastMatch, iteration bool
	// methods are the names that it calls. If it makes code or names as it runs, it may call anything.
	methods  map[string]bool
	anything bool
}

func (u *uses) calls(name string) bool { return u.anything || u.methods[name] }

func findUses(source string, tree *ast.Program) *uses {
	u := &uses{methods: map[string]bool{}}
	eachNode(tree.Body, func(node any, _ reflect.Value) {
		switch n := node.(type) {
		case *ast.Identifier:
			u.anything = u.anything || n.Name == "eval" || n.Name == "Function"
		case *ast.ForOfStatement, *ast.SpreadElement, *ast.ArrayPattern, *ast.NewExpression, *ast.YieldExpression:
			u.iteration = true
		case *ast.CallExpression:
			u.noteCall(n.Callee)
		case *ast.TemplateLiteral:
			u.noteCall(n.Tag)
		}
	})
	u.iteration = u.iteration || u.anything || u.methods["from"] || u.methods["fromEntries"] || u.methods["groupBy"] || strings.Contains(source, "Symbol")
	u.locales = u.anything || mentionsLocales(source)
	u.lastMatch = u.anything || mentionsLastMatch(source)
	return u
}

func (u *uses) noteCall(callee ast.Expression) {
	object, name := memberOf(callee)
	if name == "call" || name == "apply" || name == "bind" {
		object, name = memberOf(object)
	}
	u.methods[name], u.anything = true, u.anything || object != nil && name == ""
}

// mentionsLastMatch is true if RegExp is ever more than called.
func mentionsLastMatch(source string) bool {
	return strings.Count(source, "RegExp") > strings.Count(source, "RegExp(")
}
