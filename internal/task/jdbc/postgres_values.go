package jdbc

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// postgresTypes turns JSON into PostgreSQL's text format, and back. No value passes through a float.
type postgresTypes struct{ *pgtype.Map }

// elementOf returns 0 for a type that is no known array.
func (p postgresTypes) elementOf(oid uint32) uint32 {
	if known, ok := p.TypeForOID(oid); ok && oid != pgtype.BoxArrayOID { // which alone is not separated by commas
		if array, ok := known.Codec.(*pgtype.ArrayCodec); ok {
			return array.ElementType.OID
		}
	}
	return 0
}

// parameter returns nil for NULL.
func (p postgresTypes) parameter(value any, oid uint32) []byte {
	items, isList := jsonv.AsList(value)
	switch element := p.elementOf(oid); {
	case jsonv.IsNull(value):
		return nil
	case isList && element != 0:
		return p.appendArrayLiteral(nil, items, element)
	case oid == pgtype.Int2OID, oid == pgtype.Int4OID, oid == pgtype.Int8OID:
		value = asInteger(value)
	}
	return append([]byte{}, parameterText(value)...)
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (p postgresTypes) appendArrayLiteral(dst []byte, items []any, element uint32) []byte {
	dst = append(dst, '{')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch inner, isList := jsonv.AsList(item); {
		case jsonv.IsNull(item):
			dst = append(dst, "NULL"...)
		case isList && element != pgtype.JSONOID && element != pgtype.JSONBOID:
			dst = p.appendArrayLiteral(dst, inner, element)
		default:
			dst = append(dst, `"`+elementEscapes.Replace(string(p.parameter(item, element)))+`"`...)
		}
	}
	return append(dst, '}')
}

// writer appends a column's value as JSON.
type writer func(dst, text []byte) []byte

func (w writer) orNull(dst, text []byte) []byte {
	if text == nil {
		return append(dst, "null"...)
	}
	return w(dst, text)
}

func (p postgresTypes) writer(oid uint32) writer {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		return appendNumber
	case pgtype.BoolOID:
		return func(dst, text []byte) []byte { return strconv.AppendBool(dst, string(text) == "t") }
	case pgtype.JSONOID, pgtype.JSONBOID:
		return appendJSON
	case pgtype.TimestampOID:
		return appendTimestamp
	case pgtype.TimestamptzOID:
		return appendInstant
	case pgtype.ByteaOID:
		return appendBytea
	}
	if element := p.elementOf(oid); element != 0 {
		return p.arrayWriter(p.writer(element))
	}
	return appendText
}

func appendBytea(dst, text []byte) []byte {
	data, err := hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte(`\x`)))
	if err != nil { // the statement itself has changed bytea_output
		return appendText(dst, text)
	}
	return appendBase64(dst, data)
}

// appendInstant gives a time in UTC, whatever the session's zone is.
func appendInstant(dst, text []byte) []byte {
	for _, zone := range []string{"-07", "-07:00", "-07:00:00"} {
		if instant, err := time.Parse(time.DateTime+zone, string(text)); err == nil {
			return jsonv.AppendString(dst, instant.UTC().Format(time.RFC3339Nano))
		}
	}
	return appendTimestamp(dst, text) // infinity, or a year that RFC 3339 lacks
}

func (p postgresTypes) arrayWriter(element writer) writer {
	return func(dst, text []byte) []byte {
		var array pgtype.Array[*string]
		if p.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, text, &array) != nil {
			return appendText(dst, text)
		}
		if len(array.Elements) == 0 {
			return append(dst, "[]"...)
		}
		return appendArray(dst, array.Elements, array.Dims, element)
	}
}

func appendArray(dst []byte, elements []*string, dimensions []pgtype.ArrayDimension, element writer) []byte {
	switch {
	case len(dimensions) > 0:
	case elements[0] == nil:
		return append(dst, "null"...)
	default:
		return element(dst, []byte(*elements[0]))
	}
	step, separator := len(elements)/int(dimensions[0].Length), byte('[')
	for at := 0; at < len(elements); at += step {
		dst, separator = appendArray(append(dst, separator), elements[at:at+step], dimensions[1:], element), ','
	}
	return append(dst, ']')
}
