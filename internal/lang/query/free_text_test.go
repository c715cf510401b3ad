package query_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/query"
)

func TestFreeTextMatchesWithinOneUnmaskedValue(t *testing.T) {
	const plain = `{"customer":"Åsa Lindqvist","said":"a \"b\" C:\\dir a\/b","order":4711,"card":{"pin":["s3cret"]},"none":null`
	for _, payload := range []string{plain + `}`, plain + `,"city":"Malm\u00f6"}`} {
		for text, want := range map[string]bool{
			"lindq": true, "ÅSA l": true, "Lindq*": true, "*qvist": true, "åsa*vist": true, "vist*åsa": false, "Lindq*4711": false,
			`"b"`: true, `c:\dir`: true, "a/b": true, `\"b`: false, "471": true, "order=4711": true, "customer=*vist": true, "order=5": false,
			"customer": false, "null": false, "s3cret": false, "pin=*": false, "malmö": len(payload) > len(plain)+1, "u00f6": false,
		} {
			if got := query.ParseFreeText(text).InJSON([]byte(payload), []string{"pin"}); got != want {
				t.Errorf("%s in %s: got %t", text, payload, got)
			}
		}
	}
	for _, text := range []string{"", " * ", "**"} {
		if !query.ParseFreeText(text).In() {
			t.Errorf("%q does not match everything", text)
		}
	}
}
