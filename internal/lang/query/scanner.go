package query

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

var (
	word         = regexp.MustCompile(`^[\pL\pN_.]+`)
	tagName      = regexp.MustCompile(`^(labels|skills)\.[^\s=!<>()"']+`)
	bareValueEnd = regexp.MustCompile(`[,)]|\s(AND|OR)(\s|\(|$)|$`)
)

// scanner reads tokens on demand, because where a bare value ends depends on its being a value.
type scanner struct {
	text string
	at   int
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) skipSpace() {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), unicode.IsSpace))
}

func (s *scanner) peekWord() string {
	s.skipSpace()
	return word.FindString(s.rest())
}

// keyword moves past the given word, if it comes next.
func (s *scanner) keyword(keyword string) bool {
	return s.peekWord() == keyword && s.symbol(keyword)
}

// symbol moves past the given text, if it comes next.
func (s *scanner) symbol(symbol string) bool {
	s.skipSpace()
	found := strings.HasPrefix(s.rest(), symbol)
	if found {
		s.at += len(symbol)
	}
	return found
}

func (s *scanner) value() (string, error) {
	for _, quote := range []string{`"`, `'`} {
		if s.symbol(quote) {
			return s.quoted(quote[0])
		}
	}
	bare := s.rest()[:bareValueEnd.FindStringIndex(s.rest())[0]]
	if bare == "" || strings.HasPrefix(bare, "AND ") || strings.HasPrefix(bare, "OR ") {
		return "", s.expected("a value")
	}
	s.at += len(bare)
	return strings.TrimSpace(bare), nil
}

// quoted reads up to the closing quote. A backslash escapes that quote and itself.
func (s *scanner) quoted(quote byte) (string, error) {
	var value strings.Builder
	for i := s.at; i < len(s.text); i++ {
		if s.text[i] == quote {
			s.at = i + 1
			return value.String(), nil
		}
		if s.text[i] == '\\' && i+1 < len(s.text) && (s.text[i+1] == quote || s.text[i+1] == '\\') {
			i++
		}
		value.WriteByte(s.text[i])
	}
	s.at--
	return "", s.errorf("the quote is not closed")
}

func (s *scanner) expected(what string) error {
	if s.rest() == "" {
		return s.errorf("expected %s, but the query ends", what)
	}
	return s.errorf("expected %s, but found %.30q", what, s.rest())
}

func (s *scanner) errorf(format string, args ...any) error {
	return fault.Invalid("query, at character %d: %w", utf8.RuneCountInString(s.text[:s.at])+1, fmt.Errorf(format, args...))
}

// Quote spells any text as an operand.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
