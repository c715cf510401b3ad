package jsonv

import (
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Append appends v as compact JSON. Besides values it accepts int, int64, float64 and []string,
// and it panics on any other type.
func Append(dst []byte, v any) []byte {
	e := encoder{out: dst, maxBytes: math.MaxInt}
	_ = e.value(v, 0) // nothing is bounded, so nothing fails
	return e.out
}

// Encode returns v as compact JSON.
func Encode(v any) []byte { return Append(nil, v) }

// EncodeLimit is Encode that stops early with ErrTooLarge past maxBytes, or ErrTooDeep past MaxDepth.
func EncodeLimit(v any, maxBytes int) ([]byte, error) {
	e := encoder{maxBytes: maxBytes, checkDepth: true}
	if err := e.value(v, 0); err != nil {
		return nil, err
	}
	return e.out, nil
}

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

type encoder struct {
	out        []byte
	maxBytes   int
	checkDepth bool
	// With a sharer, out is only what follows the pieces.
	sharer *Sharer
	pieces [][]byte
}

func (e *encoder) value(v any, depth int) error {
	if e.sharer != nil {
		if shared, err := e.share(v, depth); shared || err != nil {
			return err
		}
	}
	var err error
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case string:
		if len(v) > e.maxBytes-len(e.out) {
			return ErrTooLarge
		}
		e.out = AppendString(e.out, v)
	case Number:
		e.out = append(e.out, v...)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case *Object:
		err = e.object(v, depth)
	case []any:
		err = encodeList(e, v, depth)
	case Raw:
		err = e.splice(v.text(), v.deeperThan, depth)
	case *Doc:
		err = e.splice(v.Bytes(), v.deeperThan, depth)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case int64:
		e.out = strconv.AppendInt(e.out, v, 10)
	case float64:
		e.out = append(e.out, Float(v)...)
	case []string:
		err = encodeList(e, v, depth)
	case Lazy:
		err = e.object(v.Object(), depth)
	default:
		panic(fmt.Sprintf("jsonv: %T is not a JSON value", v))
	}
	if err == nil && len(e.out) > e.maxBytes {
		return ErrTooLarge
	}
	return err
}

func (e *encoder) splice(data []byte, deeperThan func(levels int) bool, depth int) error {
	if len(data) > e.maxBytes-len(e.out) {
		return ErrTooLarge
	}
	if e.checkDepth && deeperThan(MaxDepth-depth) {
		return ErrTooDeep
	}
	e.out = append(e.out, data...)
	return nil
}

func (e *encoder) object(o *Object, depth int) error {
	if e.checkDepth && depth >= MaxDepth {
		return ErrTooDeep
	}
	e.out = append(e.out, '{')
	for i, m := range o.list() {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.out = append(AppendString(e.out, m.key), ':')
		if err := e.value(m.value, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

func encodeList[T any](e *encoder, list []T, depth int) error {
	if e.checkDepth && depth >= MaxDepth {
		return ErrTooDeep
	}
	e.out = append(e.out, '[')
	for i, item := range list {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

// MarshalJSON lets an Object sit inside a value given to a JSON library.
func (o *Object) MarshalJSON() ([]byte, error) { return Encode(o), nil }

// MarshalJSON lets a Doc sit inside a value given to a JSON library.
func (d *Doc) MarshalJSON() ([]byte, error) { return Encode(d), nil }

// MarshalJSON lets a Raw sit inside a value given to a JSON library.
func (r Raw) MarshalJSON() ([]byte, error) { return Encode(r), nil }

// MarshalJSON lets a Number sit inside a value given to a JSON library.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }
