package expr_test

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const shop = `{"items":[` +
	`{"sku":"A-1","qty":2,"price":9.5,"tags":["red","sale"],"gift":false},` +
	`{"sku":"B-2","qty":1,"price":20,"tags":["blue"],"note":null},` +
	`{"sku":"C-3","qty":5,"price":3.25,"tags":[],"size":{"cm":40}}],` +
	`"days":[10,20,30,40,50],"grid":[[1,2],[3,4]],"values":[2,4,4,4,5,5,7,9],"none":[],"note":null,` +
	`"ship":{"zip-code":"10115","geo.lat":52.5,"city":"Berlin","door no":7,"it's":1,"0":"zero"},` +
	`"tree":{"kid":{"x":2,"kid":{"x":3,"y":4}},"x":1},"parts":["eu",1,"-","west"],"skus":["A-1","C-3"],` +
	`"ids":[9007199254740992,9007199254740993],"huge":[1e308,1e308],"limit":2,"key":"city","at":1,` +
	`"地址":{"城市":"北京🚚"},"floats":[1.0,19.990,10000000000.0,1e-05],"trap":"${limit}"}`

var pathCases = map[string]string{
	`limit`: `2`, `$.limit`: `2`, `$['limit']`: `2`, `['limit']`: `2`, ` limit `: `2`,
	`ship.zip-code`: `"10115"`, `ship['geo.lat']`: `52.5`, `ship[ "door no" ]`: `7`, `ship['it\'s']`: `1`,
	`ship.0`: `"zero"`, `ship.['city']`: `"Berlin"`, `地址.城市`: `"北京🚚"`, `地址['\u57ce\u5e02']`: `"北京🚚"`,
	`ship['city','absent','0']`: `{"city":"Berlin","0":"zero"}`, `$['tree','ship'].x`: `[1]`,
	`items[*]['qty','gift']`: `[{"qty":2,"gift":false},{"qty":1},{"qty":5}]`,

	`items[0].sku`: `"A-1"`, `items[-1].sku`: `"C-3"`, `grid[1][0]`: `3`, `items[0, 2, 9].sku`: `["A-1","C-3"]`,
	`days[1:3]`: `[20,30]`, `days[:2]`: `[10,20]`, `days[-2:]`: `[40,50]`, `days[:-3]`: `[10,20]`,
	`days[3:99]`: `[40,50]`, `days[-99:1]`: `[10]`, `days[3:1]`: `[]`,
	`items[*].tags`: `[["red","sale"],["blue"],[]]`, `items[*].tags[*]`: `["red","sale","blue"]`,
	`items.*.size.cm`: `[40]`, `items[*].note`: `[null]`, `地址.*`: `["北京🚚"]`,
	`tree..x`: `[1,2,3]`, `$..cm`: `[40]`, `grid..*`: `[[1,2],[3,4],1,2,3,4]`, `grid..[0]`: `[[1,2],1,3]`,
	`tree..['x','y']`: `[{"x":3,"y":4}]`, `$..[?(@.qty > 1)].sku`: `["A-1","C-3"]`,

	`absent`: `null`, `absent.x`: `null`, `note.x`: `null`, `key.x`: `null`, `items[5].sku`: `null`, `items.sku`: `null`,
	`ship[0]`: `null`, `absent[*].x`: `[]`, `items[*].colour`: `[]`, `items..colour`: `[]`, `limit[*]`: `[]`,
	`items[`: `null`, `items[*].shout()`: `null`,

	`days[?(@ >= 40)]`: `[40,50]`, `ship[?(@.city == 'Berlin')].city`: `["Berlin"]`,
	`items[?(@.qty < 3)].tags[0]`: `["red","blue"]`, `items[?(@.qty < 3)][0]`: `[]`,
	`ids[?(@ == 9007199254740993)]`: `[9007199254740993]`, `ids[?(@ < 9007199254740993)]`: `[9007199254740992]`,

	`values.length()`: `8`, `tree.size()`: `2`, `none.length()`: `0`, `key.length()`: `null`,
	`values.sum()`: `40.0`, `values.min()`: `2.0`, `values.max()`: `9.0`, `values.avg()`: `5.0`, `values.stddev()`: `2.0`,
	`none.sum()`: `null`, `none.max()`: `null`, `huge.sum()`: `null`, `$.sum($.items[*].qty, 2)`: `10.0`,
	`tree.keys()`: `["kid","x"]`, `days.keys()`: `null`, `values.first()`: `2`, `values.last()`: `9`, `none.first()`: `null`,
	`values.index(6)`: `7`, `values.index(-2)`: `7`, `values.index(8)`: `null`, `items.first().sku`: `"A-1"`,
	`parts.concat()`: `"eu-west"`, `$.concat($.key, "-", $.limit)`: `"city-2"`,
	`skus.append('x', 1, {"a":[]})`: `["A-1","C-3","x",1,{"a":[]}]`,
	`items[*].tags.length()`:        `[2,1,0]`, `items[*].tags.first()`: `["red","blue"]`, `items[*].qty.sum()`: `null`,
}

// filterCases give the first letters of the items that pass.
var filterCases = map[string]string{
	`@.sku == 'B-2'`: "B", `@.sku=="B-2"`: "B", `@.sku != 'B-2'`: "AC", `@.gift != true`: "ABC", `@.gift == false`: "A",
	`@.price < 9.5`: "C", `@.price<=9.5`: "AC", `@.price == 20.0`: "B", `@.sku > 'B'`: "BC", `@.qty > '1'`: "", `@.qty > -1`: "ABC",
	`@.qty == '5'`: "C", `'5' == @.qty`: "C", `@.qty === '5'`: "", `@.qty !== 5`: "AB", `@.size == null`: "AB",
	`@.qty > 1 && @.price >= 9.5`: "A", `@.qty == 1 || @.qty == 5`: "BC", `@.qty == 1 || @.qty == 5 && @.gift`: "B",
	`(@.qty == 2 || @.qty == 5) && @.gift`: "A", `!(@.qty > 1)`: "B",
	`@.gift`: "A", `@.note`: "B", `!@.gift`: "BC", `@['size'].cm > 10`: "C", `@.tags[?(@ == 'blue')]`: "B",
	`@.sku =~ /[ab]-.*/i`: "AB", `@.sku =~ /A/`: "", `@.sku =~ /A|B-2/`: "B", `@.sku =~ /(?!A).*/`: "BC",
	`@.sku =~ /A - 1 # first/x`: "A", `@.sku =~ /(?x)A-1#first/`: "A", `@.sku =~ /A # first/x`: "", `@.sku =~ /A-1 #/`: "",
	`@.sku =~ /(?i)c-3/`: "C", `@.sku =~ /[[:alpha:]]-1/`: "A", `@.qty =~ /[12]/`: "AB", `@.tags =~ /s.*/`: "A", `@.absent =~ /.*/`: "", `@.sku =~ /\/?A-\d/`: "A",
	`@.sku in ['A-1','C-3']`: "AC", `@.sku NIN ['A-1','C-3']`: "B", `@.sku in $.skus`: "AC", `@.sku in ${skus}`: "AC", `'red' in @.tags`: "A",
	`@.tags contains 'sale'`: "A", `@.sku contains '-3'`: "C", `@.tags subsetof ['blue','green']`: "BC",
	`@.tags anyof ['red','blue']`: "AB", `@.tags noneof ['red']`: "BC", `@.tags size 2`: "A", `@.sku size 3`: "ABC",
	`@.tags empty true`: "C", `@.tags empty false`: "AB", `@.tags.length() == 1`: "B",
	`@.tags == ['blue']`: "B", `@.size == {'cm': 40}`: "C", `@.qty > $.limit`: "C",
}

func decode(t testing.TB, text string) any {
	t.Helper()
	v, err := jsonv.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func expand(t testing.TB, template any, env *expr.Env) any {
	t.Helper()
	v, err := expr.Compile(template).Expand(env)
	if err != nil {
		t.Fatalf("%.80v: %v", template, err)
	}
	return v
}

func encode(v any) string { return string(jsonv.Encode(v)) }

func shopInEveryForm(t testing.TB) []any {
	return []any{decode(t, shop), jsonv.Raw(shop), jsonv.NewDoc([]byte(shop))}
}

func TestPaths(t *testing.T) {
	for _, root := range shopInEveryForm(t) {
		for path, want := range pathCases {
			if got := encode(expand(t, "${"+path+"}", &expr.Env{Root: root})); got != want {
				t.Errorf("%s of %T is %s, want %s", path, root, got, want)
			}
		}
		if encode(root) != shop {
			t.Errorf("expressions changed the %T that they read", root)
		}
	}
}

func TestFilters(t *testing.T) {
	for _, root := range shopInEveryForm(t) {
		for filter, want := range filterCases {
			skus, ok := jsonv.AsList(expand(t, "${items[?("+filter+")].sku}", &expr.Env{Root: root}))
			got := ""
			for _, sku := range skus {
				got += expr.Text(sku)[:1]
			}
			if !ok || got != want {
				t.Errorf("%s of %T selects %q (a list: %v), want %q", filter, root, got, ok, want)
			}
		}
	}
}

func TestAppendLeavesSpareCapacityAlone(t *testing.T) {
	env := &expr.Env{Root: jsonv.NewObject("list", append(make([]any, 0, 8), "a"))}
	if got := encode(expand(t, []any{"${list.append(1)}", "${list.append(2)}"}, env)); got != `[["a",1],["a",2]]` {
		t.Errorf("got %s", got)
	}
}

func TestInvalidPathsNameTheCauseAndThePlace(t *testing.T) {
	for path, want := range map[string]string{
		``:                  "blank",
		`a.`:                "expected a name at character 3",
		`a...b`:             "expected a name at character 4",
		`地址.城 市`:            `unexpected " " at character 5`,
		`$a`:                `unexpected "a" at character 2`,
		`a[0`:               `expected "]" at character 4`,
		`a[b]`:              "expected an index",
		`a[1,]`:             "expected an index",
		`a[1-]`:             "invalid index at character 3",
		`a['b]`:             "unclosed ' at character 3",
		`a[?(@.b = 1)]`:     "expected an operator at character 9",
		`a[?(1)]`:           "expected an operator",
		`a[?(@.b == c)]`:    "expected a path",
		`a[?(@.b =~ /(/)]`:  "invalid pattern",
		`a[?(@.b =~ 'c')]`:  "expected a /pattern/",
		`a.length(`:         "expected a path",
		`workflow.secrets.`: "a name must follow",
		`workflow.env.a[`:   "expected an index",
	} {
		uses := expr.Uses("${" + path + "}")
		if len(uses) != 1 || uses[0].Err == nil || !strings.Contains(uses[0].Err.Error(), want) {
			t.Errorf("%s gives %v, want %q", path, uses, want)
		}
	}
}
