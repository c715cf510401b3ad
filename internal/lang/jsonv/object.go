package jsonv

import (
	"iter"
	"maps"
	"slices"
)

// Up to this many members, a scan is quicker than a map.
const maxUnindexed = 16

// Object is a JSON object that keeps its keys in the order they were first set.
// The zero value is empty, and a nil *Object reads as empty.
type Object struct {
	members []member
	index   map[string]int
}

type member struct {
	key   string
	value any
}

// NewObject builds an object from key, value, key, value. Keys must be strings.
func NewObject(pairs ...any) *Object {
	o := NewObjectSize(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

// NewObjectSize returns an empty object with room for n members.
func NewObjectSize(n int) *Object { return &Object{members: make([]member, 0, n)} }

func (o *Object) list() []member {
	if o == nil {
		return nil
	}
	return o.members
}

func (o *Object) find(key string) (int, bool) {
	if o != nil && o.index != nil {
		i, ok := o.index[key]
		return i, ok
	}
	for i, m := range o.list() {
		if m.key == key {
			return i, true
		}
	}
	return 0, false
}

// Get returns the value of key and whether it is present.
func (o *Object) Get(key string) (any, bool) {
	if i, ok := o.find(key); ok {
		return o.members[i].value, true
	}
	return nil, false
}

// Set replaces the value of key where it stands, or adds it at the end.
func (o *Object) Set(key string, value any) {
	if i, ok := o.find(key); ok {
		o.members[i].value = value
		return
	}
	o.members = append(o.members, member{key, value})
	if o.index != nil {
		o.index[key] = len(o.members) - 1
	} else if len(o.members) > maxUnindexed {
		o.index = make(map[string]int, cap(o.members))
		o.reindex(0)
	}
}

// Delete removes key if it is present.
func (o *Object) Delete(key string) {
	i, ok := o.find(key)
	if !ok {
		return
	}
	o.members = slices.Delete(o.members, i, i+1)
	if o.index != nil {
		delete(o.index, key)
		o.reindex(i)
	}
}

func (o *Object) reindex(from int) {
	for i := from; i < len(o.members); i++ {
		o.index[o.members[i].key] = i
	}
}

// Len returns the number of members.
func (o *Object) Len() int { return len(o.list()) }

// Keys returns a new list of the keys, in order.
func (o *Object) Keys() []string {
	keys := make([]string, o.Len())
	for i, m := range o.list() {
		keys[i] = m.key
	}
	return keys
}

// All yields the members in order. The loop may Set an existing key, but not Delete one.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, m := range o.list() {
			if !yield(m.key, m.value) {
				return
			}
		}
	}
}

// Clone returns a shallow copy, never nil.
func (o *Object) Clone() *Object {
	if o == nil {
		return &Object{}
	}
	return &Object{members: slices.Clone(o.members), index: maps.Clone(o.index)}
}

// SetAll sets each member of top, if that is an object, and returns o.
func (o *Object) SetAll(top any) *Object {
	members, _ := AsObject(top)
	for key, value := range members.All() {
		o.Set(key, value)
	}
	return o
}

// OrNull returns a text, or null if it is empty.
func OrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
