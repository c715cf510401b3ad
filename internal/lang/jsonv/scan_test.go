package jsonv_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const scanned = `{"a":"é\"\\\u00e9\ud83d\ude00😀","p\u0069n":{"x":[1,2]},"list":[-1.5e3,"b",{"pin":"s"},[],null,true],"o":{},"last":"z"}`

func TestEveryStartOfAnObjectCanBeClosed(t *testing.T) {
	for end := 1; end <= len(scanned); end++ {
		if closed := jsonv.Close([]byte(scanned[:end])); !json.Valid(closed) {
			t.Errorf("%s is closed as %s", scanned[:end], closed)
		}
	}
	for head, want := range map[string]string{
		`{"a":["one","tw`: `{"a":["one","tw"]}`, `{"a":{"b":"é\u00`: `{"a":{"b":"é"}}`, `{"a":1,"lon`: `{"a":1}`, scanned: scanned,
	} {
		if closed := string(jsonv.Close([]byte(head))); closed != want {
			t.Errorf("%s is closed as %s", head, closed)
		}
	}
}

func TestMaskEncodedAgreesWithMask(t *testing.T) {
	for _, keys := range [][]string{nil, {"pin"}, {"a", "last"}, {"x", "o", "list"}, {"b"}} {
		got, err := jsonv.Decode(jsonv.MaskEncoded([]byte(scanned), keys))
		if want := jsonv.Encode(jsonv.OpenAll(jsonv.Mask(jsonv.Raw(scanned), keys))); err != nil || string(jsonv.Encode(got)) != string(want) {
			t.Errorf("%v: got %s and %v, want %s", keys, jsonv.Encode(got), err, want)
		}
	}
}

func TestAnyLeafVisitsTheUnskippedValues(t *testing.T) {
	var leaves []string
	jsonv.AnyLeaf([]byte(scanned), []string{"pin"}, func(name, value []byte) bool {
		leaves = append(leaves, fmt.Sprintf("%s=%s", name, value))
		return false
	})
	if got, want := strings.Join(leaves, " "), `a=é"\é😀😀 =-1.5e3 =b =true last=z`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASharerKeepsALongValueOnce(t *testing.T) {
	var sharer jsonv.Sharer
	text := strings.Repeat("x", 100_000)
	for i := range 10 {
		value := jsonv.NewObject("n", i, "text", text, "in", []any{jsonv.Raw(`["` + text + `"]`)})
		pieces, err := sharer.Encode(value, 1<<20)
		if err != nil || !bytes.Equal(bytes.Join(pieces, nil), jsonv.Encode(value)) {
			t.Fatalf("the pieces make another value, or: %v", err)
		}
		if _, err := sharer.Encode(value, 2*len(text)); !errors.Is(err, jsonv.ErrTooLarge) {
			t.Fatalf("past the limit: %v", err)
		}
	}
	if sharer.Bytes > 2*len(text)+1000 {
		t.Errorf("it has made %d bytes", sharer.Bytes)
	}
}
