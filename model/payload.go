package model

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Object is a JSON object kept as compact bytes, so that key order and numbers
// stay exact. A nil Object is written as {}.
type Object []byte

// Empty reports whether o has no members.
func (o Object) Empty() bool { return len(o) <= len("{}") }

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	if len(o) == 0 {
		return []byte("{}"), nil
	}
	return o, nil
}

// UnmarshalJSON implements json.Unmarshaler. It reads null as absent.
func (o *Object) UnmarshalJSON(data []byte) error {
	var raw Raw
	if err := raw.UnmarshalJSON(data); err != nil {
		return err
	}
	if raw != nil && raw[0] != '{' {
		return errors.New("expected a JSON object")
	}
	*o = Object(raw)
	return nil
}

// Raw is any JSON value kept as compact bytes. A nil Raw is null.
type Raw []byte

// MarshalJSON implements json.Marshaler.
func (r Raw) MarshalJSON() ([]byte, error) {
	if len(r) == 0 {
		return []byte("null"), nil
	}
	return r, nil
}

// UnmarshalJSON implements json.Unmarshaler. It reads null as absent.
func (r *Raw) UnmarshalJSON(data []byte) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return err
	}
	*r = compact.Bytes()
	if string(*r) == "null" {
		*r = nil
	}
	return nil
}
