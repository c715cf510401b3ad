package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

// flawed is a compiled source that can tell its Review.Flaws.
type flawed interface{ flaws() []string }

// Review compiles a source and reports on it. An error is never the source's fault.
func (p *Pool) Review(ctx context.Context, language eval.Language, source string) (eval.Review, error) {
	var review eval.Review
	reply, err := p.call(ctx, opReview, program{language, source}, nil)
	if fault, ok := errors.AsType[*eval.Error](err); ok {
		if fault.Kind == eval.Syntax { // a limit says nothing of the source
			review.Syntax = fault.Message
		}
		return review, nil
	}
	if err != nil {
		return review, err
	}
	if err := json.Unmarshal(reply, &review); err != nil {
		return review, fmt.Errorf("read a script's review: %w", err)
	}
	return review, nil
}

const maxReviewEntries = 100

func encodeReview(code compiled) []byte {
	var review eval.Review
	if f, ok := code.(flawed); ok {
		for _, flaw := range f.flaws() {
			if flaw = shorten(flaw); len(review.Flaws) < maxReviewEntries && !slices.Contains(review.Flaws, flaw) {
				review.Flaws = append(review.Flaws, flaw)
			}
		}
	}
	review.Keys = slices.Sorted(maps.Keys(code.reads().Members))
	encoded, _ := json.Marshal(review) // it holds only strings
	return encoded
}
