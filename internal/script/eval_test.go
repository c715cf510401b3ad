package script

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patient is a time limit that a loaded machine does not reach.
const patient = 2 * time.Minute

func newPool(t testing.TB, options Options) *Pool {
	if options.Timeout == 0 {
		options.Timeout = patient
	}
	pool := NewPool(options)
	t.Cleanup(pool.Close)
	return pool
}

// example is an evaluation and its result, or its kind of error and a part of the message.
type example struct {
	source, input, want string
	kind                eval.ErrorKind
}

func (e example) check(t *testing.T, pool *Pool, language eval.Language) {
	t.Helper()
	got, err := pool.Eval(t.Context(), eval.Request{Language: language, Source: e.source, Input: jsonv.NewDoc([]byte(e.input))})
	if e.kind == 0 {
		if err != nil || string(got) != e.want {
			t.Errorf("%.200s\n got %s, %v\nwant %s", e.source, got, err, e.want)
		}
		return
	}
	if failed, ok := errors.AsType[*eval.Error](err); !ok || failed.Kind != e.kind || !strings.Contains(failed.Message, e.want) {
		t.Errorf("%.200s\n got %.200s, %#v\nwant kind %d with %q", e.source, got, err, e.kind, e.want)
	}
}

func checkAll(t *testing.T, pool *Pool, language eval.Language, examples []example) {
	t.Helper()
	for _, e := range examples {
		e.check(t, pool, language)
	}
}

const order = `{"buyer":{"name":"王芳","tier":"gold"},"items":[{"sku":"A","qty":2,"price":9.5},{"sku":"B","qty":1,"price":20}],` +
	`"tags":["b","a"],"none":[],"box":{"size":"XL"},"note":null,"id":1790123456789012345}`

func TestJavaScriptResults(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `$.a + $.b`, input: `{"a":2,"b":4}`, want: `6`},
		{source: `const n = $.n; if (n > 5) { 'high' } else { 'low' }`, input: `{"n":6}`, want: `"high"`},
		{source: `var unused = 1;`, want: `null`},
		{source: ``, want: `null`},
		{source: `$`, input: `[1,"x"]`, want: `[1,"x"]`},
		{source: `$`, input: `{"z":1,"__proto__":{"a":"\u0000"}}`, want: `{"z":1,"__proto__":{"a":"\u0000"}}`},
		{source: `({whole: $.p * 2, part: $.p / 2, ms: 1.7e12 + 1, gone: undefined, list: [undefined, 2.0, , NaN, -0]})`,
			input: `{"p":2.5}`, want: `{"whole":5,"part":1.25,"ms":1700000000001,"gone":null,"list":[null,2,null,"NaN",0]}`},
		{source: `[new Date(0), new Date(0).getHours(), 2n ** 70n, () => 1, Symbol('s'), new String('s'), new Boolean(false)]`,
			want: `["1970-01-01T00:00:00.000Z",0,1180591620717411303424,null,null,"s",false]`},
		{source: `[$.items.reduce((sum, {qty, price}) => sum + qty * price, 0), $.coupon?.code ?? 'none', {...$.buyer, vip: true}]`,
			input: order, want: `[39,"none",{"name":"王芳","tier":"gold","vip":true}]`},
		{source: `[JSON.stringify($.buyer), Object.keys($.buyer), $.buyer.hasOwnProperty('name'), $.tags.sort(), $.tags instanceof Array]`,
			input: order, want: `["{\"name\":\"王芳\",\"tier\":\"gold\"}",["name","tier"],true,["a","b"],true]`},
		{source: `[typeof console, typeof require, typeof process]`, want: `["undefined","undefined","undefined"]`},
		{source: "1\n//# sourceMappingURL=missing.map", want: `1`},
		{source: `eval("2\n//# sourceMappingURL=missing.map")`, want: `2`},
	})
}

func TestWideIntegersStayExact(t *testing.T) {
	const neighbours = `{"a":1790123456789012345,"b":1790123456789012346,"c":1790123456789012345}`
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `[$.id, typeof $.id, $.id > 5]`, input: order, want: `[1790123456789012345,"number",true]`},
		{source: `$.n`, input: `{"n":-9007199254740993}`, want: `-9007199254740993`},
		{source: `[$.b, $.a, $.a === $.b, $.a === $.c, $.a > 5]`, input: neighbours,
			want: `[1790123456789012346,1790123456789012345,false,true,true]`},
	})
}

func TestJavaMethods(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `[$.get('buyer').get('tier'), $.buyer.get('age'), $.buyer.getOrDefault('age', 0), $.buyer.size(), $.box.size]`,
			input: order, want: `["gold",null,0,2,"XL"]`},
		{source: `const b = $.buyer; [b.containsKey('tier'), b.containsKey('get'), b.containsValue('gold'), b.isEmpty(), b.keySet().size(), b.values()]`,
			input: order, want: `[true,false,true,false,2,["王芳","gold"]]`},
		{source: `[$.buyer.put('tier', 1), $.buyer.remove('name'), $.buyer]`, input: order, want: `["gold","王芳",{"tier":1}]`},
		{source: `[$.items.get(1).get('sku'), $.items.size(), $.none.isEmpty(), $.tags.contains('a'), $.tags.add('c'), $.tags]`,
			input: order, want: `["B",2,true,true,true,["b","a","c"]]`},
		{source: `const seen = []; for (const k in $.buyer) seen.push(k); for (const k in $.tags) seen.push(k); [seen, 'size' in $.buyer]`,
			input: order, want: `[["name","tier","0","1"],false]`},
		{source: `$.buyer.size = 3; $.buyer.age = 4; $.tags[2] = 'c'; [$.buyer, $.tags]`, input: order,
			want: `[{"name":"王芳","tier":"gold","size":3,"age":4},["b","a","c"]]`},
		{source: `[typeof ({}).size, typeof [].size, typeof ''.contains]`, want: `["undefined","undefined","undefined"]`},
		{source: `$.tags.get(2)`, input: order, kind: eval.Thrown, want: "RangeError"},
	})
}

func TestJavaScriptErrors(t *testing.T) {
	checkAll(t, newPool(t, Options{MaxResultBytes: 1000}), eval.JavaScript, []example{
		{source: `return 1`, kind: eval.Syntax, want: "return"},
		{source: "1 +\n* 2", kind: eval.Syntax, want: "script:2:1"},
		{source: `let a; let a`, kind: eval.Syntax, want: "already been declared"},
		{source: `throw new Error('amount is negative')`, kind: eval.Thrown, want: "Error: amount is negative"},
		{source: `$.buyer.name`, kind: eval.Thrown, want: "TypeError"},
		{source: `throw {toString() { throw 1 }}`, kind: eval.Thrown},
		{source: `({get a() { throw new Error('late') }})`, kind: eval.Thrown, want: "late"},
		{source: `({toJSON() { throw new Error('later') }})`, kind: eval.Thrown, want: "later"},
		{source: `const a = []; a.push(a); a`, kind: eval.Thrown, want: "contains itself"},
		{source: `(function f() { f() })()`, kind: eval.Thrown, want: "nested calls"},
		{source: `'x'.repeat(1000)`, kind: eval.MemoryLimit, want: "limit of 1000 bytes"},
	})
}

func TestEachEvaluationIsFresh(t *testing.T) {
	pool := newPool(t, Options{})
	dirty := example{
		source: `const was = [typeof leak, ({}).leak, $.tags.length]; leak = Object.prototype.leak = 1; $.tags.pop(); was`,
		input:  order, want: `["undefined",null,2]`,
	}
	checkAll(t, pool, eval.JavaScript, []example{dirty, dirty})
}

func TestFunction(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.Function, []example{
		{source: `if ($.a == null) { return $.b } else { return $.a } // comment`, input: `{"b":7}`, want: `7`},
		{source: `1 + 1`, want: `null`},
		{source: `return (`, kind: eval.Syntax},
	})
}

func TestJQ(t *testing.T) {
	t.Setenv("PARENT_SECRET", "s")
	checkAll(t, newPool(t, Options{}), eval.JQ, []example{
		{source: `.items[].sku`, input: order, want: `["A","B"]`},
		{source: `.items[] | select(.qty > 9)`, input: order, want: `[]`},
		{source: `.coupon.code`, input: order, want: `[null]`},
		{source: `.id, .id + 1, (.items | map(.qty * .price) | add)`, input: order, want: `[1790123456789012345,1790123456789012346,39]`},
		{source: `"\(.buyer.name): \(.items | length)"`, input: order, want: `["王芳: 2"]`},
		{source: `. as $in | [range(0; .s | length; .n) | $in.s[.:. + $in.n]]`, input: `{"s":[1,2,3],"n":2}`, want: `[[[1,2],[3]]]`},
		{source: `keys_unsorted, [leaf_paths], ([recurse_down] | length)`, input: `{"a":{"b":1}}`, want: `[["a"],[["a","b"]],3]`},
		{source: `def leaf_paths: 1; leaf_paths`, want: `[1]`},
		{source: `.5, 1., nan, 007`, want: `[0.5,1.0,null,7]`},
		{source: `1, halt, 2`, want: `[1]`},
		{source: `$ENV, env`, want: `[{},{}]`},
		{source: `.items[`, kind: eval.Syntax, want: "byte 7"},
		{source: `nothing_like_it`, kind: eval.Thrown, want: "nothing_like_it"},
		{source: `import "a" as a; 1`, kind: eval.Syntax, want: "module"},
		{source: `.items[]`, kind: eval.Thrown, want: "null"},
		{source: `error("no items")`, kind: eval.Thrown, want: "no items"},
		{source: `reduce range(950) as $i (1; [.])`, kind: eval.Thrown, want: "nested"},
	})
}

func TestSchema(t *testing.T) {
	const rules = `{"type":"object","required":["quantity"],"properties":{"quantity":{"type":"integer","minimum":1},` +
		`"code":{"pattern":"^(?!x)"},"lines":{"items":{"$ref":"#/$defs/line"}}},"$defs":{"line":{"required":["sku"]}}}`
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	checkAll(t, newPool(t, Options{}), eval.Schema, []example{
		{source: rules, input: `{"quantity":2,"code":"a"}`, want: `[]`},
		{source: rules, input: `{}`, want: `["missing property 'quantity'"]`},
		{source: rules, input: `{"quantity":0,"lines":[{}]}`,
			want: `["at '/lines/0': missing property 'sku'","at '/quantity': minimum: got 0, want 1"]`},
		{source: rules, input: `{"quantity":1,"code":"x"}`, want: `["at '/code': 'x' does not match pattern '^(?!x)'"]`},
		{source: `{"$schema":"http://json-schema.org/draft-04/schema#","maximum":3,"exclusiveMaximum":true}`, input: `2`, want: `[]`},
		{source: `{"type":7}`, kind: eval.Syntax, want: "/type"},
		{source: `{`, kind: eval.Syntax, want: "not JSON"},
		{source: fmt.Sprintf(`{"$ref":%q}`, "file://"+filepath.ToSlash(file)), kind: eval.Unresolved, want: "only to itself"},
		{source: `{"properties":{"a":{"$ref":"#/$defs/typo"}}}`, kind: eval.Unresolved, want: `"#/$defs/typo"`},
		{source: `{"items":{"$ref":"#anchor"}}`, kind: eval.Unresolved, want: `"#anchor"`},
		{source: `{"allOf":[{"$ref":"address.json"}]}`, kind: eval.Unresolved, want: `"address.json"`},
		{source: `{"$dynamicRef":"#nowhere"}`, kind: eval.Unresolved, want: `"#nowhere"`},
	})
}

// findPython returns the interpreter itself: a version manager's shim needs an environment.
func findPython(t *testing.T) string {
	path, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		testenv.Missing(t, "install python3: "+err.Error())
	}
	return strings.TrimSpace(string(path))
}

func TestPython(t *testing.T) {
	python := findPython(t)
	t.Setenv("PARENT_SECRET", "s")
	checkAll(t, newPool(t, Options{Python: python, MaxResultBytes: 1000}), eval.Python, []example{
		{source: "print('noise')\nreturn {'n': buyer['name'], 'id': id + 1, 'f': 2.0}", input: order,
			want: `{"n":"王芳","id":1790123456789012346,"f":2.0}`},
		{source: "\n    if a > 1:\n        return '''x\ny'''", input: `{"a":2}`, want: `"x\ny"`},
		{source: "import os\nreturn os.environ.get('PARENT_SECRET')", want: `null`},
		{source: "", want: `null`},
		{source: "return (", kind: eval.Syntax, want: "SyntaxError"},
		{source: "a = 1\nraise ValueError('no')", kind: eval.Thrown, want: "ValueError: no at line 2"},
		{source: "return {1}", kind: eval.Thrown, want: "TypeError"},
		{source: "import os\nos._exit(3)", kind: eval.Thrown, want: "ended its interpreter"},
		{source: "return 'x' * 1000", kind: eval.MemoryLimit, want: "limit of 1000 bytes"},
	})
	endless := example{source: "while True: pass", kind: eval.TimeLimit}
	endless.check(t, newPool(t, Options{Python: python, Timeout: 100 * time.Millisecond}), eval.Python)
}

func TestPythonNeedsAnInterpreter(t *testing.T) {
	example{source: "return 1", kind: eval.Thrown, want: "--python"}.check(t, newPool(t, Options{}), eval.Python)

	missing := filepath.Join(t.TempDir(), "python")
	_, err := newPool(t, Options{Python: missing}).Eval(t.Context(), eval.Request{Language: eval.Python, Source: "return 1"})
	if _, own := errors.AsType[*eval.Error](err); own || err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("got %#v, want the node's error naming the path", err)
	}
}

func TestCheckCompilesWithoutRunning(t *testing.T) {
	pool := newPool(t, Options{})
	for language, sources := range map[eval.Language][2]string{
		eval.JavaScript: {`for (;;) {}`, `for (`},
		eval.Function:   {`return missing`, `return }`},
		eval.JQ:         {`error("x")`, `.[`},
		eval.Schema:     {`false`, `{"required":1}`},
	} {
		if err := pool.Check(t.Context(), language, sources[0]); err != nil {
			t.Errorf("%s: %v", sources[0], err)
		}
		if failed, ok := errors.AsType[*eval.Error](pool.Check(t.Context(), language, sources[1])); !ok || failed.Kind != eval.Syntax {
			t.Errorf("%s: got %v, want a syntax error", sources[1], failed)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	for name, request := range map[string]eval.Request{
		"loop condition": {Language: eval.JavaScript, Source: `if ($.loop['iteration'] < $.count) { true; } else { false; }`,
			Input: jsonv.NewObject("loop", jsonv.NewObject("iteration", jsonv.Int(3)), "count", jsonv.Int(10))},
		"jq":     {Language: eval.JQ, Source: `.items | map(.qty * .price) | add`, Input: jsonv.Raw(order)},
		"schema": {Language: eval.Schema, Source: `{"required":["buyer"],"properties":{"tags":{"items":{"type":"string"}}}}`, Input: jsonv.Raw(order)},
	} {
		b.Run(name, func(b *testing.B) {
			pool := newPool(b, Options{})
			for b.Loop() {
				if _, err := pool.Eval(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
