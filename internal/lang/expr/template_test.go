package expr_test

import (
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func from(values map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := values[name]
		return value, ok
	}
}

var textCases = map[string]any{
	"":                           "",
	"${}":                        "",
	"${limit}":                   jsonv.Int(2),
	" ${limit}":                  " 2",
	"${limit}${limit}":           "22",
	"${note} ${absent}":          "null null",
	"${items[0].gift}!":          "false!",
	"=${floats}":                 "=[1.0, 19.99, 1.0E10, 1.0E-5]",
	"=${ids[1]} ${values.sum()}": "=9007199254740993 40.0",
	"=${items[2]}":               "={sku=C-3, qty=5, price=3.25, tags=[], size={cm=40}}",
	"=${parts[0:2]}":             `=["eu",1]`,
	"=${items[*].size}":          `=[{"cm":40}]`,
	"=${absent[*]}":              "=[]",
	"${ship.${key}}":             "Berlin",
	"${items[${at}].sku}":        "B-2",
	`{"to": {"a": "${key}"} }`:   `{"to": {"a": "city"} }`,
	"$5, $x, {y} and $$":         "$5, $x, {y} and $$",
	"$${HOME} ${key} $${x}":      "${HOME} city ${x}",
	"$${a.${key}}":               "${a.city}",
	"${key} ${open ${key}":       "city ${open ${key}",
	"${trap}":                    "${limit}",
	"said ${trap}":               "said ${limit}",
}

func TestSubstitution(t *testing.T) {
	for _, root := range shopInEveryForm(t) {
		for text, want := range textCases {
			if got := expand(t, text, &expr.Env{Root: root}); got != want {
				t.Errorf("%q gives %#v, want %#v", text, got, want)
			}
		}
	}
}

func TestLookupOrder(t *testing.T) {
	t.Setenv("UNLISTED", "server's")
	env := &expr.Env{
		Root:    jsonv.Raw(`{"STAGE":"root's","other":"root's","workflow":{"env":{"absent":"root's"}}}`),
		TaskID:  "t-1",
		Stored:  from(map[string]string{"region": "eu north", "limits": `{"boxes": [3]}`}),
		Process: from(map[string]string{"STAGE": "prod"}),
	}
	for text, want := range map[string]any{
		"${CPEWF_TASK_ID}":                "t-1",
		"${STAGE}":                        "prod",
		"${other}":                        "root's",
		"${UNLISTED}":                     nil,
		"${workflow.env.region}":          "eu north",
		"${workflow.env.limits}":          `{"boxes": [3]}`,
		"${workflow.env.limits.boxes[0]}": jsonv.Int(3),
		"${workflow.env.region.x}":        nil,
		"${workflow.env.absent}":          nil,
		"a ${workflow.secrets.key.user}":  "a ${workflow.secrets.key.user}",
		"${workflow.secrets.db_${STAGE}}": "${workflow.secrets.db_prod}",
	} {
		if got := expand(t, text, env); got != want {
			t.Errorf("%s gives %#v, want %#v", text, got, want)
		}
	}
	if got := expand(t, "${CPEWF_TASK_ID} ${workflow.env.a} ${A}", &expr.Env{}); got != "${CPEWF_TASK_ID} null null" {
		t.Errorf("an empty Env gives %v", got)
	}
}

func TestOneTemplateServesManyCallers(t *testing.T) {
	for source, want := range map[string]string{
		`{"${key}":"${key}","deep":[{"a":["${at}",7]},false]}`: `{"${key}":"city","deep":[{"a":[1,7]},false]}`,
		`{"fixed":["$${a}"]}`: `{"fixed":["${a}"]}`,
		``:                    `{}`,
	} {
		template := expr.Compile(jsonv.NewDoc([]byte(source)))
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				v, err := template.Expand(&expr.Env{Root: jsonv.Raw(shop)})
				if err != nil || encode(v) != want {
					t.Errorf("got %s, %v", encode(v), err)
					return
				}
				v.(*jsonv.Object).Set("added", true)
			})
		}
		callers.Wait()
	}
}

func TestConstant(t *testing.T) {
	for source, want := range map[string]bool{`null`: true, `{"${a}":["$${a}","${a"]}`: true, `{"a":[["${a}"]]}`: false} {
		if expr.Compile(jsonv.Raw(source)).Constant() != want {
			t.Errorf("%s: want %v", source, want)
		}
	}
}

// unassembled fails the test if more than a member of it is read.
type unassembled struct {
	t       *testing.T
	members *jsonv.Object
}

func (u unassembled) Member(key string) (any, bool) { return u.members.Get(key) }

func (u unassembled) Object() *jsonv.Object {
	u.t.Errorf("assembled the object with %v", u.members.Keys())
	return u.members
}

func TestReadingAMemberAssemblesNothing(t *testing.T) {
	lazy := func(key string, v any) any { return unassembled{t, jsonv.NewObject(key, v)} }
	env := &expr.Env{Root: lazy("loop", lazy("output", lazy("iteration", jsonv.Int(3))))}
	template := []any{
		"${loop.output.iteration}", "${loop.output['iteration','x']}", "${loop.output[0]}",
		"${loop[?(@.output.iteration > $.loop.output.x || @.output)].output.iteration}", "${$.sum($.loop.output.iteration, 1)}",
	}
	if got := encode(expand(t, template, env)); got != `[3,{"iteration":3},null,[3],4.0]` {
		t.Errorf("got %s", got)
	}
}

func TestTruthy(t *testing.T) {
	for source, want := range map[string]bool{
		`true`: true, `1`: true, `0.1`: true, `false`: false, `0`: false, `-1`: false, `"true"`: false, `"1"`: false, `null`: false, `[1]`: false,
	} {
		if expr.Truthy(jsonv.Raw(source)) != want {
			t.Errorf("%s: want %v", source, want)
		}
	}
}

func TestUses(t *testing.T) {
	got := expr.Uses(jsonv.Raw(`{"a":{"b":[1,"${t.output.x} $${no} ${CPEWF_TASK_ID}"]},` +
		`"c":"${t.output[${u.output.i}]}","d":"${${u.output.ref}.output}","e":"${t.output.trim()}"}`))
	want := []expr.Use{
		{At: "a.b[1]", Expression: "t.output.x", Root: "t", Names: []string{"t", "output", "x"}},
		{At: "a.b[1]", Expression: "CPEWF_TASK_ID", Root: "CPEWF_TASK_ID"},
		{At: "c", Expression: "t.output[${u.output.i}]", Root: "t", Names: []string{"t", "output"}},
		{At: "c", Expression: "u.output.i", Root: "u", Names: []string{"u", "output", "i"}},
		{At: "d", Expression: "u.output.ref", Root: "u", Names: []string{"u", "output", "ref"}},
		{At: "e", Expression: "t.output.trim()", Root: "t", Names: []string{"t", "output"}, UnknownFunction: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestSecretNames(t *testing.T) {
	names := expr.SecretNames(jsonv.Raw(`{"a":["${workflow.secrets.z.user} ${workflow.secrets.z}"],"b":"$${workflow.secrets.escaped}",` +
		`"c":"${workflow.secrets.db_${x}}","d":"${workflow.secrets.map.${x}}","e":"${${x}}"}`))
	if !slices.Equal(names, []string{"db_*", "map", "z"}) {
		t.Fatalf("got %v", names)
	}
	for name, want := range map[string]bool{"z": true, "db_eu": true, "zz": false, "escaped": false} {
		if expr.Granted(names)(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestPiecesOfDataMakeNoSecretsExpression(t *testing.T) {
	const whole, disarmed = "${workflow.secrets.key}", "${foreign.secrets.key}"
	opening := len("${workflow.secrets.")
	for i := 1; i < opening; i++ {
		for j := i; j < opening; j++ {
			a, b, c := whole[:i], whole[i:j], whole[j:]
			env := &expr.Env{Root: jsonv.NewObject("a", a, "b", b, "c", c, "all", []any{a, b, c})}
			for _, text := range []string{"${a}${b}${c}", "${all.concat()}", "${$.concat($.a, $.b, $.c)}"} {
				if got := expand(t, text, env); got != disarmed {
					t.Fatalf("%s of %q, %q and %q gives %#v", text, a, b, c, got)
				}
			}
		}
	}
	env := &expr.Env{Root: jsonv.NewObject("ref", "workflow.secrets.key}", "part", "secrets.key", "passed", whole, "dollar", "$")}
	for text, want := range map[string]string{
		"${${ref}.output}":                        disarmed + ".output}",
		"${workflow.${part}}":                     disarmed,
		"${dollar}${passed}${passed}{":            "$" + whole + whole + "{",
		"${dollar}${workflow.secrets.key}${part}": "$" + whole + "secrets.key",
	} {
		if got := expand(t, text, env); got != want {
			t.Errorf("%s gives %#v, want %#v", text, got, want)
		}
	}
}

func TestReveal(t *testing.T) {
	granted := expr.Granted([]string{"key", "db", "absent", "trap"})
	secrets := from(map[string]string{"key": `k"1`, "db": `{"port":5432}`, "other": "hidden", "trap": "${workflow.secrets.key}"})
	for text, want := range map[string]any{
		"${workflow.secrets.key}":                           `k"1`,
		"Bearer ${workflow.secrets.key}!":                   `Bearer k"1!`,
		"${workflow.secrets.db.port}":                       jsonv.Int(5432),
		"${workflow.secrets.key}:${workflow.secrets.db.*}":  `k"1:[5432]`,
		"${workflow.secrets.absent}":                        nil,
		"[${workflow.secrets.absent}]":                      "[]",
		"${workflow.secrets.other} ${workflow.secrets.key}": `${workflow.secrets.other} k"1`,
		"$${a} ${b.c} ${open $${workflow.secrets.key}":      `$${a} ${b.c} ${open $k"1`,
		"${workflow.secrets.key":                            "${workflow.secrets.key",
		"=${workflow.secrets.trap}":                         "=${workflow.secrets.key}",
	} {
		stored := jsonv.NewObject("a", []any{text}, text, true)
		before := encode(stored)
		for _, v := range []any{stored, jsonv.NewDoc([]byte(before))} {
			if got := encode(expr.Reveal(v, granted, secrets)); got != encode(jsonv.NewObject("a", []any{want}, text, true)) {
				t.Errorf("%s gives %s", text, got)
			}
			if encode(v) != before {
				t.Errorf("%s: the stored value became %s", text, encode(v))
			}
		}
	}
}

func BenchmarkExpand(b *testing.B) {
	template := expr.Compile(jsonv.Raw(`{"city":"${ship.city}","label":"to ${ship.city}, ${limit} boxes","fixed":[1,2]}`))
	env := &expr.Env{Root: jsonv.NewDoc([]byte(shop))}
	for b.Loop() {
		if _, err := template.Expand(env); err != nil {
			b.Fatal(err)
		}
	}
}
