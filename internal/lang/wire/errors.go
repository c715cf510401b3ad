package wire

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

func syntaxError(data []byte, offset int, cause string) error {
	return fault.Invalid("malformed JSON at %s: %s", position(data, offset), cause)
}

// position counts from 1, and in characters, as editors do.
func position(data []byte, offset int) string {
	before := data[:offset]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("line %d, column %d", line, column)
}

// shapeError rewords the library's error, which speaks of Go types and JSON pointers.
func shapeError(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fault.Invalid("malformed JSON: %w", err)
	}
	cause := semantic.Err
	if cause == nil {
		cause = mismatch(typeName(semantic.GoType), kindName(semantic.JSONKind))
	}
	if unknown, isUnknown := errors.AsType[*UnknownFieldError](cause); isUnknown {
		semantic.JSONPointer = semantic.JSONPointer.AppendToken(fmt.Sprintf("%.60s", unknown.Key))
	}
	if semantic.JSONPointer == "" {
		return fault.Invalid("%w", cause)
	}
	return fault.Invalid("%s: %w", jsonPath(semantic.JSONPointer), cause)
}

// jsonPath turns /tasks/0/name into tasks[0].name.
func jsonPath(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func mismatch(want, got string) error { return fmt.Errorf("expected %s, but found %s", want, got) }

func excerpt(text string) string { return fmt.Sprintf("%.60q", text) }

func kindName(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	default:
		return kind.String()
	}
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "a list"
	default:
		return "a " + t.Kind().String()
	}
}
