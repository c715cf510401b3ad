package jq

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// evaluate gives the list of outputs, or "error". It also checks that the input is left as it was.
func evaluate(t testing.TB, source, input string) string {
	t.Helper()
	value, err := jsonv.Decode([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	query, err := Compile(source)
	if err != nil {
		return "error"
	}
	before := toJSON(value)
	outputs, err := query.run(value)
	if after := toJSON(value); after != before {
		t.Errorf("%s changed its input to %s", source, after)
	}
	if fromPart, partErr := query.run(indexOf(t, input).Decode(query.needs)); string(fromPart) != string(outputs) || (partErr == nil) != (err == nil) {
		t.Errorf("%s gives %s, %v from the part that it needs, and %s, %v from all", source, fromPart, partErr, outputs, err)
	}
	if err != nil {
		return "error"
	}
	return string(outputs)
}

func indexOf(t testing.TB, input string) jsonv.Node {
	t.Helper()
	root, err := new(jsonv.Index).Load([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func checkAll(t *testing.T, input string, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		if got := evaluate(t, source, input); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestAnswersComparedWithConductor(t *testing.T) {
	data, err := os.ReadFile("testdata/conductor.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, lines := range suiteCases(string(data)) {
		fields := map[string]string{}
		for _, line := range lines {
			name, value, _ := strings.Cut(line, " ")
			fields[name] = strings.TrimSpace(value)
		}
		checkAll(t, fields["input"], map[string]string{fields["query"]: fields["want"]})
	}
}

func TestLanguage(t *testing.T) {
	checkAll(t, `{"z":[1,{"y":2,"b":null}],"a":"x"}`, map[string]string{
		`fromstream(tostream), pick(.a, .z[0])`:                                `[{"z":[1,{"y":2,"b":null}],"a":"x"},{"a":"x","z":[1]}]`,
		`del(.. | nulls), del(.z[0], .z[1].y, .z[0:1])`:                        `[{"z":[1,{"y":2}],"a":"x"},{"z":[{"b":null}],"a":"x"}]`,
		`(.. | numbers) += 1 | .z`:                                             `[[2,{"y":3,"b":null}]]`,
		`path(first(.z[]), getpath(["q", 1]), .n // .a)`:                       `[["z",0],["q",1],["a"]]`,
		`path(.a | length)`:                                                    `error`,
		`last(.z[] | strings) = 1 | .z[0]`:                                     `[1]`,
		`.z[] as {$y} ?// $y | $y`:                                             `[1,2]`,
		`"a" as $k | . as {($k): $k} | $k`:                                     `["x"]`,
		`(try 1 catch 2) | error`:                                              `error`,
		`[label $a | (label $b | 1, break $a), 2], first(repeat(3))`:           `[[1],3]`,
		`def f(g): def h: g; 5 | h; 1 as $x | f(. + $x)`:                       `[6]`,
		`[.z[1] | INDEX(5, 3; .) | keys_unsorted]`:                             `[[["5","3"]]]`,
		`{a: .z | length as $n | [$n, $n] as $l | $l | add, b: .a as $n | $n}`: `[{"a":4,"b":"x"}]`,
		`def f: if . < 2 then 1 else (. - 1 | f) + (. - 2 | f) end; def g: if . < 1 then 1, 2 else (. - 1 | g) * 2 end; 6 | f, g`: `[13,64,128]`,
		`try nope catch 1`: `error`,
		`9223372036854775807 + 1, -9223372036854775808 - 1`:                                `[9223372036854775808,-9223372036854775809]`,
		`4294967296 * 4294967296 / 2 % 10, infinite, nan`:                                  `[8,1.7976931348623157E308,null]`,
		`"2026-03-08T13:00:00+01:00" | fromdate | gmtime | mktime | todate`:                `["2026-03-08T12:00:00Z"]`,
		`"ab" | gsub(""; "-"), capture("(?P<n>b)"), gsub("[^[:^alpha:]b]"; "")`:            `["-a-b-",{"n":"b"},"b"]`,
		`"é" | (@base32 | @base32d), (@uri | @urid), (@base64 | rtrimstr("=") | @base64d)`: `["é","é","é"]`,
	})
}

func TestEveryBuiltinCompilesAndSurvivesAnyValue(t *testing.T) {
	for _, name := range strings.Split(strings.Trim(evaluate(t, `builtins | join(" ")`, `null`), `["]`), " ") {
		name, count, _ := strings.Cut(name, "/")
		if name == "repeat" || name == "until" { // they may rightly never end
			continue
		}
		if arity, _ := strconv.Atoi(count); arity > 0 {
			name += "(" + strings.Repeat("$v;", arity-1) + "$v)"
		}
		query, err := Compile(`[null, true, -1, 2.5, "é", [], [1, "a"], {}, {start: 1, end: 0}] as $all | $all[] as $v | $all[] | limit(3; ` + name + `)?`)
		if err != nil || len(query.Flaws()) > 0 {
			t.Fatalf("%s: %v %v", name, err, query)
		}
		if outputs, err := query.run(nil); err == nil {
			if _, err := jsonv.Decode(outputs); err != nil {
				t.Errorf("%s gives %s", name, outputs)
			}
		}
	}
}

func TestLoopsNeedNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	checkAll(t, `0`, map[string]string{
		`def f: if . < 50000 then . + 1 | f else . end; f`:                  `[50000]`,
		`def f($n): if $n == 0 then . else . + 1 | f($n - 1) end; f(50000)`: `[50000]`,
		`def f(g): if . < 50000 then . + 1 | f(g) else g end; f(-.)`:        `[-50000]`,
		`def f: ., (. + 1 | f); nth(50000; f)`:                              `[50000]`,
		`until(. == 50000; . + 1), last(while(. <= 50000; . + 1))`:          `[50000,50000]`,
		`last(recurse(if . < 50000 then . + 1 else empty end))`:             `[50000]`,
	})
}

func FuzzCompile(f *testing.F) {
	f.Add(`reduce .[] as {a: [$x]} ({}; .[$x] += 1) | test("[[:^alpha:]\\p{L}]")`)
	f.Fuzz(func(t *testing.T, source string) {
		if query, err := Compile(source); (query == nil) == (err == nil) {
			t.Errorf("got %v, %v", query, err)
		}
	})
}
