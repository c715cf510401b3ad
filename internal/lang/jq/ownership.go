package jq

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxIndex is jq's limit on the index that an assignment may extend a list to.
const maxIndex = 1<<29 - 1

// ownership lists the containers within a value that nothing else refers to, because an assignment has just
// copied them. They can be changed in place, so that a thousand assignments, or a reduce that builds an object
// of a thousand keys, copy it once. The zero value owns nothing.
type ownership struct {
	owned bool
	parts map[any]*ownership // by key or index
}

func (o *ownership) release() { *o = ownership{} }

// editing runs a filter that has one output, in place if it can.
func (n *node) editing(env *frame, in any, own *ownership) (any, error) {
	if n.edit != nil {
		return n.edit(env, in, own)
	}
	own.release()
	return n.one(env, in)
}

// claimObject returns a version of the object that may be changed.
func (o *ownership) claimObject(object *jsonv.Object) *jsonv.Object {
	if !o.owned {
		o.owned, object = true, object.Clone()
	}
	return object
}

func (o *ownership) claimList(list []any) []any {
	if !o.owned {
		o.owned, list = true, slices.Clone(list)
	}
	return list
}

// change gives the new value for a path. It must release own, unless it changes old in place and returns that.
type change func(old any, own *ownership) (any, error)

func replaceWith(value any) change {
	return func(_ any, own *ownership) (any, error) {
		own.release()
		return value, nil
	}
}

// update returns in with the value at path changed. If it fails, in is as it was.
func (o *ownership) update(in any, path []any, f change) (any, error) {
	if len(path) == 0 {
		return f(in, o)
	}
	key := path[0]
	old, err := index(in, key)
	if err != nil {
		return nil, err
	}
	list, _ := in.([]any)
	switch kindOf(key) {
	case kindString:
		object, _ := in.(*jsonv.Object)
		value, err := o.updatePart(key, old, path[1:], f)
		if err != nil {
			return nil, err
		}
		object = o.claimObject(object)
		object.Set(key.(string), value)
		return object, nil
	case kindNumber:
		return o.updateItem(list, old, path, f)
	case kindObject:
		return o.updateSlice(in, old, path, f)
	}
	return nil, throw("Cannot update field at %s index of %s", kindOf(key), kindOf(in))
}

func (o *ownership) updatePart(key, old any, rest []any, f change) (any, error) {
	part := o.parts[key]
	if part == nil {
		part = new(ownership)
	}
	value, err := part.update(old, rest, f)
	if err == nil && part.owned {
		if o.parts == nil {
			o.parts = map[any]*ownership{}
		}
		o.parts[key] = part
	}
	return value, err
}

func (o *ownership) updateItem(list []any, old any, path []any, f change) (any, error) {
	i, _ := position(path[0], len(list))
	switch {
	case isNaN(path[0]):
		return nil, throw("Cannot set array element at NaN index")
	case i < 0:
		return nil, throw("Out of bounds negative array index")
	case i > maxIndex:
		return nil, throw("Array index too large")
	}
	value, err := o.updatePart(i, old, path[1:], f)
	if err != nil {
		return nil, err
	}
	list = o.claimList(list)
	list = append(list, make([]any, max(i+1-len(list), 0))...)
	list[i] = value
	return list, nil
}

func (o *ownership) updateSlice(in, old any, path []any, f change) (any, error) {
	if kindOf(in) == kindString {
		return nil, throw("Cannot update string slices")
	}
	o.release() // items move, and f sees several
	value, err := new(ownership).update(old, path[1:], f)
	if err != nil {
		return nil, err
	}
	items, ok := value.([]any)
	if !ok {
		return nil, throw("A slice of an array can only be assigned another array")
	}
	list, _ := in.([]any)
	from, to, _ := bounds(path[0], len(list))
	return slices.Concat(list[:from], items, list[to:]), nil
}

// add is a + b, where o is the ownership of a.
func (o *ownership) add(a, b any) (any, error) {
	switch {
	case both(kindArray, a, b):
		return append(o.claimList(a.([]any)), b.([]any)...), nil
	case both(kindObject, a, b):
		object := o.claimObject(a.(*jsonv.Object))
		for key, value := range b.(*jsonv.Object).All() {
			object.Set(key, value)
			if o.parts != nil {
				delete(o.parts, key)
			}
		}
		return object, nil
	}
	return add(a, b)
}
