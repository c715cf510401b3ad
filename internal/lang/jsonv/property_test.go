package jsonv_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func standardValues(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(),
	}
	if depth > 0 {
		below := standardValues(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(below, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), below, 0, 20).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func standardDecode(t rapid.TB, data []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

// toStandard reads v through the accessors, one level at a time.
func toStandard(v any) any {
	switch opened := jsonv.Open(v).(type) {
	case jsonv.Number:
		return json.Number(opened)
	case []any:
		list := []any{}
		for _, item := range opened {
			list = append(list, toStandard(item))
		}
		return list
	case *jsonv.Object:
		object := map[string]any{}
		for _, key := range opened.Keys() {
			member, _ := jsonv.Member(v, key)
			object[key] = toStandard(member)
		}
		return object
	default:
		return opened
	}
}

func TestEveryFormAgreesWithEncodingJSON(t *testing.T) {
	values := standardValues(3)
	rapid.Check(t, func(t *rapid.T) {
		data, err := json.Marshal(values.Draw(t, "value"))
		if err != nil {
			t.Fatal(err)
		}
		want := standardDecode(t, data)
		decoded, err := jsonv.Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range []any{decoded, jsonv.Raw(data), jsonv.NewDoc(data), jsonv.Open(jsonv.Raw(data))} {
			encoded := jsonv.Encode(v)
			if !reflect.DeepEqual(toStandard(v), want) || !reflect.DeepEqual(standardDecode(t, encoded), want) {
				t.Fatalf("%T of %s encodes as %s", v, data, encoded)
			}
			if got, err := jsonv.EncodeLimit(v, len(encoded)); err != nil || !bytes.Equal(got, encoded) {
				t.Fatalf("at the limit: %s, %v", got, err)
			}
			if _, err := jsonv.EncodeLimit(v, len(encoded)-1); !errors.Is(err, jsonv.ErrTooLarge) {
				t.Fatalf("past the limit: %v", err)
			}
		}
	})
}

func TestObjectIsAnOrderedMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, values, order := jsonv.NewObject(), map[string]any{}, []string{}
		for i, n := range rapid.SliceOfN(rapid.IntRange(-20, 60), 100, 200).Draw(t, "edits") {
			key := strconv.Itoa(max(n, -n))
			if n < 0 {
				o.Delete(key)
				delete(values, key)
				order = slices.DeleteFunc(order, func(k string) bool { return k == key })
				continue
			}
			if values[key] == nil {
				order = append(order, key)
			}
			o.Set(key, i)
			values[key] = i
		}
		if !slices.Equal(o.Keys(), order) {
			t.Fatalf("keys %v, want %v", o.Keys(), order)
		}
		for n := range 61 {
			key := strconv.Itoa(n)
			if got, ok := o.Get(key); got != values[key] || ok != (got != nil) {
				t.Fatalf("%s is %v, want %v", key, got, values[key])
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.0,"\ud800",null],"a":{}}`, "\"\xff\"", `[1,]`, `-`, ` 1 `, `{}{}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := jsonv.Decode(data)
		if errors.Is(err, jsonv.ErrTooDeep) {
			return
		}
		if json.Valid(data) != (err == nil) {
			t.Fatalf("encoding/json disagrees with %v", err)
		}
		if err == nil && !reflect.DeepEqual(toStandard(v), standardDecode(t, data)) {
			t.Fatalf("decoded as %s", jsonv.Encode(v))
		}
	})
}

var payload = []byte(`{"id":"o-1","total":19.99,"ship":{"city":"Berlin","zip":"10115"},"items":[{"sku":"A-1","qty":2},{"sku":"B-2","qty":1}]}`)

func BenchmarkDecode(b *testing.B) {
	for b.Loop() {
		if _, err := jsonv.Decode(payload); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMemberOfRaw(b *testing.B) {
	for b.Loop() {
		jsonv.Member(jsonv.Raw(payload), "total")
	}
}
