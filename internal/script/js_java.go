package script

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/dop251/goja"
)

//go:embed java.js
var javaSource string

// javaMethods holds, by section and name, what compiles each function of java.js.
var javaMethods = sync.OnceValue(func() map[string]map[string]func() *goja.Program {
	sections := map[string]map[string]func() *goja.Program{}
	for _, section := range strings.Split(javaSource, "\n// section ")[1:] {
		functions := strings.Split(section, "\nfunction ")
		methods := map[string]func() *goja.Program{}
		for _, function := range functions[1:] {
			name, _, _ := strings.Cut(function, "(")
			methods[name] = compileOnce("java => function " + function)
		}
		sections[functions[0]] = methods
	}
	return sections
})

// compileOnce takes an expression of our own whose value is a function.
func compileOnce(source string) func() *goja.Program {
	return sync.OnceValue(func() *goja.Program { return goja.MustCompile("built-in", source, true) })
}

// callProgram calls what compileOnce was given. It throws into the runtime.
func callProgram(vm *goja.Runtime, program func() *goja.Program, arguments ...goja.Value) goja.Value {
	function, _ := goja.AssertFunction(orThrow(vm.RunProgram(program())))
	return orThrow(function(nil, arguments...))
}

func orThrow(value goja.Value, err error) goja.Value {
	if err != nil {
		panic(err)
	}
	return value
}

// java gives the values of one runtime the methods of Java's collections.
type java struct {
	vm         *goja.Runtime
	uses       *uses
	prototypes map[string]*goja.Object
}

// prototype returns a section's methods. base is the prototype that they come before.
func (j *java) prototype(section string, base *goja.Object) *goja.Object {
	if known := j.prototypes[section]; known != nil {
		return known
	}
	switch {
	case section == "members":
		base = j.prototype("list", base)
	case section == "map" && j.uses.iteration:
		base = j.vm.NewObject() // a dynamic object cannot hold a symbol
		_ = base.SetSymbol(goja.SymIterator, func(call goja.FunctionCall) goja.Value {
			pairs, _ := goja.AssertFunction(j.prototype("java", nil).Get("pairs"))
			return orThrow(pairs(call.This))
		})
	}
	prototype := j.vm.NewDynamicObject(&javaPrototype{java: j, section: section})
	if base != nil {
		_ = prototype.SetPrototype(base) // new objects accept any prototype
	}
	if j.prototypes == nil {
		j.prototypes = map[string]*goja.Object{}
	}
	j.prototypes[section] = prototype
	return prototype
}

// as gives a new object a section's methods.
func (j *java) as(section string, object *goja.Object) *goja.Object {
	_ = object.SetPrototype(j.prototype(section, object.Prototype()))
	return object
}

// javaPrototype sits between a value and its usual prototype, so a real
// key wins and nothing extra is listed. It makes a method only when it is asked for.
type javaPrototype struct {
	*java
	section string
	made    map[string]goja.Value
}

func (p *javaPrototype) Get(name string) goja.Value {
	method := p.made[name]
	switch {
	case method != nil:
		return method
	case p.section == "map" && name != "toString" && !p.uses.calls(name):
		return nil // so that an absent key such as "size" or "merge" reads as absent
	case p.section == "java" && name == "as":
		method = p.vm.ToValue(func(call goja.FunctionCall) goja.Value {
			return p.as(call.Argument(0).String(), call.Argument(1).ToObject(p.vm))
		})
	case javaMethods()[p.section][name] != nil:
		method = callProgram(p.vm, javaMethods()[p.section][name], p.prototype("java", nil))
		if p.section == "map" && name != "containsValue" {
			method = withWideKey(p.vm, method)
		}
	default:
		return nil
	}
	if p.made == nil {
		p.made = map[string]goja.Value{}
	}
	p.made[name] = method
	return method
}

// Has is false so that `'size' in $` asks only about real keys.
func (*javaPrototype) Has(string) bool             { return false }
func (*javaPrototype) Keys() []string              { return nil }
func (*javaPrototype) Set(string, goja.Value) bool { return false }
func (*javaPrototype) Delete(string) bool          { return true }
