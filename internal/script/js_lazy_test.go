package script

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// goja prints addresses in some errors.
var address = regexp.MustCompile(`0x[0-9a-f]+`)

// answerOf gives a script's result or its error.
func answerOf(t *testing.T, source, input string, ordinary bool) string {
	t.Helper()
	code, failed := compileJavaScript(source)
	if failed != nil {
		t.Fatalf("%s: %v", source, failed)
	}
	used := code.(*javaScript).uses
	used.reflection = used.reflection || ordinary
	value, failed := code.run([]byte(input))
	if failed != nil {
		return "error: " + address.ReplaceAllString(failed.Message, "")
	}
	return address.ReplaceAllString(string(jsonv.Encode(value)), "")
}

func TestLazyObjectsAnswerAsOrdinaryOnes(t *testing.T) {
	var wide []string
	for i := range 2 * maxScannedMembers {
		wide = append(wide, fmt.Sprintf(`"k%d":{"a":%d}`, i, i))
	}
	objects := []string{
		`{}`, `{"a":1,"b":{"c":[1,{"d":2}]},"z":null}`, `{"b":1,"10":2,"a":3,"2":4,"02":5}`, `{"a":1,"b":2,"a":[3]}`,
		`{"__proto__":{"a":1},"toString":2,"size":3,"":4}`, `{"\u0061":"\ud800\n","é":"ü","\ufffd":1,"b\"":"\\"}`, "{\"a\":\"\xff\",\"\xfe\":2}",
		`{"a":1.50,"b":-0,"c":1e400,"d":1.0,"e":-7,"f":999999999999999}`, `{"a":1790123456789012345,"b":1790123456789012346}`,
		`{"length":2,"0":"y","1":"x"}`, `{"toJSON":1,"then":2}`, `{ "a" : [ 1, 2 ], "b" : true }`, "{" + strings.Join(wide, ",") + "}",
	}
	for _, source := range []string{
		`o`, `$`, `[o.a, o.b, o.missing, o[2], o.é, o.size, typeof o, Array.isArray(o), Array.isArray($.list), o instanceof Array]`,
		`[Object.keys(o), Object.values(o), Object.entries(o)]`, `JSON.stringify(o, null, 1)`, `JSON.stringify(o, ['b', 'a'])`,
		`({...o, a: 0})`, `Object.assign({z: 1}, o)`, `Object.assign(o, {z: 1, 1: 2})`, `const {a, ...rest} = o; [a, rest]`,
		`['a' in o, 'x' in o, 2 in o, 'toString' in o, Object.hasOwn(o, 'a'), Object.prototype.hasOwnProperty.call(o, 'b')]`,
		`const seen = []; for (const k in o) { seen.push(k); delete o.b; o.late = 1 }; [seen, o]`,
		`o.a = 5; o`, `o.x = 1; o[7] = 2; o[1] = 3; o`, `delete o.a; o.a = 1; [delete o.missing, o]`, `o.a = undefined; ['a' in o, o]`,
		`o.a++; o.n ??= 2; o`, `const b = o.b; o.fresh = 1; [b === o.b, o === $.o, $.list[0] === $.list[0], $.list[0] === $.list[1]]`,
		`o.self = o; o`, `o.self = o; JSON.stringify(o)`, `o.toJSON = () => 4; [o, JSON.stringify(o)]`,
		`$.list.sort((x, y) => x.a < y.a ? -1 : 1).reverse()`, `[...$.list, ...$.list.slice(1)].map(x => x.a)`,
		`$.list.forEach((x, i) => x.i = i); $.list`, `new Set([o, $.o, ...$.list]).size`, `new Map(Object.entries(o))`, `new WeakMap([[o, 1]]).get($.o)`,
		`[$.list.length, $.list[1].a, $.list['0'], $.list[9], $.list.x]`, `$.list.length = 1; [$.list[0], $.list[1]]`, `$.list[0] = 1; $.list[1]`,
		`Array.from(o)`, `[...o]`, `[].sort.call(o); o`, `[].push.call(o, 1); o`, `with (o) typeof a`, "`${o}` + o", `Object.prototype.toString.call(o)`,
		`[o.get('a'), o.put('q', 1), o.remove('a'), o.keySet(), o.entrySet().length, o]`, `o.clear(); o`, `$.list.contains(o)`,
		`o()`, `new o`, `[] instanceof o`, `o.missing.x`, `throw o`, `[1].map(o)`, `try { o() } catch (e) { e.message }`, `try { o() } catch (e) { 1 }`,
		`const k = "con" + "structor"; try { o[k].freeze(o); 1 } catch (e) { 2 }`,
		`(async () => o())()`, `(async () => o())().catch(e => e.message)`, `(async () => await o)()`,
		`o['\ud800'] = 1; o['\ud801'] = 2; [o['\ud800'], Object.keys(o).length]`, `o['\ud800']`,
		`Object.freeze(o); o.a = 9; o`, `const O = Object; O.defineProperty(o, 'h', {value: 1}); o`, `o[Symbol.iterator] = 1; o`,
		`const O = o['constr' + 'uctor'], seal = O['se' + 'al']; seal(o); o.x = 1; o`, `o.__proto__ = o`, `Reflect.ownKeys(o)`,
		`o['__pro' + 'to__'] = {inherited: 1}; o.inherited`, `Object.getOwnPropertyDescriptors(o)`, `Object.groupBy($.list, x => x.a)`,
	} {
		if source != "$" && !strings.HasPrefix(source, "[$.list") && !strings.HasPrefix(source, "$.list[") && !strings.HasPrefix(source, "$.list.length") {
			source = "const o = $.o; " + source
		}
		for _, object := range objects {
			input := fmt.Sprintf(`{"o":%s,"list":[%[1]s,{"a":0}]}`, object)
			if got, want := answerOf(t, source, input, false), answerOf(t, source, input, true); got != want {
				t.Errorf("%s\n  on %s\n got %s\nwant %s", source, object, got, want)
			}
		}
	}
}

func TestAScriptPaysOnlyForTheMembersThatItReads(t *testing.T) {
	const rows = 200
	allocations := func(source, unread string) float64 {
		code, _ := compileJavaScript(source)
		input := []byte(`{"rows":[` + strings.Repeat(`{"qty":1,"more":`+unread+`},`, rows) + `{"qty":2}]}`)
		return testing.AllocsPerRun(5, func() {
			if _, failed := code.run(input); failed != nil {
				t.Fatal(failed)
			}
		})
	}
	for _, source := range []string{
		`$.rows.length`, `$.rows.filter(r => r.qty > 1).map(r => ({...r}))`,
		`let n = 0; for (let i = 0; i < $.rows.length; i++) try { n += Object.keys($.rows[i]).length } catch (e) {}`,
	} {
		if few, many := allocations(source, `0`), allocations(source, `[{"a":"text"},{"b":[1.5]}]`); many > few+rows/2 {
			t.Errorf("%s makes %v allocations, and %v beside members that it does not read", source, few, many)
		}
	}
}
