package expr

import (
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// DefaultMaxBytes bounds the text built by one Expand whose Env sets no bound.
const DefaultMaxBytes = 16 << 20

const (
	maxNesting      = 32 // of expressions, and of the parts of one path
	maxPathBytes    = 64 << 10
	maxPatternBytes = 1024
	maxPatternTime  = time.Second
	// maxValueDepth leaves room above a payload for the levels that lead to it from the root.
	maxValueDepth = 2 * jsonv.MaxDepth

	// A step is about the work of visiting one value.
	maxSteps            = 5_000_000
	scannedBytesPerStep = 64
	decodedBytesPerStep = 16
	// patternEffort stands for the matching of patterns, whose work only a clock can measure.
	patternEffort = maxSteps / 32
	// Encoded values from this size up are opened, and paid for, once per expansion.
	minRememberedBytes = 512
)

// evaluator keeps the accounts of one expansion. Once err is set all work stops and results mean nothing.
type evaluator struct {
	env         Env
	steps       int
	textBytes   int
	patternTime time.Duration
	// docSteps are the steps that were charged for opening a Doc, which is free after the first time.
	docSteps int
	matched  bool
	opened   map[span]any
	err      error
}

// span identifies encoded bytes by their place in memory.
type span struct {
	first *byte
	size  int
}

func newEvaluator(env *Env) *evaluator {
	ev := &evaluator{}
	if env != nil {
		ev.env = *env
	}
	if ev.env.MaxBytes <= 0 {
		ev.env.MaxBytes = DefaultMaxBytes
	}
	return ev
}

func (ev *evaluator) exceed(format string, args ...any) {
	if ev.err == nil {
		ev.err = fault.New(fault.ErrTooLarge, format, args...)
	}
}

// spend reports whether work may go on.
func (ev *evaluator) spend(steps int) bool {
	if ev.steps += steps; ev.steps > maxSteps {
		ev.exceed("expressions take more than %d steps to evaluate", maxSteps)
	}
	return ev.err == nil
}

func (ev *evaluator) effort() int {
	effort := ev.steps - ev.docSteps + ev.textBytes/scannedBytesPerStep
	if ev.matched {
		effort += patternEffort
	}
	return effort
}

// descend is spend for a recursive walk.
func (ev *evaluator) descend(depth int) bool {
	if depth > maxValueDepth {
		ev.exceed("an expression reads a value nested more than %d levels deep", maxValueDepth)
	}
	return ev.spend(1)
}

func (ev *evaluator) open(v any) any {
	data, encoded := jsonv.Encoded(v)
	if !encoded {
		return jsonv.Open(v)
	}
	large := len(data) >= minRememberedBytes
	key := span{&data[0], len(data)}
	if opened, ok := ev.opened[key]; ok {
		return opened
	}
	if !ev.spend(1 + len(data)/scannedBytesPerStep) {
		return nil
	}
	if _, isDoc := v.(*jsonv.Doc); isDoc {
		ev.docSteps += len(data) / scannedBytesPerStep
	}
	opened := jsonv.Open(v)
	if large {
		if ev.opened == nil {
			ev.opened = map[span]any{}
		}
		ev.opened[key] = opened
	}
	return opened
}

func (ev *evaluator) openAll(v any) any {
	if data, encoded := jsonv.Encoded(v); encoded && !ev.spend(len(data)/decodedBytesPerStep) {
		return nil
	}
	return jsonv.OpenAll(v)
}

func (ev *evaluator) member(v any, key string) (any, bool) {
	if !ev.spend(1 + len(key)/scannedBytesPerStep) {
		return nil, false
	}
	if data, encoded := jsonv.Encoded(v); len(data) >= minRememberedBytes {
		v = ev.open(v)
	} else if encoded {
		ev.spend(len(data) / scannedBytesPerStep)
	}
	return jsonv.Member(v, key)
}

// list returns the items of v, and none if it is not a list.
func (ev *evaluator) list(v any) []any {
	if _, lazy := v.(jsonv.Lazy); lazy {
		return nil
	}
	list, _ := ev.open(v).([]any)
	return list
}
