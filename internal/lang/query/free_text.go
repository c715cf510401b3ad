package query

import (
	"bytes"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// FreeText is looked for within single values, in any case. It lists the texts between its stars, which stand for any text.
// One that is empty matches everything.
type FreeText [][]byte

// ParseFreeText takes any text.
func ParseFreeText(text string) FreeText {
	return bytes.FieldsFunc([]byte(strings.ToLower(strings.TrimSpace(text))), func(r rune) bool { return r == '*' })
}

// In reports whether one of the values matches.
func (f FreeText) In(values ...string) bool {
	return len(f) == 0 || slices.ContainsFunc(values, func(value string) bool { return f.matches([]byte(value)) })
}

func (f FreeText) matches(value []byte) bool {
	rest := bytes.ToLower(value)
	for _, text := range f {
		var found bool
		if _, rest, found = bytes.Cut(rest, text); !found {
			return false
		}
	}
	return true
}

func (f FreeText) hasAny(characters string) bool {
	return slices.ContainsFunc(f, func(text []byte) bool { return bytes.ContainsAny(text, characters) })
}

// InJSON reports whether a value in a payload matches, outside the masked keys and the credentials of callbacks.
// A text with an equals sign is also tried on key=value, which is how a summary shows a member.
func (f FreeText) InJSON(data []byte, masked []string) bool {
	pairs := f.hasAny("=")
	// Most payloads can be ruled out unparsed, unless they may spell the text in another way.
	spelledAlike := !pairs && !f.hasAny("\"\\/\b\f\n\r\t") && !bytes.Contains(data, []byte(`\u`))
	if spelledAlike && !f.matches(data) {
		return false
	}
	return jsonv.AnyLeaf(conceal.Within(data), masked, func(name, value []byte) bool {
		if pairs && name != nil {
			value = slices.Concat(name, []byte("="), value)
		}
		return f.matches(value)
	})
}
