package script

import (
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jq"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

type jqQuery struct{ query *jq.Query }

func compileJQ(source string) (compiled, *eval.Error) {
	query, err := jq.Compile(source)
	if err != nil {
		return nil, failure(eval.Syntax, "jq: %v", err)
	}
	return jqQuery{query}, nil
}

func (jqQuery) reads() *reads { return readsEverything() }

func (q jqQuery) flaws() []string { return q.query.Flaws() }

func (q jqQuery) run(input []byte) (any, *eval.Error) {
	return withIndex(input, q.runOn)
}

func (q jqQuery) runOn(input jsonv.Node) (any, *eval.Error) {
	outputs, err := q.query.Run(input)
	if err != nil {
		return nil, failure(eval.Thrown, "jq: %v", err)
	}
	if jsonv.DeeperThan(outputs, maxResultDepth) {
		return nil, tooDeepError()
	}
	return jsonv.Raw(outputs), nil
}
