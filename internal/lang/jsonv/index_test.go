package jsonv

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// What only counts quotes and brackets must agree with the decoder, and must not panic on anything else.
func FuzzIndex(f *testing.F) {
	long := strings.Repeat("x", 22)
	for _, seed := range []string{
		`1`, `"a"`, `[]`, `{}`, `[[],{},[null,true,false,-1.5e3]]`, `{"a":1,"b":{"a":"]"},"a":[2]}`, ` { "a" : [ 1 , "b c" ] } `, "{\"\xff\":\"\xfe\"}",
		`{"\u0061\"":"\ud800\\","":":"}`, `["` + long + `\"[","` + long + `x\\","` + long + `xx\\\"{"]`, `["a`, `]`, `"\`, `{"a":`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := new(Index).Load(data)
		depth, compact := depthOf(data), IsCompact(data)
		want, invalid := Decode(data)
		if invalid != nil {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := Encode(root.Decode(Whole)); !bytes.Equal(got, Encode(want)) {
			t.Errorf("got %s, want %s", got, Encode(want))
		}
		compacted := jsontext.Value(bytes.Clone(data))
		if _ = compacted.Compact(); compact != bytes.Equal(compacted, data) {
			t.Errorf("IsCompact is %v", compact)
		}
		deepest := 0
		d := newDecoder(data)
		defer d.release()
		for ok := true; ok; _, _, ok = d.step() {
			deepest = max(deepest, d.StackDepth())
		}
		if depth != deepest {
			t.Errorf("the depth is %d, want %d", depth, deepest)
		}
	})
}

func TestADocOfAnObjectReadsAsItsJSON(t *testing.T) {
	large := NewDoc([]byte(`["` + strings.Repeat("x", 2000) + `"]`))
	value := NewObject("n", 1, "large", large, "text", NewDoc([]byte(`"a"`)), "bad\xff", []string{"b"}, "none", (*Doc)(nil))
	data := Encode(value)
	doc := DocOf(data, value)
	if shared, _ := Member(doc, "large"); shared != large {
		t.Error("the large member is not shared")
	}
	n, _ := Member(doc, "n")
	text, _ := Member(doc, "text")
	if _, found := Member(doc, "bad\uFFFD"); !found || n != Number("1") || text != "a" || !bytes.Equal(Encode(Open(doc)), data) {
		t.Errorf("got %s", Encode(Open(doc)))
	}
}

func TestADocsDepthCountsWhereverItStands(t *testing.T) {
	doc := NewDoc([]byte(strings.Repeat("[", MaxDepth-1) + `"padding"` + strings.Repeat("]", MaxDepth-1)))
	if _, err := EncodeLimit([]any{doc}, 1<<20); err != nil {
		t.Error(err)
	}
	if _, err := EncodeLimit([]any{[]any{doc}}, 1<<20); !errors.Is(err, ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}
