package script

import (
	"errors"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const maxCallDepth = 10_000

type javaScript struct {
	source string
	// wideCode is for inputs with integers beyond 2^53, and is compiled for the first.
	code, wideCode *goja.Program
	read           *reads
	uses           *uses
}

func parseJavaScript(source string) (*ast.Program, *eval.Error) {
	// A source map comment would otherwise make the parser read a file.
	tree, err := goja.Parse("script", source, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, failure(eval.Syntax, "%v", err)
	}
	return tree, nil
}

func compileTree(tree *ast.Program) (*goja.Program, *eval.Error) {
	code, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, failure(eval.Syntax, "%v", err)
	}
	return code, nil
}

func compileJavaScript(source string) (compiled, *eval.Error) {
	tree, failed := parseJavaScript(source)
	if failed != nil {
		return nil, failed
	}
	j := &javaScript{source: source, read: findReads(tree), uses: findUses(source, tree)}
	j.code, failed = compileTree(tree)
	return j, failed
}

func (j *javaScript) codeFor(values *bridge) (code *goja.Program, failed *eval.Error) {
	if values.wide == nil {
		return j.code, nil
	}
	if j.wideCode == nil {
		tree, _ := parseJavaScript(j.source) // it has been parsed before
		routeText(tree)
		j.wideCode, failed = compileTree(tree)
	}
	return j.wideCode, failed
}

func (j *javaScript) reads() *reads { return j.read }

func (j *javaScript) run(input []byte) (any, *eval.Error) {
	return withIndex(input, func(root jsonv.Node) (any, *eval.Error) {
		if !j.uses.reflection {
			values := newBridge(j.uses, root)
			result, failed := j.runOn(values, values.lazily(root, j.read))
			if refused := failed != nil && causedByLaziness.MatchString(failed.Message); !refused && !values.inexact {
				return result, failed
			}
		}
		values := newBridge(j.uses, root)
		return j.runOn(values, values.toScript(root.Decode(jsonv.Whole)))
	})
}

func (j *javaScript) runOn(values *bridge, input goja.Value) (any, *eval.Error) {
	vm := values.vm
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetMaxCallStackSize(maxCallDepth)
	code, failed := j.codeFor(values)
	if failed != nil {
		return nil, failed
	}
	if j.uses.locales {
		values.addLocales()
	}
	if values.wide != nil {
		values.keepWideText()
	}
	if j.uses.lastMatch {
		callProgram(vm, addLastMatch)
	}
	if err := vm.Set("$", input); err != nil {
		return nil, thrown(vm, err)
	}
	last, err := vm.RunProgram(code)
	if err != nil {
		return nil, thrown(vm, err)
	}
	// Getters and toJSON methods run, and may throw, while the result is read.
	var result any
	read, _ := goja.AssertFunction(vm.ToValue(func(goja.FunctionCall) goja.Value {
		result = values.fromScript(last, 0)
		return nil
	}))
	if _, err := read(nil); err != nil {
		return nil, thrown(vm, err)
	}
	return result, nil
}

func thrown(vm *goja.Runtime, err error) *eval.Error {
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		return failure(eval.Thrown, "RangeError: more than %d nested calls", maxCallDepth)
	}
	message := "the script threw a value that cannot be shown"
	_ = vm.Try(func() { message = describe(err) }) // this runs the value's own toString
	return failure(eval.Thrown, "%s", message)
}

// describe names the place in the user's source, and not one in a built-in that it called.
func describe(err error) string {
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		for _, frame := range exception.Stack() {
			if frame.SrcName() == "script" {
				return exception.Value().String() + " at " + frame.Position().String()
			}
		}
	}
	return err.Error()
}
