package document

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var pieces = []string{
	"no", "Yes", "on", "y", "~", "null", "Null", "true", "1e3", "007", "0x1F", "1_000", "12:30", "2026-01-02", ".inf", "1.5", "30s", "<<", "=", "---", "...",
	"a", "b c", "${x.output.y}", "$.a > 1 ? 'x' : \"y\"", "http://h/p#f", " ", "  ", "\n", "\n", "\n", "\n  ", "\t", "\r", "\x00", "\x1b", "\x7f",
	":", ": ", "#", " #", "-", "- ", "? ", ",", "[", "]", "{", "}", "&", "*", "!", "|", ">", "%", "@", "`", "'", "''", `"`, `\`, `\n`, "_",
	"é", "订单", "😀", "\u0085", "\u00a0", "\u2028", "\ufeff", "\U000e0001",
}

var numbers = []jsonv.Number{"0", "-0", "1.0", "1.10", "1e3", "1E+400", "-2.5e-7", "12345678901234567890123", "0.1000000000000000055511"}

func anyText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(6) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func anyValue(r *rand.Rand, depth int) any {
	switch choice := r.IntN(10); {
	case choice < 2 && depth > 0:
		list := make([]any, r.IntN(4))
		for i := range list {
			list[i] = anyValue(r, depth-1)
		}
		return list
	case choice < 5 && depth > 0:
		object := jsonv.NewObject()
		for range r.IntN(4) {
			object.Set(anyText(r), anyValue(r, depth-1))
		}
		return object
	case choice == 5:
		return []any{nil, true, false, numbers[r.IntN(len(numbers))]}[r.IntN(4)]
	}
	return anyText(r)
}

func readsBack(t *testing.T, value any) {
	t.Helper()
	text := YAML(value)
	documents, err := Parse("a.yaml", bytes.NewReader(text))
	if err != nil || len(documents) != 1 {
		t.Errorf("%d documents, %v, from\n%.2000s", len(documents), err, text)
	} else if got, want := jsonv.Encode(documents[0].Value), jsonv.Encode(value); !bytes.Equal(got, want) {
		t.Errorf("read %.500s\nwant %.500s\nfrom\n%.2000s", got, want, text)
	}
}

func TestYAMLReadsBackAsTheSameValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < 20_000 && !t.Failed(); i++ {
		readsBack(t, jsonv.NewObject("first", anyValue(r, 3), anyText(r), anyValue(r, 1)))
	}
	wide := jsonv.NewObject()
	for i := range maxYAMLKeys + 1 {
		wide.Set(strconv.Itoa(i), anyValue(r, 0))
	}
	readsBack(t, jsonv.NewObject("wide", wide))
}

func TestYAMLIsAsAPersonWouldWriteIt(t *testing.T) {
	value, _ := jsonv.Decode([]byte(`{"z":"no","a":["x",1.10],"script":"if (a) {\n  b\n}\n","tasks":[[{"in":"${a.b}","n":{}}]]}`))
	const want = `z: "no"
a: [x, 1.10]
script: |
  if (a) {
    b
  }
tasks:
  - - in: ${a.b}
      "n": {}
`
	if got := string(YAML(value)); got != want {
		t.Errorf("got\n%s", got)
	}
}
