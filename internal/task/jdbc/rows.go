package jdbc

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// rows writes a result as JSON while it arrives, within the limits.
type rows struct {
	limits   limit.Limits
	tooLarge func() error

	// keys are the columns' names, quoted, each with its colon.
	keys  [][]byte
	count int
	data  []byte
}

// name gives each column a key of its own. Of equal names the last is kept, as in Conductor.
func (r *rows) name(columns []string) {
	taken := map[string]bool{}
	for _, name := range columns {
		taken[name] = true
	}
	for i, name := range columns {
		if slices.Contains(columns[i+1:], name) {
			for taken[name] {
				name += "_" + strconv.Itoa(i+1)
			}
			taken[name] = true
		}
		r.keys = append(r.keys, append(jsonv.AppendString(nil, name), ':'))
	}
}

// add writes one row, whose values cell appends.
func (r *rows) add(cell func(dst []byte, column int) []byte) error {
	r.count++
	if r.count > r.limits.SQLRows {
		return fault.Invalid("its result has more rows than the limit of %d (--max-sql-rows)", r.limits.SQLRows)
	}
	r.data = append(r.data, ",{"...)
	for i, key := range r.keys {
		if i > 0 {
			r.data = append(r.data, ',')
		}
		r.data = cell(append(r.data, key...), i)
	}
	r.data = append(r.data, '}')
	if int64(len(r.data)) > r.limits.SQLResult {
		return r.tooLarge()
	}
	return nil
}

func (r *rows) list() jsonv.Raw {
	if r.count == 0 {
		return jsonv.Raw("[]")
	}
	r.data[0] = '[' // in the place of the first row's comma
	return append(r.data, ']')
}

func appendText(dst, text []byte) []byte { return jsonv.AppendString(dst, string(text)) }

func appendBase64(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// appendNumber keeps every digit. What JSON has no number for, such as NaN, is text.
func appendNumber(dst, text []byte) []byte {
	if value := jsontext.Value(text); value.Kind() == '0' && value.IsValid() {
		return append(dst, text...)
	}
	return appendText(dst, text)
}

// appendJSON gives a document as text if it is nested too deeply to be stored.
func appendJSON(dst, text []byte) []byte {
	const around = 16 // the output, the list, the row and an array's dimensions
	value, err := jsonv.Decode(text)
	if err != nil || jsonv.DeeperThan(text, jsonv.MaxDepth-around) {
		return appendText(dst, text)
	}
	return jsonv.Append(dst, value)
}

// appendTimestamp puts ISO 8601's T between the date and the time.
func appendTimestamp(dst, text []byte) []byte {
	return appendText(dst, bytes.Replace(text, []byte(" "), []byte("T"), 1))
}
