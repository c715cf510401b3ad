package intl

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Collator is Intl.Collator. x/text has the tables; what it lacks of the options is done by rewriting the texts.
type Collator struct {
	format
	tables                                 *collate.Collator
	sensitivity                            string
	numeric, upperFirst, ignorePunctuation bool
	// first are the scripts that sort before all others.
	first []*unicode.RangeTable
	// keys spares a sort from making each text's key many times.
	keys map[string]sortKey
}

// sortKey has the cases apart, if they count but accents do not.
type sortKey struct{ letters, cases []byte }

// NewCollator is the constructor.
func NewCollator(locales []string, options Options) (*Collator, error) {
	r := newReader(locales, options)
	r.pick("usage", "sort", "search")
	c := &Collator{format: r.format(), sensitivity: r.pick("sensitivity", "variant", "base", "accent", "case"), keys: map[string]sortKey{}}
	c.ignorePunctuation, _ = r.flag("ignorePunctuation")
	r.resolved.Set("ignorePunctuation", c.ignorePunctuation)
	r.pick("collation", "default")
	c.numeric, _ = r.flag("numeric")
	r.resolved.Set("numeric", c.numeric)
	c.upperFirst = r.pick("caseFirst", "false", "upper", "lower") == "upper"
	c.first = map[string][]*unicode.RangeTable{
		"ru": {unicode.Cyrillic}, "zh": {unicode.Han}, "ko": {unicode.Hangul, unicode.Han}, "ja": {unicode.Latin, unicode.Hiragana, unicode.Katakana, unicode.Han},
	}[c.language]
	level := map[string]string{"base": "1", "case": "1", "accent": "2", "variant": "3"}[c.sensitivity]
	backwards := c.name == "fr-CA" // where the last accent decides
	c.tables = collate.New(language.Make(c.name), collate.OptionsFromTag(language.Make(fmt.Sprintf("und-u-kb-%t-ks-level%s", backwards, level))))
	return c, r.finish("Collator")
}

// Compare returns -1, 0 or 1.
func (c *Collator) Compare(a, b string) int {
	x, y := c.key(a), c.key(b)
	return cmp.Or(bytes.Compare(x.letters, y.letters), bytes.Compare(x.cases, y.cases))
}

func (c *Collator) key(text string) sortKey {
	const mostKeys, longestKept = 1 << 14, 200
	key, known := c.keys[text]
	if known {
		return key
	}
	rewritten := c.rewrite(norm.NFC.String(text))
	key.letters = bytes.Clone(c.tables.KeyFromString(new(collate.Buffer), rewritten))
	if c.sensitivity == "case" {
		for _, letter := range rewritten {
			if unicode.IsUpper(letter) {
				key.cases = append(key.cases, 1)
			} else if !unicode.IsMark(letter) {
				key.cases = append(key.cases, 0)
			}
		}
		key.cases = bytes.TrimRight(key.cases, "\x00")
	}
	if len(c.keys) < mostKeys && len(text) <= longestKept {
		c.keys[text] = key
	}
	return key
}

func (c *Collator) rewrite(text string) string {
	var out strings.Builder
	digitsEnd := 0
	for i, letter := range text {
		if letter == 'ー' && c.language == "ja" {
			letter = lengthened(text[:i])
		}
		switch {
		case i < digitsEnd, c.ignorePunctuation && (unicode.IsPunct(letter) || unicode.IsSpace(letter)):
			continue
		case c.numeric && letter >= '0' && letter <= '9': // a longer number is a larger one
			digitsEnd = len(text) - len(strings.TrimLeft(text[i:], "0123456789"))
			digits := strings.TrimLeft(text[i:digitsEnd], "0")
			fmt.Fprintf(&out, "%08d%s", len(digits), digits)
			continue
		case c.first == nil || !unicode.IsLetter(letter) || unicode.Is(unicode.Lm, letter):
		case unicode.In(letter, c.first...): // a letter before each decides between scripts
			out.WriteByte('a')
		default:
			out.WriteByte('b')
		}
		if c.upperFirst {
			letter = c.otherCase(letter)
		}
		out.WriteRune(letter)
	}
	return out.String()
}

func (c *Collator) otherCase(letter rune) rune {
	var special unicode.SpecialCase
	if c.language == "tr" {
		special = unicode.TurkishCase
	}
	switch upper, lower := special.ToUpper(letter), special.ToLower(letter); {
	case special.ToLower(upper) != lower, special.ToUpper(lower) != upper: // as the dotless i, whose capital is another letter's
		return letter
	case letter == upper:
		return lower
	default:
		return upper
	}
}

// lengthened returns the vowel that ends a Japanese text, which is what a following ー sorts as.
func lengthened(text string) rune {
	last, _ := utf8.DecodeLastRuneInString(text)
	last, _ = utf8.DecodeRuneInString(norm.NFD.String(string(last)))
	if unicode.Is(unicode.Hiragana, last) {
		last += 'ア' - 'あ'
	}
	for row := range strings.FieldsSeq("ァアカサタナハマャヤラワ ィイキシチニヒミリ ゥウクスツヌフムュユル ェエケセテネヘメレ ォオコソトノホモョヨロヲ") {
		if strings.ContainsRune(row, last) {
			return []rune(row)[0]
		}
	}
	return 'ー'
}
