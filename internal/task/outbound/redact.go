package outbound

import (
	"regexp"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// RedactReply applies redact to the body of an error. In JSON it also finds a value that the server has escaped in its own way,
// and a hidden number becomes a text, so that the rest can still be read.
func RedactReply(body []byte, redact func(string) string) string {
	plain, isJSON := jsonv.Unescaped(body)
	if !isJSON {
		return redact(string(body))
	}
	hidden := redact(string(plain))
	if hidden == string(plain) {
		return redact(string(body))
	}
	return textOrStars.ReplaceAllStringFunc(hidden, func(token string) string {
		if strings.HasPrefix(token, `"`) {
			return token
		}
		return `"` + token + `"`
	})
}

// textOrStars matches a string of JSON, or what is left of another value in which something was hidden.
var textOrStars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+.\w]*\*[-+.\w*]*`)
