package script

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxExactInteger is where two integers start to share a JavaScript number.
const maxExactInteger, digitsOfMaxExact = 1 << 53, 16

// bridge converts values between jsonv and one JavaScript runtime.
//
// An integer too wide for a JavaScript number enters rounded, and that number
// leaves as the integer again. Integers of one input that round to the same
// number, as neighbouring ids do, enter as Number objects to stay apart.
type bridge struct {
	java

	wide    map[float64]jsonv.Number // "" if several integers round to it
	boxes   map[jsonv.Number]*goja.Object
	unboxed map[*goja.Object]jsonv.Number

	mapPrototype *goja.Object
	spareObjects []lazyObject
	spareValues  []goja.Value
	// inexact is true once a lazyObject may have answered otherwise than an ordinary one.
	inexact bool
}

// newBridge makes a runtime for an input.
func newBridge(used *uses, input jsonv.Node) *bridge {
	b := &bridge{java: java{vm: goja.New(), uses: used}}
	b.vm.SetTimeSource(now)
	if input.AnyNumber(digitsOfMaxExact, jsonv.Number.IsInteger) {
		b.findWideIntegers(input.Decode(jsonv.Whole))
	}
	return b
}

func (b *bridge) findWideIntegers(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			b.findWideIntegers(item)
		}
	case *jsonv.Object:
		for _, member := range v.All() {
			b.findWideIntegers(member)
		}
	case jsonv.Number:
		rounded, wide := roundNumber(v)
		if !wide {
			return
		}
		if b.wide == nil {
			b.wide = map[float64]jsonv.Number{}
			b.boxes, b.unboxed = map[jsonv.Number]*goja.Object{}, map[*goja.Object]jsonv.Number{}
		}
		if other, seen := b.wide[rounded]; seen && other != v {
			v = ""
		}
		b.wide[rounded] = v
	}
}

func roundNumber(n jsonv.Number) (rounded float64, wideInteger bool) {
	rounded, err := strconv.ParseFloat(string(n), 64) // out of range gives an infinity, as in JavaScript
	return rounded, err == nil && math.Abs(rounded) >= maxExactInteger && !strings.ContainsAny(string(n), ".eE")
}

func (b *bridge) toScript(value any) goja.Value {
	switch v := value.(type) {
	case jsonv.Number:
		return b.numberToScript(v)
	case []any:
		return b.as("list", b.vm.NewArray(slice.Map(v, func(item any) any { return b.toScript(item) })...))
	case *jsonv.Object:
		object := b.vm.CreateObject(b.prototype("map", nil))
		for key, member := range v.All() {
			defineMember(object, key, b.toScript(member))
		}
		return object
	default:
		return b.vm.ToValue(v)
	}
}

// defineMember, unlike assigning, keeps a "__proto__" key as data. It cannot fail on an object that no script has seen.
func defineMember(object *goja.Object, key string, value goja.Value) {
	_ = object.DefineDataProperty(key, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

func (b *bridge) numberToScript(n jsonv.Number) goja.Value {
	if len(n) < digitsOfMaxExact && n[0] != '-' && n.IsInteger() { // -0 is no integer
		whole, _ := strconv.ParseInt(string(n), 10, 64)
		return b.vm.ToValue(whole)
	}
	rounded, wide := roundNumber(n)
	number := b.vm.ToValue(rounded)
	if !wide || b.wide[rounded] == n {
		return number
	}
	if b.boxes[n] == nil {
		box := number.ToObject(b.vm)
		b.boxes[n], b.unboxed[box] = box, n
	}
	return b.boxes[n]
}

// exactOf returns the input's integer that a value stands for, or "".
func (b *bridge) exactOf(value goja.Value) jsonv.Number {
	if box, ok := value.(*goja.Object); ok {
		return b.unboxed[box]
	} else if goja.IsNumber(value) {
		return b.wide[value.ToFloat()]
	}
	return ""
}

// fromScript follows JSON.stringify, but gives null for what that leaves out, and keeps what that empties.
// It throws into the runtime.
func (b *bridge) fromScript(value goja.Value, depth int) any {
	if object, ok := value.(*goja.Object); ok {
		return b.objectFromScript(object, depth)
	}
	if _, symbol := value.(*goja.Symbol); symbol || value == nil {
		return nil
	}
	switch v := value.Export().(type) {
	case bool, string:
		return v
	case int64, float64:
		return b.numberFromScript(value.ToFloat())
	case *big.Int:
		return jsonv.Number(v.String())
	default:
		return nil
	}
}

func (b *bridge) numberFromScript(f float64) any {
	switch {
	case b.wide[f] != "":
		return b.wide[f]
	case math.IsNaN(f), math.IsInf(f, 0):
		return b.vm.ToValue(f).String()
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return jsonv.Int(int64(f))
	default:
		return jsonv.Float(f)
	}
}

func (b *bridge) objectFromScript(object *goja.Object, depth int) any {
	if exact, ok := b.unboxed[object]; ok {
		return exact
	}
	if depth >= maxResultDepth {
		panic(b.vm.NewTypeError("%s", tooDeepError().Message))
	}
	if _, function := goja.AssertFunction(object); function {
		return nil
	}
	if toJSON, ok := goja.AssertFunction(object.Get("toJSON")); ok {
		replacement, err := toJSON(object)
		if err != nil {
			panic(err)
		}
		return b.fromScript(replacement, depth+1)
	}
	switch object.ClassName() {
	case "Array":
		items := []any{}
		for i := range object.Get("length").ToInteger() {
			items = append(items, b.fromScript(object.GetIdx(i), depth+1))
		}
		return items
	case "Number":
		return b.numberFromScript(object.ToFloat())
	case "String":
		return object.String()
	case "Boolean":
		return object.String() == "true"
	}
	if kind := object.ExportType(); kind == reflect.TypeFor[*goja.Promise]() {
		return b.fromScript(b.resultOf(object.Export().(*goja.Promise)), depth+1)
	} else if kind != nil && kind.Kind() == reflect.Slice {
		return b.collectionFromScript(object, kind.Elem().Kind() == reflect.Array, depth)
	}
	members := jsonv.NewObject()
	for _, key := range object.Keys() {
		members.Set(key, b.fromScript(object.Get(key), depth+1))
	}
	return members
}

// resultOf throws unless the promise is fulfilled. The script has ended, so nothing can settle it later.
func (b *bridge) resultOf(promise *goja.Promise) goja.Value {
	if promise.State() == goja.PromiseStatePending {
		panic(b.vm.NewTypeError("the script returned a Promise that never settles"))
	} else if promise.State() == goja.PromiseStateRejected {
		panic(promise.Result())
	}
	return promise.Result()
}

// collectionFromScript makes an object of a Map, whose items are pairs, and a list of a Set or a typed array.
func (b *bridge) collectionFromScript(collection *goja.Object, pairs bool, depth int) any {
	items, members := []any{}, jsonv.NewObject()
	for _, item := range b.itemsOf(collection) {
		if !pairs {
			items = append(items, b.fromScript(item, depth+1))
			continue
		}
		pair := item.ToObject(b.vm)
		key := b.fromScript(pair.GetIdx(0), depth+1)
		name, isText := key.(string)
		if !isText {
			name = string(jsonv.Encode(key))
		}
		members.Set(name, b.fromScript(pair.GetIdx(1), depth+1))
	}
	if pairs {
		return members
	}
	return items
}
