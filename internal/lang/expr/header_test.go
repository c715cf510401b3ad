package expr_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestOnlyAReplysHeadersAreFoundInAnyCase(t *testing.T) {
	root := jsonv.Raw(`{"call":{"output":{"response":{"headers":{"ETag":["1"]},"body":{"headers":{"ETag":["2"]}}}}}}`)
	for path, want := range map[string]string{
		"headers.etag[0]": `"1"`, "headers['Etag'][0]": `"1"`, "headers.Age": `null`, "body.headers.etag[0]": `null`, "Headers.ETag": `null`,
	} {
		got, err := expr.Compile("${call.output.response." + path + "}").Expand(&expr.Env{Root: root})
		if text := string(jsonv.Encode(got)); text != want || err != nil {
			t.Errorf("%s: %s, %v", path, text, err)
		}
	}
}
