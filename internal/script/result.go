package script

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxResultDepth leaves room for the outputs that a result is placed in.
const maxResultDepth = jsonv.MaxDepth - 100

func tooDeepError() *eval.Error {
	return failure(eval.Thrown, "the script's result contains itself or is nested more than %d deep", maxResultDepth)
}

func encodeResult(value any, maxBytes int) ([]byte, *eval.Error) {
	if deeperThan(value, maxResultDepth) {
		return nil, tooDeepError()
	}
	encoded, err := jsonv.EncodeLimit(value, maxBytes)
	if err != nil {
		return nil, failure(eval.MemoryLimit, "the script's result is larger than the limit of %d bytes", maxBytes)
	}
	return encoded, nil
}

func deeperThan(value any, depth int) bool {
	switch v := value.(type) {
	case []any:
		return depth == 0 || slices.ContainsFunc(v, func(item any) bool { return deeperThan(item, depth-1) })
	case *jsonv.Object:
		for _, member := range v.All() {
			if depth == 0 || deeperThan(member, depth-1) {
				return true
			}
		}
		return depth == 0
	default:
		return false
	}
}
