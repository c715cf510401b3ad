package script

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// countedLazy notes whether it was assembled.
type countedLazy struct {
	members   *jsonv.Object
	assembled bool
}

func (l *countedLazy) Member(key string) (any, bool) { return l.members.Get(key) }

func (l *countedLazy) Object() *jsonv.Object {
	l.assembled = true
	return l.members
}

func TestOnlyWhatIsReadIsAssembled(t *testing.T) {
	pool := newPool(t, Options{})
	for _, c := range []struct {
		source, want string
		assembles    bool
	}{
		{`$.loop.iteration`, `2`, false},
		{`if ($.loop['iteration'] < $.count) { true } else { false }`, `true`, false},
		{`$?.loop?.iteration`, `2`, false},
		{`$.loop[1].t.ok && $.loop['1'].t.size()`, `1`, false},
		{`(function () { return $.loop.iteration.toFixed(1) })()`, `"2.0"`, false},
		{"`pass ${$.loop.iteration}`", `"pass 2"`, false},
		{`[$.loop.missing, $.name.length, $.list[1], $.list.length]`, `[null,3,6,2]`, false},
		{`for (let i = $.loop.iteration, n = 0; ; n++) if (n == i) { n; break }`, `2`, false},
		{`$.loop[$.loop.iteration - 1].t.ok`, `true`, true},
		{`$.loop.size()`, `2`, true},
		{`$.loop.size?.()`, `2`, true},
		{`($.loop?.size)()`, `2`, true},
		{"$.loop.size``", `2`, true},
		{`'1' in $.loop`, `true`, true},
		{`Object.keys($).length`, `4`, true},
		{`const {loop} = $; loop.iteration`, `2`, true},
		{`(({$}) => $)({$}).count`, `3`, true},
		{`with ($) count`, `3`, true},
		{`eval('$.count')`, `3`, true},
		{`this['$'].count`, `3`, true},
		{`globalThis.$.count`, `3`, true},
		{`new Function('return $.count')()`, `3`, true},
		{`(() => 1).constructor('return $.count')()`, `3`, true},
		{`class A { static n = $.count }; A.n`, `3`, false},
	} {
		loop := &countedLazy{members: jsonv.NewObject("iteration", jsonv.Int(2), "1", jsonv.Raw(`{"t":{"ok":true}}`))}
		root := &countedLazy{members: jsonv.NewObject("loop", loop, "count", jsonv.Int(3), "name", "Ada", "list", jsonv.Raw(`[5,6]`))}
		got, err := pool.Eval(t.Context(), eval.Request{Language: eval.JavaScript, Source: c.source, Input: root})
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v, want %s", c.source, got, err, c.want)
		}
		if !c.assembles && (loop.assembled || root.assembled) {
			t.Errorf("%s assembled its input", c.source)
		}
	}
}

func TestAReadIsFoundWhereverItStands(t *testing.T) {
	for _, place := range []string{
		"for (k in @);", "for (const k of @);", "for (@ in o);", "for (@;;);", "for (;@;);", "for (;;@);", "for (var a = @;;);",
		"for (let a = @;;);", "while (@);", "do; while (@)", "if (1); else @", "switch (@) {}", "switch (1) { case @: }",
		"switch (1) { default: @ }", "try {} catch ({a = @}) {}", "try {} finally { @ }", "throw @", "a: { @ }", "with (@);",
		"var [a = @] = b", "let {[@]: a} = b", "({a = @} = b)", "[...@]", "({...@})", "({[@]: 1})", "({get a() { return @ }})",
		"function f(a = @) {}", "function* f() { yield @ }", "async () => await @", "() => { var a = @ }", "new A(@)", "new @",
		"f(...@)", "a?.[@]", "a?.(@)", "a[@].b()", "f`${@}`", "a ? b : @", "a, @", "-@", "@++", "@ = 1", "a ??= @",
		"class A extends @ {}", "class A { [@]() {} }", "class A { #a = @ }", "class A { static { @ } }", "class A { #a; m() { @.#a } }",
	} {
		code, failed := compileJavaScript(strings.ReplaceAll(place, "@", "$.x"))
		if failed != nil {
			t.Errorf("%s: %v", place, failed)
		} else if got := string(code.reads().encode()); got != `{"m":{"x":{"w":true}}}` {
			t.Errorf("%s reads %s", place, got)
		}
	}
}
