package wire

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// allowLoneSurrogates admits an escape such as \ud83d, which clients send when they cut
// a string in the middle of an emoji. Bytes that are not UTF-8 are refused separately.
var allowLoneSurrogates = jsontext.AllowInvalidUTF8(true)

// document returns the first JSON value of data: well-formed, within the depth limit, and with no repeated key.
func document(data []byte) ([]byte, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !jsonv.DeeperThan(data, jsonv.MaxDepth) && utf8.Valid(data) && jsontext.Value(data).IsValid(allowLoneSurrogates) {
		return data, nil
	}
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		return nil, syntaxError(data, 0, "the text is UTF-16; save it as UTF-8")
	}
	end, err := scan(data, jsontext.AllowDuplicateNames(false))
	repeats := errors.Is(err, jsontext.ErrDuplicateName)
	if repeats {
		end, err = scan(data, jsontext.AllowDuplicateNames(true))
	}
	if err != nil {
		return nil, explainScan(data, err)
	}
	data = data[:end]
	if !utf8.Valid(data) {
		return nil, syntaxError(data, firstInvalidByte(data), "the text is not UTF-8")
	}
	if !repeats {
		return data, nil
	}
	value, err := jsonv.Decode(data) // keeps the last of each key
	if err != nil {
		return nil, fault.Invalid("malformed JSON: %w", err)
	}
	return jsonv.Encode(value), nil
}

// scan returns the offset at which the first value ends.
func scan(data []byte, duplicates jsontext.Options) (int, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), allowLoneSurrogates, duplicates)
	for {
		if _, err := dec.ReadToken(); err != nil {
			return 0, err
		}
		offset := int(dec.InputOffset())
		if dec.StackDepth() == 0 {
			return offset, nil
		}
		if dec.StackDepth() > jsonv.MaxDepth {
			return 0, fault.Invalid("JSON at %s is nested past the depth limit of %d", position(data, offset-1), jsonv.MaxDepth)
		}
	}
}

func explainScan(data []byte, err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return fault.Invalid("expected JSON, but there is no text")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return syntaxError(data, len(data), "the text ends too early")
	case !isSyntax:
		return err
	}
	offset := min(int(syntax.ByteOffset), len(data))
	if rest := data[offset:]; bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) {
		return syntaxError(data, offset, "JSON allows no comments")
	}
	return syntaxError(data, offset, syntax.Err.Error())
}

func firstInvalidByte(data []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

// FirstItems returns up to limit entries of a list that Decode has read, and none of any other value.
// The rest cost nothing, however many there are.
func FirstItems(list model.Raw, limit int) (items []model.Raw) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(list), allowLoneSurrogates, jsontext.AllowDuplicateNames(true))
	if token, _ := dec.ReadToken(); token.Kind() != '[' {
		return nil
	}
	for len(items) < limit {
		item, err := dec.ReadValue()
		if err != nil { // the list has ended
			break
		}
		items = append(items, model.Raw(item.Clone()))
	}
	return items
}
