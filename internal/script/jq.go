package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

// olderBuiltins are the functions of jq 1.5 that gojq lacks.
var olderBuiltins = sync.OnceValues(func() (*gojq.Query, error) {
	return gojq.Parse(`
		def keys_unsorted: keys;
		def leaf_paths: paths(scalars);
		def recurse_down: recurse;
		def scalars_or_empty: select((type != "array" and type != "object") or length == 0);
		def debug: .;
		def stderr: .;
		.`)
})

type jqQuery struct{ code *gojq.Code }

func compileJQ(source string) (compiled, *Error) {
	query, err := gojq.Parse(source)
	if at, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, failure(Syntax, "jq: %v, at byte %d of the query", err, at.Offset)
	}
	older, olderErr := olderBuiltins()
	if err := errors.Join(err, olderErr); err != nil {
		return nil, failure(Syntax, "jq: %v", err)
	}
	query.FuncDefs = slices.Concat(older.FuncDefs, query.FuncDefs)
	// With no options a query has no modules, environment or further inputs.
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, failure(Syntax, "jq: %v", err)
	}
	return jqQuery{code}, nil
}

func (jqQuery) reads() *reads { return readsEverything() }

func (q jqQuery) run(input []byte) (any, *Error) {
	value, failed := decodeToMaps(input)
	if failed != nil {
		return nil, failed
	}
	outputs := []any{}
	for iterator := q.code.Run(value); ; {
		output, ok := iterator.Next()
		if !ok {
			break
		}
		if err, ok := output.(error); ok {
			if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
				break
			}
			return nil, failure(Thrown, "jq: %v", err)
		}
		outputs = append(outputs, output)
	}
	encoded, err := gojq.Marshal(outputs)
	if err == nil {
		value, err = jsonv.Decode(encoded)
	}
	if err != nil {
		return nil, failure(Thrown, "jq: the result cannot be kept: %v", err)
	}
	return value, nil
}

// decodeToMaps gives the values that gojq and jsonschema take, with exact numbers.
func decodeToMaps(input []byte) (value any, failed *Error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, failure(Thrown, "read the script's input: %v", err)
	}
	return value, nil
}
