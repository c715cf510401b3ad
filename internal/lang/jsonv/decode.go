package jsonv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var tolerant = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

type decoder struct {
	jsontext.Decoder
	input bytes.Buffer // jsontext reads a bytes.Buffer in place, so values alias the caller's bytes
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(data []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.input = *bytes.NewBuffer(data)
	d.Reset(&d.input, tolerant...)
	return d
}

func (d *decoder) release() {
	d.input = bytes.Buffer{}
	d.Reset(&d.input)
	decoders.Put(d)
}

// Decode reads one JSON value fully. Of duplicate keys the last wins, and invalid UTF-8 becomes
// U+FFFD. The result does not refer to data.
func Decode(data []byte) (any, error) {
	d := newDecoder(data)
	defer d.release()
	v, err := d.value(nil)
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("no JSON value: %w", io.ErrUnexpectedEOF)
	}
	if err != nil {
		return nil, err
	}
	if rest := bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return nil, fmt.Errorf("unexpected text after the JSON value at offset %d", len(data)-len(rest))
	}
	return v, nil
}

// decodeTop decodes one level of valid JSON and hands nested lists and objects to wrap.
func decodeTop(data []byte, wrap func([]byte) any) any {
	d := newDecoder(data)
	defer d.release()
	v, err := d.value(wrap)
	if err != nil {
		return nil
	}
	return v
}

func asRaw(data []byte) any { return Raw(data) }

func (d *decoder) value(wrap func([]byte) any) (any, error) {
	kind := d.PeekKind()
	if kind != '{' && kind != '[' || wrap != nil && d.StackDepth() > 0 {
		text, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		return leaf(text, wrap), nil
	}
	if d.StackDepth() >= MaxDepth {
		return nil, ErrTooDeep
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	if kind == '{' {
		return d.object(wrap)
	}
	return d.list(wrap)
}

func (d *decoder) object(wrap func([]byte) any) (any, error) {
	o := &Object{}
	if d.PeekKind() != '}' {
		o.members = make([]member, 0, 4)
	}
	for d.PeekKind() != '}' {
		key, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		name := unquote(key)
		v, err := d.value(wrap)
		if err != nil {
			return nil, err
		}
		o.Set(name, v)
	}
	_, err := d.ReadToken()
	return o, err
}

func (d *decoder) list(wrap func([]byte) any) (any, error) {
	list := []any{}
	for d.PeekKind() != ']' {
		v, err := d.value(wrap)
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	_, err := d.ReadToken()
	return list, err
}

func leaf(text []byte, wrap func([]byte) any) any {
	switch text[0] {
	case 'n':
		return nil
	case 't':
		return true
	case 'f':
		return false
	case '"':
		return unquote(text)
	case '{', '[':
		return wrap(text[:len(text):len(text)])
	}
	return Number(text)
}

func unquote(quoted []byte) string {
	var scratch [128]byte
	// The only error left is invalid UTF-8, which has been replaced.
	text, _ := jsontext.AppendUnquote(scratch[:0], quoted)
	return string(text)
}

// findMember reads to the end of the object, because the last duplicate of a key wins.
func findMember(data []byte, key string) (any, bool) {
	if data[0] != '{' {
		return nil, false
	}
	d := newDecoder(data)
	defer d.release()
	if _, err := d.ReadToken(); err != nil {
		return nil, false
	}
	var found []byte
	var scratch [128]byte
	for d.PeekKind() == '"' {
		quoted, err := d.ReadValue()
		if err != nil {
			return nil, false
		}
		name, _ := jsontext.AppendUnquote(scratch[:0], quoted)
		text, err := d.ReadValue()
		if err != nil {
			return nil, false
		}
		if string(name) == key {
			found = text
		}
	}
	if found == nil {
		return nil, false
	}
	return leaf(found, asRaw), true
}

// Unescaped returns JSON without the escapes that it does not need, so that its text can be searched.
// Anything else comes back as it is.
func Unescaped(data []byte) (plain []byte, isJSON bool) {
	value := jsontext.Value(bytes.Clone(data))
	if value.Format(tolerant...) != nil {
		return data, false
	}
	return value, true
}
