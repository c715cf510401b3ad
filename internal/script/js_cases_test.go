package script

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Each line of the table has a script and what Conductor 3.32 answers, where ! is a failure. A third column is our answer,
// where that is meant to differ. The scripts are model-made, after what definitions commonly hold.
func TestInlineScriptsAgreeWithConductor(t *testing.T) {
	input, err := os.ReadFile("testdata/inline_input.json")
	if err != nil {
		t.Fatal(err)
	}
	table, err := os.ReadFile("testdata/inline_cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	pool := newPool(t, Options{})
	for line := range strings.Lines(string(table)) {
		columns := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		got, err := pool.Eval(t.Context(), eval.Request{Source: columns[0], Input: jsonv.Raw(bytes.TrimSpace(input))})
		if err != nil {
			got = jsonv.Raw("!")
		}
		if want := columns[len(columns)-1]; string(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", columns[0], got, err, want)
		}
	}
}

func TestAnAbsentKeyIsNoJavaMethod(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `[$.buyer.size, $.buyer.merge, $.buyer.replace ?? 'no', $.buyer.isEmpty()]`, input: order, want: `[null,null,"no",false]`},
		{source: `[$.buyer['si' + 'ze'](), $.buyer.get?.('tier'), $.buyer.get.call($.box, 'size')]`, input: order, want: `[2,"gold","XL"]`},
		{source: "1;\n$.tags.subList(2, 1)", input: order, kind: eval.Thrown, want: "at script:2:"},
	})
}

func TestAReturnedPromiseGivesItsResultOrFails(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `(async () => ({size: await Promise.resolve($.box.size), more: [(async () => 2)()]}))()`, input: order, want: `{"size":"XL","more":[2]}`},
		{source: `(async () => { throw new Error('no stock') })()`, input: order, kind: eval.Thrown, want: "no stock"},
		{source: `new Promise(() => {})`, input: order, kind: eval.Thrown, want: "never settles"},
	})
}

func TestWideIntegersStayExactAsText(t *testing.T) {
	const ids = `{"a":1790123456789012345,"b":1790123456789012346,"c":9007199254740993}`
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: "let s = '/'; s += $.c; [s, '/' + $.a, $.b + '', `${$.a}`, String($.c), $.b.toString(), $.c.toString(16)]", input: ids,
			want: `["/9007199254740993","/1790123456789012345","1790123456789012346","1790123456789012345","9007199254740993","1790123456789012346","20000000000001"]`},
		{source: `const o = {u: '/', l: ['/'], n: 1}; let i = 0; o.u += $.c; o.l[i] += $.c; o.n += 1; o.l[i++] += '!';
			[o, i, '/:id'.replace(':id', $.c), 'x'.replaceAll('x', () => $.c), [$.c].map(String), o.u.endsWith($.c), 'a,b'.split(',')]`, input: ids,
			want: `[{"u":"/9007199254740993","l":["/9007199254740993!"],"n":2},1,"/9007199254740993","9007199254740993",["9007199254740993"],true,["a","b"]]`},
		{source: `const made = Object.fromEntries([[$.id, 1]]), {[$.id]: name} = $.names;
			[$.names[$.id], $.names?.[$.id], name, $.id in $.names, $.names.get($.id), $.names.containsValue($.id), made.hasOwnProperty($.id), made[$.id], {[$.id]: 2}]`,
			input: `{"id":9007199254740993,"names":{"9007199254740993":"a","x":9007199254740993}}`, want: `["a","a","a",true,"a",true,true,1,{"9007199254740993":2}]`},
		{source: `[JSON.stringify($), [$.a, null, $.c].join(), BigInt($.a) + 1n, '' + $, 1 + 2, (() => { var f = 1 + 1; return f })()]`, input: ids,
			want: `["{\"a\":1790123456789012345,\"b\":1790123456789012346,\"c\":9007199254740993}","1790123456789012345,,9007199254740993",` +
				`1790123456789012346,"{a=1790123456789012345, b=1790123456789012346, c=9007199254740993}",3,2]`},
	})
}
