package wire

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/model"
)

// readScalar returns the next value's kind and its text, unquoted. Null has no text.
func readScalar(dec *jsontext.Decoder, want string) (jsontext.Kind, string, error) {
	kind := dec.PeekKind()
	if kind == '{' || kind == '[' {
		return kind, "", mismatch(want, kindName(kind))
	}
	token, err := dec.ReadToken()
	if err != nil || kind == 'n' {
		return kind, "", err
	}
	return kind, token.String(), nil
}

func readString(dec *jsontext.Decoder, into *string) error {
	kind, text, err := readScalar(dec, "a string")
	if err == nil && kind != 'n' {
		*into = text
	}
	return err
}

func readBool(dec *jsontext.Decoder, into *bool) error {
	const want = "true or false"
	_, text, err := readScalar(dec, want)
	if err != nil || text == "" {
		*into = false
		return err
	}
	if *into, err = strconv.ParseBool(text); err != nil {
		return mismatch(want, excerpt(text))
	}
	return nil
}

func readEnum[T model.Enum[T]](dec *jsontext.Decoder, into *T) error {
	kind, text, err := readScalar(dec, "a string")
	if err != nil || kind == 'n' {
		return err
	}
	if !model.Known(T(text)) {
		return mismatch("one of "+strings.Join(slice.Strings(T(text).Values()), ", "), excerpt(text))
	}
	*into = T(text)
	return nil
}

func readInteger[T int | int64](dec *jsontext.Decoder, into *T) error {
	_, text, err := readScalar(dec, "an integer")
	if err != nil || text == "" {
		*into = 0
		return err
	}
	*into, err = parseInteger[T](text)
	return err
}

func readOptionalInteger[T int | int64](dec *jsontext.Decoder, into **T) error {
	_, text, err := readScalar(dec, "an integer")
	if err != nil || text == "" {
		*into = nil
		return err
	}
	n, err := parseInteger[T](text)
	*into = &n
	return err
}

// parseInteger drops any fraction. An int is held to 32 bits, which is what clients read it back into.
func parseInteger[T int | int64](text string) (T, error) {
	limit := int64(math.MaxInt64)
	if _, narrow := any(T(0)).(int); narrow {
		limit = math.MaxInt32
	}
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n <= limit && n >= -limit-1 {
		return T(n), nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, mismatch("an integer", excerpt(text))
	}
	if math.Abs(f) < float64(limit)+1 {
		return T(f), nil
	}
	return 0, mismatch(fmt.Sprintf("an integer from %d to %d", -limit-1, limit), excerpt(text))
}
