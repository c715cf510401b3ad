package outbound

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// RedactReply applies redact to the body of an error. In JSON it also finds a value that the server has escaped in its own way,
// and a hidden number becomes a text, so that the rest can still be read.
func RedactReply(body []byte, redact func(string) string) string {
	plain := jsontext.Value(bytes.Clone(body))
	if plain.Format(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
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
