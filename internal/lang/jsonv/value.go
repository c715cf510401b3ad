// Package jsonv holds JSON payloads with their key order and number text intact, and decodes
// them only as far as they are read.
//
// A value is one of nil, bool, string, [Number], []any, *[Object], [Raw], *[Doc] or [Lazy].
// Values are never changed once shared.
package jsonv

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// MaxDepth is the deepest nesting of lists and objects that is decoded or stored.
const MaxDepth = 1000

var (
	// ErrTooLarge reports a value whose encoding passes the caller's limit.
	ErrTooLarge = errors.New("JSON value is too large")
	// ErrTooDeep reports a value nested deeper than MaxDepth.
	ErrTooDeep = fmt.Errorf("JSON value is nested more than %d levels deep", MaxDepth)
)

// Raw is valid compact JSON that has not been decoded. Empty bytes read as {}.
type Raw []byte

func (r Raw) text() []byte {
	if len(r) == 0 {
		return []byte("{}")
	}
	return r
}

func (r Raw) deeperThan(levels int) bool { return DeeperThan(r.text(), levels) }

// Doc is a Raw that remembers its decoding. Parts of a Doc end up inside other values, so it is
// safe for concurrent use.
type Doc struct {
	raw    Raw
	opened atomic.Pointer[any]
	// depth is 0 until it has been measured.
	depth atomic.Int32
}

// NewDoc wraps valid compact JSON, which must not change afterwards. Empty bytes read as {}.
func NewDoc(data []byte) *Doc { return &Doc{raw: data} }

// DocOf is NewDoc for the encoding of a value. If that is an object which consists mostly of Docs,
// the result shares them, with all that is known of them, and need not be decoded.
func DocOf(data []byte, value any) *Doc {
	doc := NewDoc(data)
	object, _ := value.(*Object)
	rest := len(data)
	for _, m := range object.list() {
		if part, ok := m.value.(*Doc); ok {
			rest -= len(part.Bytes())
		}
	}
	if rest > len(data)/8 {
		return doc
	}
	opened := NewObjectSize(object.Len())
	for _, m := range object.list() {
		part, ok := m.value.(*Doc)
		if key := unquote(AppendString(nil, m.key)); ok && part != nil && (part.Bytes()[0] == '{' || part.Bytes()[0] == '[') {
			opened.Set(key, part)
		} else {
			opened.Set(key, leaf(Encode(m.value), asDoc))
		}
	}
	doc.opened.Store(new(any(opened)))
	return doc
}

func asDoc(data []byte) any { return NewDoc(data) }

// deeperThan is DeeperThan, but goes through a document only once.
func (d *Doc) deeperThan(levels int) bool {
	if d == nil || len(d.Bytes()) <= 2*levels {
		return DeeperThan(d.Bytes(), levels)
	}
	if d.depth.Load() == 0 {
		d.depth.Store(int32(min(depthOf(d.Bytes()), MaxDepth+1)))
	}
	return int(d.depth.Load()) > levels
}

// Bytes returns the document's JSON, which the caller must not change.
func (d *Doc) Bytes() []byte {
	if d == nil {
		return Raw(nil).text()
	}
	return d.raw.text()
}

func (d *Doc) open() any {
	if d == nil {
		return &Object{}
	}
	if v := d.opened.Load(); v != nil {
		return *v
	}
	v := decodeTop(d.Bytes(), asDoc)
	d.opened.Store(&v)
	return v
}

// Lazy is an object that is assembled only as far as it is read.
type Lazy interface {
	Member(key string) (any, bool)
	Object() *Object
}

// Open turns a Raw, *Doc or Lazy into a plain value, whose members may still be unopened.
// The result may be shared: clone it before changing it. Other values are returned unchanged.
func Open(v any) any {
	switch v := v.(type) {
	case Raw:
		return decodeTop(v.text(), asRaw)
	case *Doc:
		return v.open()
	case Lazy:
		return v.Object()
	}
	return v
}

// OpenAll is Open for a caller about to visit everything below v: a Raw or *Doc is decoded in
// one pass, where opening it level by level would read the deepest bytes once per level.
func OpenAll(v any) any {
	if data, ok := Encoded(v); ok {
		if decoded, err := Decode(data); err == nil {
			return decoded
		}
	}
	return Open(v)
}

// Encoded returns the JSON held by a Raw or *Doc, which the caller must not change.
func Encoded(v any) ([]byte, bool) {
	switch v := v.(type) {
	case Raw:
		return v.text(), true
	case *Doc:
		return v.Bytes(), true
	}
	return nil, false
}

// Member returns a member of an object, without assembling a Lazy.
func Member(v any, key string) (any, bool) {
	switch v := v.(type) {
	case Lazy:
		return v.Member(key)
	case Raw:
		return findMember(v.text(), key)
	}
	o, _ := AsObject(v)
	return o.Get(key)
}

// Get is Member for a caller to whom a missing member is null.
func Get(object any, key string) any {
	value, _ := Member(object, key)
	return value
}

// AsObject opens v if it is an object. The result may be shared: clone it before changing it.
func AsObject(v any) (*Object, bool) {
	o, ok := openIf(v, '{').(*Object)
	return o, ok
}

// AsList opens v if it is a list.
func AsList(v any) ([]any, bool) {
	list, ok := openIf(v, '[').([]any)
	return list, ok
}

// AsString opens v if it is a string.
func AsString(v any) (string, bool) {
	s, ok := openIf(v, '"').(string)
	return s, ok
}

// Text returns an object's member if that is a string, and otherwise "".
func Text(object any, key string) string {
	text, _ := AsString(Get(object, key))
	return text
}

// IsNull reports whether v is JSON's null.
func IsNull(v any) bool {
	data, ok := Encoded(v)
	return v == nil || ok && data[0] == 'n'
}

// openIf spares the work of opening a value that is not of the kind wanted.
func openIf(v any, firstByte byte) any {
	if data, ok := Encoded(v); ok && data[0] != firstByte {
		return nil
	}
	if _, ok := v.(Lazy); ok && firstByte != '{' {
		return nil
	}
	return Open(v)
}
