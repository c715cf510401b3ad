package script

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// uses says which of our additions to the engine a source can reach. A run pays only for those.
type uses struct {
	locales, lastMatch, iteration bool
	// methods are the names that it calls. If it makes code or names as it runs, it may call anything.
	methods  map[string]bool
	anything bool
	// reflection is true if it could tell a lazyObject from an ordinary one.
	reflection bool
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
	u.reflection = u.anything || usesReflection(tree)
	return u
}

var (
	// reflective are the names that lead to more than an object's plain members, or to the text of a caught error.
	reflective = strings.Fields(`Reflect Proxy Symbol globalThis constructor __proto__ __defineGetter__ __defineSetter__ Promise then catch
		freeze seal preventExtensions defineProperty defineProperties setPrototypeOf`)
	// plainOfObject are the members of Object that do not.
	plainOfObject = strings.Fields(`keys values entries fromEntries assign hasOwn groupBy is prototype`)
)

func usesReflection(tree *ast.Program) (found bool) {
	names, plainUses := map[string]int{}, 0
	var caught []string
	eachNode(tree.Body, func(node any, _ reflect.Value) {
		switch n := node.(type) {
		case *ast.Identifier:
			names[n.Name.String()]++
		case *ast.StringLiteral:
			names[n.Value.String()]++
		case *ast.ThisExpression, *ast.ClassLiteral:
			found = true
		case *ast.DotExpression, *ast.BracketExpression:
			if object, name := memberOf(n.(ast.Expression)); isNamed(object, "Object") && slices.Contains(plainOfObject, name) {
				plainUses++
			}
		case *ast.CatchStatement:
			if name, ok := n.Parameter.(*ast.Identifier); ok {
				caught = append(caught, name.Name.String())
			} else if n.Parameter != nil {
				found = true
			}
		}
	})
	return found || names["Object"] > plainUses ||
		slices.ContainsFunc(reflective, func(name string) bool { return names[name] > 0 }) ||
		slices.ContainsFunc(caught, func(name string) bool { return names[name] > 1 })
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
