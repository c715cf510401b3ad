package render

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestErrorsQuoteNoSecretOrMaskedValue(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"sk-live-0123456789", "bad key sk-live-0123456789!", "bad key ***!"},
		{"sk-live-0123456789", `Cannot iterate over string ("sk-live-012...")`, `Cannot iterate over string ("***...")`},
		{"sk-live-0123456789", "cut at sk-live-0", "cut at ***"},
		{"a b/c", "GET /?key=a+b%2Fc failed", "GET /?key=*** failed"},
		{"[" + strings.Repeat(`"*",`, 50) + `"*"]`, "2 * 3", "2 *** 3"},
		{"unused", "card 4111111111111111 of ada, cvc 12", "card *** of ada, cvc 12"},
	} {
		input := jsonv.Raw(`{"key":"${workflow.secrets.K}","name":"ada","all":[{"card":{"number":4111111111111111,"cvc":12}}]}`)
		revealed := Reveal(input, []string{"K"}, func(string) (string, bool) { return c.secret, true })
		revealed.Masked = []string{"card"}
		if got := revealed.Redact(c.text); got != c.want {
			t.Errorf("%q reads %q, want %q", c.text, got, c.want)
		}
	}
}
