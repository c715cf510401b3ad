package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Review is what can be said of a source without running it.
type Review struct {
	// Syntax says why the source does not compile, if it does not.
	Syntax string
	// Flaws name the parts that fail whenever they are reached, such as an unknown function.
	Flaws []string
	// Keys are the members of the input that it names. There are none if it uses the input as a whole.
	Keys []string
}

// flawed is a compiled source that can tell its Review.Flaws.
type flawed interface{ flaws() []string }

// Review compiles a source and reports on it. An error is never the source's fault.
func (p *Pool) Review(ctx context.Context, language Language, source string) (Review, error) {
	var review Review
	reply, err := p.call(ctx, opReview, program{language, source}, nil)
	if fault, ok := errors.AsType[*Error](err); ok {
		if fault.Kind == Syntax { // a limit says nothing of the source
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
	var review Review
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
