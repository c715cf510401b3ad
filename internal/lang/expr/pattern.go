package expr

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// pattern is compiled at its first use, which counts the work against that expansion's time:
// folding the case of a wide range of characters is slow.
type pattern func() (*regexp2.Regexp, error)

var patternFlags = map[rune]regexp2.RegexOptions{
	'i': regexp2.IgnoreCase,
	'm': regexp2.Multiline,
	's': regexp2.Singleline,
	'x': regexp2.IgnorePatternWhitespace,
}

var inlineIgnoreCase = regexp.MustCompile(`\(\?[a-zA-Z+-]*[iI][a-zA-Z+-]*`)

// pattern parses /expression/flags into a pattern that must match a whole text.
func (p *parser) pattern() pattern {
	p.skipBlanks()
	start := p.at
	if !p.nextIn("/") {
		p.fail("expected a /pattern/")
		return nil
	}
	source := p.delimited()
	options := regexp2.RE2 // \d, \s and \w are ASCII, as in Java
	for _, flag := range p.while("dimsuxU") {
		options |= patternFlags[flag]
	}
	if len(source) > maxPatternBytes {
		p.at = start
		p.fail("the pattern is longer than %d bytes", maxPatternBytes)
		return nil
	}
	// Checking the syntax needs no case folding.
	if _, err := regexp2.Compile(inlineIgnoreCase.ReplaceAllLiteralString(source, "(?s"), options&^regexp2.IgnoreCase); err != nil {
		p.at = start
		p.fail("invalid pattern (%v)", err)
		return nil
	}
	return sync.OnceValues(func() (*regexp2.Regexp, error) {
		// The newline ends a trailing # comment, and (?x) keeps it from counting where there is none.
		compiled, err := regexp2.Compile(`\A(?:`+source+"(?x)\n"+`)\z`, options)
		if err == nil {
			compiled.MatchTimeout = maxPatternTime
		}
		return compiled, err
	})
}

// matches holds for a scalar whose whole text fits the pattern, or a list with such an item.
func matches(subject operand, p pattern) condition {
	return func(ev *evaluator, item, root any) bool {
		v := subject.value(ev, item, root)
		if list, ok := v.([]any); ok {
			return slices.ContainsFunc(list, func(v any) bool { return p.fits(ev, ev.open(v)) })
		}
		return p.fits(ev, v)
	}
}

func (p pattern) fits(ev *evaluator, v any) bool {
	if !ev.spend(1) {
		return false
	}
	switch v.(type) {
	case string, jsonv.Number, bool:
	default:
		return false
	}
	// Java's patterns can look around and back, so they backtrack and only time can bound them.
	start := time.Now()
	ev.matched = true
	compiled, err := p()
	if err != nil {
		return false
	}
	fits, err := compiled.MatchString(Text(v))
	if ev.patternTime += time.Since(start); err != nil || ev.patternTime > maxPatternTime {
		ev.exceed("the patterns in filters backtrack too much or take more than %v", maxPatternTime)
	}
	return fits
}
