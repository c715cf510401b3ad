package script

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// This file keeps an integer beyond 2^53 exact when it becomes text, as an id does in a URL.
// Only a run whose input has such an integer pays for it.

// No script can spell these names.
const wideAdd, wideText = "wide add", "wide text"

var addWideText = compileOnce(`(digitsOf, addName, textName) => {
	const text = value => digitsOf(value) ?? value
	const isText = value => typeof value === 'string'
	Object.defineProperty(globalThis, textName, {value: text})
	Object.defineProperty(globalThis, addName, {value: (a, b) => isText(a) || isText(b) ? text(a) + text(b) : a + b})
	const {toString} = Number.prototype, {join} = Array.prototype, {concat} = String.prototype, {stringify} = JSON
	Number.prototype.toString = function (radix) { return digitsOf(this) ? BigInt(text(this)).toString(radix) : toString.call(this, radix) }
	Array.prototype.join = function (separator) { return join.call(Array.from(this, text), separator) }
	String.prototype.concat = function (...values) { return concat.apply(this, values.map(text)) }
	for (const name of ['includes', 'startsWith', 'endsWith', 'indexOf', 'lastIndexOf', 'split']) {
		const search = String.prototype[name]
		String.prototype[name] = function (sought, from) { return search.call(this, text(sought), from) }
	}
	for (const name of ['replace', 'replaceAll']) {
		const replace = String.prototype[name]
		String.prototype[name] = function (sought, by) { return replace.call(this, text(sought), typeof by === 'function' ? (...match) => text(by(...match)) : text(by)) }
	}
	const {map} = Array.prototype, {hasOwnProperty} = Object.prototype, {hasOwn, defineProperty, fromEntries, groupBy} = Object
	Array.prototype.map = function (convert, self) { return map.call(this, convert === String ? value => String(text(value)) : convert, self) }
	Object.prototype.hasOwnProperty = function (key) { return hasOwnProperty.call(this, text(key)) }
	Object.hasOwn = (object, key) => hasOwn(object, text(key))
	Object.defineProperty = (object, key, property) => defineProperty(object, text(key), property)
	Object.fromEntries = entries => fromEntries([...entries].map(entry => [text(entry[0]), entry[1]]))
	if (groupBy) Object.groupBy = (items, keyOf) => groupBy(items, (item, index) => text(keyOf(item, index)))
	JSON.stringify = (root, replacer, space) => Array.isArray(replacer) ? stringify(root, replacer, space) : stringify(root, function (key, value) {
		if (typeof replacer === 'function') value = replacer.call(this, key, value)
		return digitsOf(value) ? '\0wide' + text(value) : value
	}, space)?.replace(/"\\u0000wide(-?\d+)"/g, '$1')
}`)

func (b *bridge) keepWideText() {
	digitsOf := func(call goja.FunctionCall) goja.Value {
		exact := b.exactOf(call.Argument(0))
		if exact == "" {
			return goja.Undefined()
		}
		return b.vm.ToValue(string(exact))
	}
	callProgram(b.vm, addWideText, b.vm.ToValue(digitsOf), b.vm.ToValue(wideAdd), b.vm.ToValue(wideText))
}

// withWideKey makes a method of Java's Map, whose first argument may be a key, take a wide integer as its text.
func withWideKey(vm *goja.Runtime, method goja.Value) goja.Value {
	text, wide := goja.AssertFunction(vm.Get(wideText))
	if !wide {
		return method
	}
	inner, _ := goja.AssertFunction(method)
	return vm.ToValue(func(call goja.FunctionCall) goja.Value {
		arguments := slices.Clone(call.Arguments)
		if len(arguments) > 0 {
			arguments[0] = orThrow(text(nil, arguments[0]))
		}
		return orThrow(inner(call.This, arguments...))
	})
}

// isRepeatable reports whether a target of an assignment may be evaluated twice.
func isRepeatable(expression ast.Expression) bool {
	switch e := expression.(type) {
	case *ast.Identifier, *ast.ThisExpression, *ast.StringLiteral, *ast.NumberLiteral:
		return true
	case *ast.DotExpression:
		return isRepeatable(e.Left)
	case *ast.BracketExpression:
		return isRepeatable(e.Left) && isRepeatable(e.Member)
	case *ast.CallExpression:
		return isNamed(e.Callee, wideText) && isRepeatable(e.ArgumentList[0])
	}
	return false
}

// routeText sends the values that a tree may turn into text through what keepWideText defines.
func routeText(tree *ast.Program) {
	call := func(name unistring.String, arguments ...ast.Expression) ast.Expression {
		at := arguments[0].Idx0()
		return &ast.CallExpression{Callee: &ast.Identifier{Name: name, Idx: at}, LeftParenthesis: at, ArgumentList: arguments, RightParenthesis: at}
	}
	eachNode(tree.Body, func(node any, holder reflect.Value) {
		switch n := node.(type) {
		case *ast.BinaryExpression:
			if n.Operator == token.PLUS {
				holder.Set(reflect.ValueOf(call(wideAdd, n.Left, n.Right)))
			} else if _, private := n.Left.(*ast.PrivateIdentifier); n.Operator == token.IN && !private {
				n.Left = call(wideText, n.Left)
			}
		case *ast.BracketExpression:
			n.Member = call(wideText, n.Member)
		case *ast.PropertyKeyed:
			if n.Computed {
				n.Key = call(wideText, n.Key)
			}
		case *ast.AssignExpression:
			if n.Operator == token.PLUS && isRepeatable(n.Left) {
				n.Operator, n.Right = token.ASSIGN, call(wideAdd, n.Left, n.Right)
			}
		case *ast.TemplateLiteral:
			for i := 0; n.Tag == nil && i < len(n.Expressions); i++ {
				n.Expressions[i] = call(wideText, n.Expressions[i])
			}
		case *ast.CallExpression:
			converts := isNamed(n.Callee, "String") || isNamed(n.Callee, "BigInt") || isNamed(n.Callee, "encodeURIComponent")
			if converts && len(n.ArgumentList) == 1 {
				n.ArgumentList[0] = call(wideText, n.ArgumentList[0])
			}
		}
	})
}
