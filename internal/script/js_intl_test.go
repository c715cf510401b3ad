package script

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

// evalHere runs a source in the test's own process, and returns its value or its error's message.
func evalHere(source, input string) any {
	code, failed := compileJavaScript(source)
	var value any
	if failed == nil {
		value, failed = code.run([]byte(input))
	}
	if failed != nil {
		return failed.Message
	}
	return value
}

// The table is the output of `TZ=UTC node testdata/locale_cases.js 600 1`, less the 12 lines on which that Node.js's
// CLDR 48.0 differs from our 48.2: AM and PM in Korean, and an hour alone with a zone.
// To try more cases, name a longer one in ATTACCA_TEST_LOCALE_CASES.
func TestLocalesAgreeWithNode(t *testing.T) {
	table, err := os.ReadFile(cmp.Or(os.Getenv("ATTACCA_TEST_LOCALE_CASES"), "testdata/locale_cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		source, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if got := evalHere("try {"+source+"} catch (error) { error.name }", "{}"); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestLocalesInScripts(t *testing.T) {
	checkAll(t, newPool(t, Options{}), eval.JavaScript, []example{
		{source: `new Date(0).toLocaleString('ko', {timeZone: '+09:00'})`, want: `"1970. 1. 1. 오전 9:00:00"`},
		{source: `new Date(0).toLocaleTimeString(['xx', 'EN-us-u-hc-h23'], {timeZone: undefined})`, want: `"00:00:00"`},
		{source: `[$.id.toLocaleString(), (10n ** 20n + 1n).toLocaleString('de'), new Intl.NumberFormat().format('9007199254740993.5')]`,
			input: order, want: `["1,790,123,456,789,012,345","100.000.000.000.000.000.001","9,007,199,254,740,993.5"]`},
		{source: `[NaN, -Infinity, -0].map(n => n.toLocaleString('sv'))`, want: `["NaN","−∞","−0"]`},
		{source: `(1.23).toLocaleString('de-CH', {style: 'currency', currency: 'chf', roundingIncrement: 5})`, want: "\"CHF\u00a01.25\""},
		{source: `new Date(0)[$.method]('en-GB')`, input: `{"method":"toLocaleDateString"}`, want: `"01/01/1970"`},
		{source: `const f = Intl.DateTimeFormat('de', {month: 'short', hour: 'numeric', timeZone: 'us/eastern'}), o = f.resolvedOptions();
			[f instanceof Intl.DateTimeFormat, o.timeZone, o.month, Intl.DateTimeFormat(o.locale, o).format(0) == f.format(0)]`,
			want: `[true,"America/New_York","short",true]`},
		{source: `Intl.NumberFormat.supportedLocalesOf(['th', 'pt-br'])`, want: `["pt-BR"]`},
		{source: `(1).toLocaleString('th-TH')`, kind: eval.Thrown, want: `RangeError: the locale "th-TH" is not supported`},
		{source: `(1).toLocaleString('de-LU')`, kind: eval.Thrown, want: `"de-LU"`},
		{source: `'a'.localeCompare('b', 'de-u-co-phonebk')`, kind: eval.Thrown, want: `collation cannot be "phonebk"`},
		{source: `new Date(0).toLocaleString('ja', {calendar: 'japanese'})`, kind: eval.Thrown, want: `calendar cannot be "japanese"`},
		{source: `new Date(0).toLocaleString('en', {timeZone: 'Mars/Olympus'})`, kind: eval.Thrown, want: `"Mars/Olympus"`},
		{source: `new Date(0).toLocaleString('en', {timeZone: null})`, kind: eval.Thrown, want: `timeZone "null"`},
		{source: `new Intl.DateTimeFormat().format('2026-03-08')`, kind: eval.Thrown, want: `Invalid time value`},
		{source: `new Intl.Segmenter()`, kind: eval.Thrown, want: `Intl.Segmenter is not supported`},
	})
}

func TestLiteralLocalesAreChecked(t *testing.T) {
	for source, want := range map[string]string{
		`$.n.toLocaleString('en-US', {style: 'currency', currency: $.code})`:             "",
		`$.n.toLocaleString($.locale, {style: 'currency', ...$.more})`:                   "",
		`const o = {style: 'unit'}; o.unit = 'day'; $.n.toLocaleString('en', o)`:         "",
		`d.toLocaleString('de', {timeZone: $.zone, hour: 'numeric'}); a.localeCompare()`: "",
		`let l = 'th'; l = 'de'; d.toLocaleString(l)`:                                    "",
		`return d.toLocaleDateString('th-TH')`:                                           `"th-TH"`,
		`const o = {timezone: $.zone}; d.toLocaleString('en', o)`:                        `"timezone": write timeZone`,
		`n.toLocaleString('en', {style: 'currency'})`:                                    "needs the option currency",
		`d.toLocaleString('en', {month: 'full'})`:                                        `month cannot be "full"`,
		`d.toLocaleString('en', {month: 'long', dya: 'numeric'})`:                        `"dya"`,
		`new Intl.DateTimeFormat(undefined, {timeZone: 'PST'})`:                          `"PST"`,
		`list.sort((a, b) => a.localeCompare(b, ['he'], {numeric: true}))`:               `"he"`,
		`new Intl.DisplayNames('en')`:                                                    "Intl.DisplayNames is not supported",
	} {
		code, failed := compile(program{eval.Function, source})
		if failed != nil {
			t.Fatal(failed)
		}
		if got := strings.Join(code.(*javaScript).flaws(), "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
