package jq

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// BenchmarkQueries goes from JSON to JSON over 1,000 orders, beside gojq's own evaluator.
func BenchmarkQueries(b *testing.B) {
	input := []byte(evaluate(b, `range(1000) | {id: ., sku: "K-\(. % 97) Zoë", qty: (. % 7), price: (. / 8), tags: ["a", "b"]}`, `null`))
	for name, source := range map[string]string{
		"sum":     `map(.qty * .price) | add`,
		"reshape": `map(select(.qty > 2) | {id, label: "\(.sku): \(.qty)"})`,
		"group":   `group_by(.sku) | map({sku: .[0].sku, qty: (map(.qty) | add)}) | sort_by(.qty)`,
		"index":   `reduce .[] as $o ({}; .["\($o.id)"] = $o)`,
		"update":  `.[].qty += 1 | del(.[].tags) | map(with_entries(.key |= ascii_upcase))`,
		"walk":    `walk(if type == "number" then . + 1 else . end) | [paths] | length`,
		"pattern": `map(.sku | select(test("^K-\\d+")) | gsub("[ -]"; "_"))`,
		"recurse": `def fib: if . < 2 then . else (. - 1 | fib) + (. - 2 | fib) end; 18 | fib`,
	} {
		b.Run(name+"/ours", func(b *testing.B) {
			query, _ := Compile(source)
			var index jsonv.Index
			for b.Loop() {
				value, _ := index.Load(input)
				if _, err := query.Run(value); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/gojq", func(b *testing.B) {
			tree, _ := gojq.Parse(source)
			code, _ := gojq.Compile(tree)
			for b.Loop() {
				var value any
				decoder := json.NewDecoder(bytes.NewReader(input))
				decoder.UseNumber()
				if err := decoder.Decode(&value); err != nil {
					b.Fatal(err)
				}
				output, _ := code.Run(value).Next()
				if _, err := gojq.Marshal(output); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
