package script

import (
	"errors"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

const maxCallDepth = 10_000

type javaScript struct {
	code *goja.Program
	read *reads
}

func compileJavaScript(source string) (compiled, *Error) {
	// A source map comment would otherwise make the parser read a file.
	tree, err := goja.Parse("script", source, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, failure(Syntax, "%v", err)
	}
	read := findReads(tree)
	code, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, failure(Syntax, "%v", err)
	}
	return &javaScript{code: code, read: read}, nil
}

func (j *javaScript) reads() *reads { return j.read }

func (j *javaScript) run(input []byte) (any, *Error) {
	decoded, err := jsonv.Decode(input)
	if err != nil {
		return nil, failure(Thrown, "read the script's input: %v", err)
	}
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetMaxCallStackSize(maxCallDepth)
	values := newBridge(vm, decoded)
	if err := vm.Set("$", values.toScript(decoded)); err != nil {
		return nil, thrown(vm, err)
	}
	last, err := vm.RunProgram(j.code)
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

func thrown(vm *goja.Runtime, err error) *Error {
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		return failure(Thrown, "RangeError: more than %d nested calls", maxCallDepth)
	}
	message := "the script threw a value that cannot be shown"
	_ = vm.Try(func() { message = err.Error() }) // this runs the value's own toString
	return failure(Thrown, "%s", message)
}
