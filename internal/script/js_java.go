package script

import "github.com/dop251/goja"

// The methods of Java's Map and List that definitions call on their input.
var (
	mapMethods = map[string]string{
		"get":           `function (key) { return Object.hasOwn(this, key) ? this[key] : null }`,
		"getOrDefault":  `function (key, fallback) { return Object.hasOwn(this, key) ? this[key] : fallback }`,
		"containsKey":   `function (key) { return Object.hasOwn(this, key) }`,
		"containsValue": `function (value) { return Object.values(this).includes(value) }`,
		"keySet":        `function () { return list(Object.keys(this)) }`,
		"values":        `function () { return list(Object.values(this)) }`,
		"size":          `function () { return Object.keys(this).length }`,
		"isEmpty":       `function () { return Object.keys(this).length === 0 }`,
		"put": `function (key, value) {
			const old = Object.hasOwn(this, key) ? this[key] : null
			Object.defineProperty(this, key, {value, writable: true, enumerable: true, configurable: true})
			return old
		}`,
		"remove": `function (key) {
			const old = Object.hasOwn(this, key) ? this[key] : null
			delete this[key]
			return old
		}`,
	}
	listMethods = map[string]string{
		"get": `function (index) {
			if (index >= 0 && index < this.length) return this[index]
			throw new RangeError('index ' + index + ' is outside a list of ' + this.length)
		}`,
		"size":     `function () { return this.length }`,
		"isEmpty":  `function () { return this.length === 0 }`,
		"contains": `function (item) { return this.includes(item) }`,
		"add": `function (first, item) {
			arguments.length > 1 ? this.splice(first, 0, item) : this.push(first)
			return true
		}`,
	}
)

// compiledMethods is by source. A child evaluates one script at a time.
var compiledMethods = map[string]*goja.Program{}

// javaPrototype sits between an input value and its usual prototype, so a real
// key wins and nothing extra is listed. It makes a method only when it is asked for.
type javaPrototype struct {
	vm      *goja.Runtime
	sources map[string]string
	made    map[string]goja.Value
}

func newJavaPrototype(vm *goja.Runtime, sources map[string]string) *goja.Object {
	return vm.NewDynamicObject(&javaPrototype{vm: vm, sources: sources, made: map[string]goja.Value{}})
}

func (p *javaPrototype) Get(name string) goja.Value {
	source, ok := p.sources[name]
	if ok && p.made[name] == nil {
		p.made[name] = p.makeMethod(source)
	}
	return p.made[name]
}

func (p *javaPrototype) makeMethod(source string) goja.Value {
	if compiledMethods[source] == nil {
		compiledMethods[source] = goja.MustCompile("input", "list => "+source, true)
	}
	factory, err := p.vm.RunProgram(compiledMethods[source])
	if err != nil {
		panic(err)
	}
	build, _ := goja.AssertFunction(factory)
	method, err := build(nil, p.vm.ToValue(p.asList))
	if err != nil {
		panic(err)
	}
	return method
}

// asList gives a new array the methods of a List.
func (p *javaPrototype) asList(call goja.FunctionCall) goja.Value {
	array := call.Argument(0).ToObject(p.vm)
	proto := newJavaPrototype(p.vm, listMethods)
	_ = proto.SetPrototype(array.Prototype()) // new objects accept any prototype
	_ = array.SetPrototype(proto)
	return array
}

// Has is false so that `'size' in $` asks only about real keys.
func (*javaPrototype) Has(string) bool             { return false }
func (*javaPrototype) Keys() []string              { return nil }
func (*javaPrototype) Set(string, goja.Value) bool { return false }
func (*javaPrototype) Delete(string) bool          { return true }
