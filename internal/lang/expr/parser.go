package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const blanks = " \t\r\n"

// parser reads the tokens of one path. Its first error sticks and moves it to the end of the source.
type parser struct {
	source  string
	at      int
	nesting int
	err     error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		column := utf8.RuneCountInString(p.source[:p.at]) + 1
		p.err = fmt.Errorf("%s at character %d", fmt.Sprintf(format, args...), column)
	}
	p.at = len(p.source)
}

// enter and leave bracket every rule that can recurse.
func (p *parser) enter() {
	if p.nesting++; p.nesting > maxNesting {
		p.fail("the path is nested more than %d deep", maxNesting)
	}
}

func (p *parser) leave() { p.nesting-- }

func (p *parser) rest() string { return p.source[p.at:] }

// nextIn reports whether the next byte is one of chars.
func (p *parser) nextIn(chars string) bool {
	return p.at < len(p.source) && strings.IndexByte(chars, p.source[p.at]) >= 0
}

func (p *parser) skipBlanks() { p.while(blanks) }

// take consumes token if it is next.
func (p *parser) take(token string) bool {
	if !strings.HasPrefix(p.rest(), token) {
		return false
	}
	p.at += len(token)
	return true
}

// accept is take that allows blanks before the token.
func (p *parser) accept(token string) bool {
	p.skipBlanks()
	return p.take(token)
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("expected %q", token)
	}
}

// until consumes the text before the first of stops.
func (p *parser) until(stops string) string {
	start := p.at
	for p.at < len(p.source) && !p.nextIn(stops) {
		p.at++
	}
	return p.source[start:p.at]
}

// while consumes a run of chars.
func (p *parser) while(chars string) string {
	start := p.at
	for p.nextIn(chars) {
		p.at++
	}
	return p.source[start:p.at]
}

// delimited consumes text between two of the next byte, and returns it with its escapes intact.
func (p *parser) delimited() string {
	delimiter := p.source[p.at]
	for i := p.at + 1; i < len(p.source); i++ {
		switch p.source[i] {
		case '\\':
			i++
		case delimiter:
			inside := p.source[p.at+1 : i]
			p.at = i + 1
			return inside
		}
	}
	p.fail("unclosed %c", delimiter)
	return ""
}

var escapes = regexp.MustCompile(`(?s)(?:\\u[0-9a-fA-F]{4})+|\\.`)

func (p *parser) quoted() string {
	p.skipBlanks()
	if !p.nextIn(`'"`) {
		p.fail("expected a quoted name")
		return ""
	}
	return escapes.ReplaceAllStringFunc(p.delimited(), unescape)
}

func unescape(escape string) string {
	if i := strings.Index("bfnrt", escape[1:]); i >= 0 {
		return "\b\f\n\r\t"[i : i+1]
	}
	if len(escape) < len(`\u0000`) {
		return escape[1:]
	}
	var units []uint16
	for digits := range strings.SplitSeq(escape[2:], `\u`) {
		unit, _ := strconv.ParseUint(digits, 16, 16)
		units = append(units, uint16(unit))
	}
	return string(utf16.Decode(units))
}

// integer consumes an index, or returns absent if none is next.
func (p *parser) integer(absent int) (n int, present bool) {
	p.skipBlanks()
	start := p.at
	digits := p.while("-0123456789")
	if digits == "" {
		return absent, false
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		p.at = start
		p.fail("invalid index")
	}
	return n, true
}
