package jq

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const neededInput = `{"a":[{"a":2,"b":{"a":[1,2],"b":"x"}},{"a":1,"b":{"a":[],"b":null}},{"a":2,"b":[{"b":false}]}],"b":{"a":"b","b":{"a":0,"b":[3]}}}`

func TestOnlyWhatAQueryNeedsIsDecoded(t *testing.T) {
	for source, want := range map[string]string{
		`.a | length`:                       `{"a":[null,null,null],"b":null}`,
		`.b.a, .a[1].a`:                     `{"a":[null,{"a":1,"b":null},null],"b":{"a":"b","b":null}}`,
		`.a | map(select(.a > 1) | {a})`:    `{"a":[{"a":2,"b":null},{"a":1,"b":null},{"a":2,"b":null}],"b":null}`,
		`[.a[] | select(.a == 1)] | length`: `{"a":[{"a":2,"b":null},{"a":1,"b":null},{"a":2,"b":null}],"b":null}`,
		`def length: .; .a | length`:        neededInput,
	} {
		query, _ := Compile(source)
		if got := toJSON(indexOf(t, neededInput).Decode(query.needs)); got != want {
			t.Errorf("%s needs %s, want %s", source, got, want)
		}
	}
}

func TestAnErrorShowsWhatWasNotNeeded(t *testing.T) {
	query, _ := Compile(`.o | sort_by(.k) | length`)
	if _, err := query.Run(indexOf(t, `{"o":{"x":7}}`)); err == nil || !strings.Contains(err.Error(), `{"x":7}`) {
		t.Errorf("got %v", err)
	}
}

func TestPathsThatMultiplyAreGivenUp(t *testing.T) {
	evaluate(t, "empty"+strings.Repeat(` | (.a, .b.a, .[].b)`, 200), neededInput)
}

// evaluate compares the outputs for the needed part with those for all of the input.
func TestRandomQueriesGetAllThatTheyNeed(t *testing.T) {
	leaves := strings.Fields(`. .a .a .b .b .[] .[]? .a? .[0] .[1]? .[-1]? .["b"] .[1:] .[:1]? length keys keys_unsorted type not empty first last
		reverse add {a} {"b"} 1 "a" null has("a") .. tojson $v {$v}`)
	forms := []string{
		`@ | @`, `@ | @`, `@ | @`, `@, @`, `@ // @`, `@ and @`, `@ == @`, `@ + @`, `[@]`, `{a: @, b: @}`, `{(@): @}`, `"\(@)"`, `@[@]`, `@[@:]`, `@.a`, `@[]`,
		`@?`, `@?`, `-@`, `try @ catch .`, `if @ then @ end`, `if @ then @ elif @ then @ else @ end`, `@ as $v | @`, `@ as {a: $v} | @`, `@ |= @`, `@ += @`,
		`reduce @ as $v (@; @)`, `map(@)`, `select(@)`, `any(@)`, `all(@)`, `first(@)`, `last(@)`, `limit(2; @)`, `has(@)`,
		`sort_by(@)`, `group_by(@)`, `unique_by(@)`, `min_by(@)`, `max_by(@)`, `.a | @`, `.a[] | @`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	var query func(depth int) string
	query = func(depth int) string {
		if depth == 0 || random.IntN(5) == 0 {
			return leaves[random.IntN(len(leaves))]
		}
		form := forms[random.IntN(len(forms))]
		var parts []any
		for range strings.Count(form, "@") {
			parts = append(parts, query(depth-1))
		}
		return fmt.Sprintf(strings.ReplaceAll(form, "@", "(%s)"), parts...)
	}
	answered := 0
	for range 20_000 {
		if evaluate(t, "0 as $v | "+query(3), neededInput) != "error" {
			answered++
		}
	}
	if answered < 4000 {
		t.Errorf("only %d queries gave an answer", answered)
	}
}
