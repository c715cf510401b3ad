package jsonv_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func wantJSON(t *testing.T, v any, want string) {
	t.Helper()
	if got := string(jsonv.Encode(v)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func nested(levels int) []byte {
	return []byte(strings.Repeat("[", levels) + strings.Repeat("]", levels))
}

// onlyMembers fails the test if it is assembled.
type onlyMembers struct{ t *testing.T }

func (onlyMembers) Member(key string) (any, bool) { return key, key != "absent" }

func (l onlyMembers) Object() *jsonv.Object {
	l.t.Error("the lazy object was assembled")
	return nil
}

func TestDecodeKeepsOrderAndNumberText(t *testing.T) {
	for in, want := range map[string]string{
		` {"z": 1.0, "a": [12345678901234567890123, 1e-05, null, true]} `: `{"z":1.0,"a":[12345678901234567890123,1e-05,null,true]}`,
		`{"a":1,"b":2,"\u0061":3}`:                                        `{"a":3,"b":2}`,
		"\"a\xffb\"":                                                      "\"a\ufffdb\"",
		`"\ud800 <&> \ud83d\ude9a"`:                                       "\"\ufffd <&> 🚚\"",
		`[[],{}]`:                                                         `[[],{}]`,
	} {
		v, err := jsonv.Decode([]byte(in))
		if err != nil {
			t.Fatalf("%s: %v", in, err)
		}
		wantJSON(t, v, want)
	}
}

func TestDecodeRefusesWhatIsNotOneValue(t *testing.T) {
	for _, in := range []string{"", " ", "{", "[1,", "[1,]", `{"a"}`, `{1:2}`, "[}", "]", "1 2", "{} x", "01", "NaN"} {
		if v, err := jsonv.Decode([]byte(in)); err == nil {
			t.Errorf("%q decoded as %v", in, v)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	deepest, err := jsonv.Decode(nested(jsonv.MaxDepth))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := jsonv.Decode(nested(jsonv.MaxDepth + 1)); !errors.Is(err, jsonv.ErrTooDeep) {
		t.Errorf("one level more decodes with %v", err)
	}
	for _, v := range []any{deepest, jsonv.Raw(nested(jsonv.MaxDepth)), jsonv.NewDoc(nested(jsonv.MaxDepth))} {
		if _, err := jsonv.EncodeLimit(v, 1<<20); err != nil {
			t.Errorf("%T: %v", v, err)
		}
		if _, err := jsonv.EncodeLimit(jsonv.NewObject("a", v), 1<<20); !errors.Is(err, jsonv.ErrTooDeep) {
			t.Errorf("%T one level down encodes with %v", v, err)
		}
	}
	brackets := jsonv.Raw(`"` + strings.Repeat("[", 5000) + `"`)
	if _, err := jsonv.EncodeLimit(brackets, 1<<20); err != nil {
		t.Errorf("brackets in a string count as depth: %v", err)
	}
}

func TestEncodeLimitStopsEarly(t *testing.T) {
	var v any = "x"
	for range 100 {
		v = []any{v, v}
	}
	if _, err := jsonv.EncodeLimit(v, 4096); !errors.Is(err, jsonv.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestEmptyBytesAndNilReadAsEmptyObject(t *testing.T) {
	for _, v := range []any{jsonv.NewDoc(nil), jsonv.Raw{}, (*jsonv.Doc)(nil), (*jsonv.Object)(nil)} {
		wantJSON(t, v, "{}")
		if o, ok := jsonv.AsObject(v); !ok || o.Len() != 0 || o.Clone() == nil {
			t.Errorf("%T is not an empty object", v)
		}
		if _, ok := jsonv.Member(v, "a"); ok || jsonv.IsNull(v) {
			t.Errorf("%T has a member or is null", v)
		}
	}
}

func TestAccessorsLeaveALazyUnassembled(t *testing.T) {
	lazy := onlyMembers{t}
	if v, ok := jsonv.Member(lazy, "a"); !ok || v != "a" {
		t.Errorf("got %v, %v", v, ok)
	}
	_, list := jsonv.AsList(lazy)
	_, text := jsonv.AsString(lazy)
	_, number := jsonv.AsInt(lazy)
	if list || text || number || jsonv.IsNull(lazy) {
		t.Error("an object reads as another kind")
	}
}

func TestMemberOfEncodedObjectTakesTheLastDuplicate(t *testing.T) {
	data := []byte(`{"a":1,"b":{"a":2},"\u0061":[3]}`)
	for _, v := range []any{jsonv.Raw(data), jsonv.NewDoc(data)} {
		member, _ := jsonv.Member(v, "a")
		wantJSON(t, member, "[3]")
		wantJSON(t, v, string(data))
	}
}

func TestReadersShareEncodedBytes(t *testing.T) {
	data := []byte(`{"a":{"b":"c"}}`)
	for _, v := range []any{jsonv.Raw(data), jsonv.NewDoc(data)} {
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				a, _ := jsonv.Member(v, "a")
				if b, _ := jsonv.Member(a, "b"); b != "c" {
					t.Errorf("got %v", b)
				}
			})
		}
		readers.Wait()
	}
}

func TestAsInt(t *testing.T) {
	for in, want := range map[string]int64{`7`: 7, `-7.9`: -7, `1e3`: 1000, `"42"`: 42, `" 5 "`: 5, `9007199254740993`: 9007199254740993} {
		if got, ok := jsonv.AsInt(jsonv.Raw(in)); !ok || got != want {
			t.Errorf("%s: got %d, %v", in, got, ok)
		}
	}
	for _, in := range []string{`null`, `true`, `""`, `"NaN"`, `"0x1p4"`, `"1_0"`, `[1]`, `1e30`, `9223372036854775808`} {
		if got, ok := jsonv.AsInt(jsonv.Raw(in)); ok {
			t.Errorf("%s reads as %d", in, got)
		}
	}
}

func TestFloatHasJavaForm(t *testing.T) {
	for f, want := range map[float64]string{
		0: "0.0", 1: "1.0", -19.99: "-19.99", 9999999: "9999999.0", 1e7: "1.0E7", 2.5e7: "2.5E7",
		0.001: "0.001", 1e-5: "1.0E-5", math.Inf(1): "null",
	} {
		wantJSON(t, jsonv.Float(f), want)
	}
}

func TestGoTypesAndJSONLibraries(t *testing.T) {
	o := jsonv.NewObject("i", 1, "l", int64(2), "f", 3.0, "s", []string{"a"}, "none", []any(nil))
	const want = `{"i":1,"l":2,"f":3.0,"s":["a"],"none":[]}`
	wantJSON(t, o, want)
	got, err := json.Marshal([]any{o, jsonv.Int(1), jsonv.Raw("[]"), jsonv.NewDoc(nil)})
	if err != nil || string(got) != "["+want+",1,[],{}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMask(t *testing.T) {
	const in = `{"pin":{"x":1},"cards":[{"p\u0069n":2,"name":"pin"}]}`
	doc := jsonv.NewDoc([]byte(in))
	opened := jsonv.Open(doc)
	for _, v := range []any{doc, opened} {
		wantJSON(t, jsonv.Mask(v, []string{"pin"}), `{"pin":"***","cards":[{"pin":"***","name":"pin"}]}`)
		wantJSON(t, v, in)
	}
}

func TestCloneIsIndependent(t *testing.T) {
	o := jsonv.NewObject()
	for i := range 40 {
		o.Set(fmt.Sprint(i), jsonv.Int(int64(i)))
	}
	before := string(jsonv.Encode(o))
	clone := o.Clone()
	clone.Delete("0")
	clone.Set("1", nil)
	clone.Set("new", nil)
	wantJSON(t, o, before)
	if v, _ := o.Get("39"); v != jsonv.Int(39) || slices.Contains(clone.Keys(), "0") {
		t.Errorf("got %v and keys %v", v, clone.Keys())
	}
}
