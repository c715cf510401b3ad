package jsonv

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// These functions go through JSON without building values, so their memory does not grow with its size.

// atName reports whether the decoder stands before the name of a member, or at the end of its object.
func (d *decoder) atName() bool {
	kind, read := d.StackIndex(d.StackDepth())
	return kind == '{' && read%2 == 0
}

// step reads a bracket, or else returns a name or a value that holds no others. It is false at the end, or at a flaw.
func (d *decoder) step() (text []byte, isName, ok bool) {
	switch d.PeekKind() {
	case '{', '}', '[', ']':
		_, err := d.ReadToken()
		return nil, false, err == nil
	}
	isName = d.atName()
	text, err := d.ReadValue()
	return text, isName, err == nil
}

// plain returns what a string says, and any other value as it is written.
func plain(text []byte) []byte {
	switch {
	case text[0] != '"':
		return text
	case bytes.IndexByte(text, '\\') < 0:
		return text[1 : len(text)-1]
	}
	unquoted, _ := jsontext.AppendUnquote(nil, text) // invalid UTF-8 has been replaced
	return unquoted
}

func isAmong(name []byte, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return key == string(name) })
}

// AnyLeaf reports whether test holds for a string, number or boolean in valid JSON. It passes over the values of
// the skipped keys. The name is that of the leaf's member, or nil in a list.
func AnyLeaf(data []byte, skipped []string, test func(name, value []byte) bool) bool {
	d := newDecoder(data)
	defer d.release()
	var name []byte
	for {
		text, isName, ok := d.step()
		switch {
		case !ok:
			return false
		case isName && isAmong(plain(text), skipped):
			if d.SkipValue() != nil {
				return false
			}
		case isName:
			name = plain(text)
			continue
		case text != nil && text[0] != 'n' && test(name, plain(text)):
			return true
		}
		name = nil
	}
}

// MaskEncoded is Mask for valid JSON. It returns data itself if none of the keys is in it.
func MaskEncoded(data []byte, keys []string) []byte {
	if len(keys) == 0 {
		return data
	}
	d := newDecoder(data)
	defer d.release()
	var masked []byte
	copied := 0
	for {
		text, isName, ok := d.step()
		if !ok {
			break
		}
		if isName && isAmong(plain(text), keys) {
			masked, copied = append(append(masked, data[copied:d.InputOffset()]...), `:"***"`...), len(data)
			if d.SkipValue() == nil {
				copied = int(d.InputOffset())
			}
		}
	}
	if masked == nil {
		return data
	}
	return append(masked, data[copied:]...)
}

// Close makes valid JSON of the start of an object, by closing whatever is open where it was cut.
func Close(head []byte) []byte {
	d := newDecoder(head)
	defer d.release()
	for ok := true; ok; {
		_, _, ok = d.step()
	}
	end := int(d.InputOffset())
	closed := slices.Clone(head[:end])
	// What is left is the start of a name or a value. Only a string's is worth showing.
	rest := bytes.TrimLeft(head[end:], ",: \t\r\n")
	text, _ := jsontext.AppendUnquote(nil, rest)
	switch kind, read := d.StackIndex(d.StackDepth()); {
	case kind == '{' && read%2 == 1:
		closed = AppendString(append(closed, ':'), string(text))
	case kind == '[' && len(text) > 0:
		if read > 0 {
			closed = append(closed, ',')
		}
		closed = AppendString(closed, string(text))
	}
	for depth := d.StackDepth(); depth > 0; depth-- {
		if kind, _ := d.StackIndex(depth); kind == '{' {
			closed = append(closed, '}')
		} else {
			closed = append(closed, ']')
		}
	}
	return closed
}
