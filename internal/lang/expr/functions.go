package expr

import (
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// function computes from a value and arguments that are open at their top level, or reports that it cannot.
type function func(ev *evaluator, v any, arguments []any) (any, bool)

var functions = map[string]function{
	"length": length,
	"size":   length,
	"sum":    aggregate(sum),
	"min":    aggregate(slices.Min[[]float64]),
	"max":    aggregate(slices.Max[[]float64]),
	"avg":    aggregate(mean),
	"stddev": aggregate(deviation),
	"keys":   keys,
	"first":  fixedIndex(0),
	"last":   fixedIndex(-1),
	"index":  index,
	"concat": concat,
	"append": appendItems,
}

// listFunctions leave a whole path without a value if one of its matches is no list, as in items[*].qty.sum().
var listFunctions = []string{"sum", "min", "max", "avg", "stddev", "first", "last"}

type callStep struct {
	function  function
	arguments []operand
	ofList    bool
}

func (s callStep) refuses(ev *evaluator, v any) bool {
	if !s.ofList || len(s.arguments) > 0 {
		return false
	}
	_, isList := ev.open(v).([]any)
	return !isList
}

func (s callStep) apply(ev *evaluator, v, root any, out []any) []any {
	arguments := slice.Map(s.arguments, func(argument operand) any { return argument.value(ev, v, root) })
	// $.sum($.a, $.b) reads only its arguments, and must not assemble the root.
	if _, lazy := v.(jsonv.Lazy); !lazy || len(arguments) == 0 {
		v = ev.open(v)
	}
	if result, ok := s.function(ev, v, arguments); ok {
		out = append(out, result)
	}
	return out
}

func length(_ *evaluator, v any, arguments []any) (any, bool) {
	if len(arguments) > 0 {
		v = arguments[0]
	}
	n, ok := count(v)
	return jsonv.Int(int64(n)), ok
}

// spread lists the items of v and then the arguments, a list among them giving its items.
func spread(ev *evaluator, v any, arguments []any) []any {
	list, _ := v.([]any)
	items := slices.Clip(list)
	ev.spend(len(items))
	for _, argument := range arguments {
		more, ok := argument.([]any)
		if !ok {
			more = []any{argument}
		}
		if !ev.spend(len(more)) {
			return nil
		}
		items = append(items, more...)
	}
	return items
}

// aggregate passes over whatever is not a number.
func aggregate(of func([]float64) float64) function {
	return func(ev *evaluator, v any, arguments []any) (any, bool) {
		var numbers []float64
		for _, item := range spread(ev, v, arguments) {
			if n, ok := ev.open(item).(jsonv.Number); ok && ev.spend(len(n)/decodedBytesPerStep) {
				numbers = append(numbers, n.Float64())
			}
		}
		if len(numbers) == 0 {
			return nil, false
		}
		result := of(numbers)
		return jsonv.Float(result), !math.IsInf(result, 0) && !math.IsNaN(result)
	}
}

func sum(numbers []float64) float64 {
	total := 0.0
	for _, n := range numbers {
		total += n
	}
	return total
}

func mean(numbers []float64) float64 { return sum(numbers) / float64(len(numbers)) }

func deviation(numbers []float64) float64 {
	centre, squares := mean(numbers), 0.0
	for _, n := range numbers {
		// The conversion keeps a processor from fusing the operations, so every node gets the same digits.
		squares += float64((n - centre) * (n - centre))
	}
	return math.Sqrt(squares / float64(len(numbers)))
}

func keys(ev *evaluator, v any, _ []any) (any, bool) {
	o, ok := v.(*jsonv.Object)
	if !ok || !ev.spend(o.Len()) {
		return nil, false
	}
	names := make([]any, 0, o.Len())
	for key := range o.All() {
		names = append(names, key)
	}
	return names, true
}

func fixedIndex(at int) function {
	return func(_ *evaluator, v any, _ []any) (any, bool) {
		list, _ := v.([]any)
		return itemAt(list, at)
	}
}

func index(ev *evaluator, v any, arguments []any) (any, bool) {
	if len(arguments) != 1 || !ev.spendOnScalars(arguments[0], nil) {
		return nil, false
	}
	at, ok := jsonv.AsInt(arguments[0])
	if !ok {
		return nil, false
	}
	list, _ := v.([]any)
	return itemAt(list, int(at))
}

// concat joins the strings of a list, passing over its other items, and then every argument.
func concat(ev *evaluator, v any, arguments []any) (any, bool) {
	var out []byte
	for _, item := range spread(ev, v, nil) {
		if s, ok := ev.open(item).(string); ok {
			out = disarmSeam(ev.write(out, s), len(out))
		}
	}
	for _, item := range spread(ev, nil, arguments) {
		out = disarmSeam(ev.appendText(out, item, javaStyle), len(out))
	}
	return string(out), true
}

func appendItems(ev *evaluator, v any, arguments []any) (any, bool) {
	list, ok := v.([]any)
	if !ok || !ev.spend(len(list)) {
		return nil, false
	}
	return append(slices.Clip(list), arguments...), true
}
