package script

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxScannedMembers is how many members are searched one by one.
const maxScannedMembers = 24

// causedByLaziness matches each error of goja's that an ordinary object would not have caused, or with other words.
var causedByLaziness = regexp.MustCompile(`[Dd]ynamic ?[Oo]bject`)

// lazyObject is an object of the input whose members become JavaScript values when they are first read.
// Lists are always real arrays.
//
// goja's dynamic objects hold only plain members, so a source that could tell (see [uses]) gets ordinary objects.
// So does a second run of any script that has met a difference nonetheless.
type lazyObject struct {
	bridge *bridge
	node   jsonv.Node
	read   *reads
	// values has a place for each member, from the first use on.
	values []goja.Value
	// ordinary takes over where the order of keys is no longer that of the text, or a search would be slow.
	ordinary *goja.Object
}

// take cuts count items off a block, which spares most objects an allocation. The result is never nil.
func take[T any](block *[]T, count int) []T {
	const blockItems = 64
	if len(*block) <= count {
		*block = make([]T, max(count, blockItems))
	}
	taken := (*block)[:count:count]
	*block = (*block)[count:]
	return taken
}

// lazily is toScript for a value that has not been decoded. The items of a list that are not read are null.
func (b *bridge) lazily(node jsonv.Node, read *reads) goja.Value {
	switch node.Kind() {
	case '{':
		lazy := &take(&b.spareObjects, 1)[0]
		lazy.bridge, lazy.node, lazy.read = b, node, read
		if b.mapPrototype == nil {
			b.mapPrototype = b.prototype("map", nil)
		}
		object := b.vm.NewDynamicObject(lazy)
		_ = object.SetPrototype(b.mapPrototype) // new objects accept any prototype
		return object
	case '[':
		items := make([]any, node.Len())
		for i, item := range node.Children() {
			if read.Whole {
				items[i] = b.lazily(item, read)
			} else if part := read.Members[strconv.Itoa(i)]; part != nil {
				items[i] = b.lazily(item, part)
			}
		}
		return b.as("list", b.vm.NewArray(items...))
	}
	if number, ok := node.Number(); ok {
		return b.numberToScript(number)
	}
	return b.vm.ToValue(node.Decode(jsonv.Whole))
}

// scanned reports whether a key is to be looked for in the text, and not in ordinary.
func (o *lazyObject) scanned(key string) bool {
	// goja gives half of a surrogate pair as U+FFFD, so different keys would be taken for one.
	o.bridge.inexact = o.bridge.inexact || strings.Contains(key, "\uFFFD")
	if o.values == nil {
		if o.values = take(&o.bridge.spareValues, o.node.Len()); len(o.values) > maxScannedMembers {
			o.makeOrdinary()
		}
	}
	return o.ordinary == nil
}

// find returns -1 for an absent key. Of duplicates the last wins.
func (o *lazyObject) find(key string) (at int, found jsonv.Node) {
	at = -1
	for i, member := range o.node.Children() {
		if member.Key() == key {
			at, found = i, member
		}
	}
	return at, found
}

func (o *lazyObject) value(at int, member jsonv.Node) goja.Value {
	if o.values[at] == nil {
		read := o.read
		if !read.Whole {
			read = cmp.Or(read.Members[member.Key()], readsEverything())
		}
		o.values[at] = o.bridge.lazily(member, read)
	}
	return o.values[at]
}

func (o *lazyObject) makeOrdinary() {
	o.ordinary = o.bridge.vm.CreateObject(nil)
	for i, member := range o.node.Children() {
		defineMember(o.ordinary, member.Key(), o.value(i, member))
	}
}

func (o *lazyObject) Get(key string) goja.Value {
	if !o.scanned(key) {
		return o.ordinary.Get(key)
	}
	if at, member := o.find(key); at >= 0 {
		return o.value(at, member)
	}
	return nil
}

func (o *lazyObject) Has(key string) bool {
	if !o.scanned(key) {
		return o.ordinary.Get(key) != nil
	}
	at, _ := o.find(key)
	return at >= 0
}

func (o *lazyObject) Set(key string, value goja.Value) bool {
	if o.scanned(key) {
		if at, _ := o.find(key); at >= 0 {
			o.values[at] = value
			return true
		}
		o.makeOrdinary()
	}
	defineMember(o.ordinary, key, value)
	return true
}

func (o *lazyObject) Delete(key string) bool {
	if o.scanned(key) {
		o.makeOrdinary()
	}
	return o.ordinary.Delete(key) == nil
}

func (o *lazyObject) Keys() []string {
	if !o.scanned("") {
		return o.ordinary.Keys()
	}
	keys := make([]string, len(o.values))
	for i, member := range o.node.Children() {
		key := member.Key()
		if mayBeIndex := key != "" && '0' <= key[0] && key[0] <= '9'; mayBeIndex || slices.Contains(keys[:i], key) {
			o.makeOrdinary()
			return o.ordinary.Keys()
		}
		keys[i] = key
	}
	return keys
}
