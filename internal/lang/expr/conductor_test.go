package expr_test

import (
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const comparedInput = `{"items":[{"sku":"A-1","qty":2,"price":9.5,"tags":["red","sale"],"gift":false},` +
	`{"sku":"B-2","qty":1,"price":20,"tags":["blue"],"note":null},` +
	`{"sku":"C-3","qty":5,"price":3.25,"tags":[],"size":{"cm":40}}],` +
	`"days":[10,20,30,40,50],"none":[],"note":null,` +
	`"ship":{"zip-code":"10115","geo.lat":52.5,"city":"Tromsø","door no":7,"@type":"home","$id":1,"2":"two"},` +
	`"names":["Zoë","ann","Bob"],"nums":["1","2"],"mixed":[1,"a",null,true,{"k":1},[2]],` +
	`"big":1790123456789012345,"small":0.00001,"large":25000000.5,"whole":3.0,"key":"city","at":1,"json":"{\"a\":1}","nested":{"z":{"id":1},"a":{"id":2}}}`

// compared were given to Conductor 3.32.1 too, and a comment has its answer where that differs.
var compared = []struct{ text, want string }{
	{`${workflow.input.items[0].tags[-1]}`, `"sale"`},
	{`${workflow.input.items[-4]}`, `null`},
	{`${workflow.input.items[1:].sku}`, `["B-2","C-3"]`},
	{`${workflow.input.items[:0]}`, `[]`},
	{`${workflow.input.days[::2]}`, `[10,20,30,40,50]`}, // Conductor: refused
	{`${workflow.input.days[1:4:2]}`, `[20,30,40]`},
	{`${workflow.input.days[-2:-1]}`, `[40]`},
	{`${workflow.input.days[0,0,-1]}`, `[10,10,50]`},
	{`${workflow.input.days[ 1 ]}`, `20`},
	{`${workflow.input.days.1}`, `null`},
	{`${workflow.input.days['1']}`, `null`},
	{`${workflow.input.days[*]}`, `[10,20,30,40,50]`},
	{`${workflow.input.days.length}`, `null`},
	{`${workflow.input.days.length()}`, `5`},
	{`${workflow.input.items[*].tags.length()}`, `[2,1,0]`},
	{`${workflow.input.items[?(@.qty > 1)].length()}`, `[5,5]`},
	{`${workflow.input.items[*].qty.sum()}`, `null`},
	{`${workflow.input.items..qty.sum()}`, `null`},
	{`${workflow.input.days.avg()}`, `30.0`},
	{`${workflow.input.days.max()}`, `50.0`},
	{`${workflow.input.nums.sum()}`, `null`},
	{`${workflow.input.none.length()}`, `0`},
	{`${workflow.input.note.length()}`, `null`},
	{`${workflow.input.ship.city.length()}`, `null`},
	{`${workflow.input.nested.keys()}`, `["z","a"]`},
	{`${workflow.input.nested.*.id}`, `[1,2]`},
	{`${workflow.input.nested..id}`, `[1,2]`},
	{`${workflow.input.ship['zip-code','city']}`, `{"zip-code":"10115","city":"Tromsø"}`},
	{`${workflow.input.ship.@type}`, `"home"`},
	{`${workflow.input.ship.$id}`, `1`},
	{`${workflow.input.ship.2}`, `"two"`},
	{`${workflow.input.ship["geo.lat"]}`, `52.5`},
	{`${workflow.input.ship.door no}`, `refused`},
	{`${workflow.input.ship.}`, `refused`},
	{`${workflow.input..cm}`, `[40]`},
	{`${workflow.input.json.a}`, `null`},
	{`${workflow.input.items[?(@.gift)].sku}`, `["A-1"]`},
	{`${workflow.input.items[?(!@.gift)].sku}`, `["B-2","C-3"]`},
	{`${workflow.input.items[?(@.gift == false)].sku}`, `["A-1"]`},
	{`${workflow.input.items[?(@.note == null)].sku}`, `["A-1","B-2","C-3"]`},
	{`${workflow.input.items[?(@.note != null)].sku}`, `[]`},
	{`${workflow.input.items[?(@.price == 20.0)].sku}`, `["B-2"]`},
	{`${workflow.input.items[?(@.qty == '2')].sku}`, `["A-1"]`},
	{`${workflow.input.items[?(@.sku > 'A-1' && @.qty <= 1 || @.size.cm == 40)].sku}`, `["B-2","C-3"]`},
	{`${workflow.input.items[?(@.tags[0] == "red")].sku}`, `["A-1"]`},
	{`${workflow.input.items[?('red' in @.tags)].sku}`, `["A-1"]`},
	{`${workflow.input.items[?(@.tags empty true)].sku}`, `["C-3"]`},
	{`${workflow.input.items[?(@.tags.length() > 0)].sku}`, `["A-1","B-2"]`},
	{`${workflow.input.items[?(@.tags anyof ['blue','x'])].sku}`, `["B-2"]`},
	{`${workflow.input.items[?(@.sku nin ['A-1'])].sku}`, `["B-2","C-3"]`},
	{`${workflow.input.items[?(@.sku =~ /a-\d/i)].sku}`, `["A-1"]`},
	{`${workflow.input.items[?(@.qty == $.workflow.input.at)].sku}`, `["B-2"]`},
	{`${workflow.input.items[?(@.qty == ${workflow.input.at})].sku}`, `["B-2"]`},
	{`${workflow.input.items[?(@.sku == 'none')].qty}`, `[]`},
	{`${workflow.input.items[?(@.qty > 1)][0]}`, `[]`},
	{`${workflow.input.items[?(@.qty > 1)].sku.first()}`, `null`},
	{`${workflow.input.items[?(@.qty = 2)]}`, `refused`},
	{`${workflow.input.names[?(@ =~ /\w+/)]}`, `["ann","Bob"]`},
	{`${workflow.input.names[?(@ =~ /\p{L}+/)]}`, `["Zoë","ann","Bob"]`}, // Conductor: refused
	{`${workflow.input.names[?(@ =~ /\p{Alpha}+/)]}`, `refused`},
	{`${workflow.input.names[?(@ =~ /(?!Z).*/)]}`, `["ann","Bob"]`},
	{`${workflow.input.names[?(@ =~ /.(.)\1/)]}`, `["ann"]`},
	{`${workflow.input.names[?(@ =~ /ZOË/i)]}`, `["Zoë"]`}, // Conductor: []
	{`${workflow.input.names[?(@ contains 'o')]}`, `["Zoë","Bob"]`},
	{`${workflow.input.mixed[?(@ > 0)]}`, `[1]`},
	{`${workflow.input.mixed[?(@.k)]}`, `[{"k":1}]`},
	{`${workflow.input.ship.${workflow.input.key}}`, `"Tromsø"`},
	{`${workflow.input.days[${workflow.input.at}]}`, `20`},
	{`${workflow.input.names.concat()}`, `"ZoëannBob"`},
	{`${workflow.input.days.first()}`, `10`},
	{`${workflow.input.days.index(-1)}`, `50`},
	{`${ workflow.input.at }`, `1`}, // Conductor: refused
	{`${workflow.input.at}${workflow.input.at}`, `"11"`},
	{` ${workflow.input.at}`, `" 1"`},
	{`n=${workflow.input.big} ${workflow.input.small} ${workflow.input.large} ${workflow.input.whole}`, `"n=1790123456789012345 1.0E-5 2.50000005E7 3.0"`},
	{`x ${workflow.input.mixed}`, `"x [1, a, null, true, {k=1}, [2]]"`},
	{`x ${workflow.input.nested}`, `"x {z={id=1}, a={id=2}}"`},
	{`x ${workflow.input.items[*].sku} ${workflow.input.items[*].size}`, `"x [\"A-1\",\"B-2\",\"C-3\"] [{\"cm\":40}]"`},
	{`x ${workflow.input.none} ${workflow.input.note} ${workflow.input.absent} ${workflow.input.absent[*]}`, `"x [] null null []"`},
	{`$${workflow.input.at} $$${workflow.input.at} $ {x} $x`, `"${workflow.input.at} $${workflow.input.at} $ {x} $x"`},
	{`${workflow.input.at} ${workflow.input.key`, `"1 ${workflow.input.key"`},
	{`{"city": "${workflow.input.ship.city}"}`, `"{\"city\": \"Tromsø\"}"`},
}

func TestAnswersComparedWithConductor(t *testing.T) {
	env := &expr.Env{Root: jsonv.Raw(`{"workflow":{"input":` + comparedInput + `}}`)}
	for _, c := range compared {
		got := string(jsonv.Encode(expand(t, c.text, env)))
		if slices.ContainsFunc(expr.Uses(c.text), func(use expr.Use) bool { return use.Err != nil }) {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s gives %s, want %s", c.text, got, c.want)
		}
	}
}
