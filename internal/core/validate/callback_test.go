package validate_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
)

func TestWebURLs(t *testing.T) {
	for text, want := range map[string]bool{
		"https://ops.test": true, "http://ops.test:65535/a?b": true, "http://ops.test:/": true, "http://[2001:db8::1]/": true,
		"http://:80/": false, "http://ops.test:65536/": false, "ops.test": false, "ftp://ops.test": false, "http://a b": false,
	} {
		if validate.IsWebURL(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
