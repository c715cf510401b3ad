package script

import (
	"reflect"

	"github.com/dop251/goja/ast"
)

// eachChild visits the nodes right below one, each with the field that holds it.
// It uses reflection because goja has no visitor, and so that no new kind of node is missed.
func eachChild(value reflect.Value, visit func(node any, holder reflect.Value)) {
	child := func(holder reflect.Value) {
		switch holder.Kind() {
		case reflect.Interface, reflect.Pointer:
			if !holder.IsNil() {
				visit(holder.Interface(), holder)
			}
		case reflect.Struct:
			visit(holder.Addr().Interface(), holder)
		case reflect.Slice:
			eachChild(holder, visit)
		}
	}
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			child(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			// A DeclarationList repeats nodes of the body, which would double the work at each level.
			if field := value.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
				child(value.Field(i))
			}
		}
	}
}

// eachNode visits every node below a root, the inner ones first.
func eachNode(root any, visit func(node any, holder reflect.Value)) {
	eachChild(reflect.ValueOf(root), func(node any, holder reflect.Value) {
		eachNode(node, visit)
		visit(node, holder)
	})
}

// memberOf splits a.b, a['b'] and a?.b. The name is "" for a computed member, and the object nil for any other expression.
func memberOf(expression ast.Expression) (object ast.Expression, name string) {
	switch e := expression.(type) {
	case *ast.Optional:
		return memberOf(e.Expression)
	case *ast.OptionalChain:
		return memberOf(e.Expression)
	case *ast.DotExpression:
		return e.Left, e.Identifier.Name.String()
	case *ast.BracketExpression:
		name, _ = literalKey(e.Member)
		return e.Left, name
	}
	return nil, ""
}

func isNamed(expression ast.Expression, name string) bool {
	identifier, ok := expression.(*ast.Identifier)
	return ok && identifier.Name.String() == name
}
