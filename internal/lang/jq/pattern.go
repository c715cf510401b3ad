package jq

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/attacca-engine/attacca/internal/base/cache"
)

// pattern is a regular expression with its flags.
type pattern struct {
	expression *regexp2.Regexp
	names      []any // of each group, or nil; the whole match is not one
	global     bool
	notEmpty   bool
}

const (
	maxCachedPatterns     = 128
	maxCachedPatternBytes = 4096
)

// patterns are by source and flags, and each counts as 1.
var patterns = cache.New[[2]string, *pattern](maxCachedPatterns)

func cachedPattern(source, flags string) (*pattern, error) {
	key := [2]string{source, flags}
	if p, known := patterns.Get(key); known {
		return p, nil
	}
	p, err := compilePattern(source, flags)
	if err == nil && len(source) <= maxCachedPatternBytes {
		patterns.Put(key, p, 1)
	}
	return p, err
}

func compilePattern(source, flags string) (*pattern, error) {
	p, options := new(pattern), regexp2.None
	for _, flag := range flags {
		switch flag {
		case 'g':
			p.global = true
		case 'n':
			p.notEmpty = true
		case 'i':
			options |= regexp2.IgnoreCase
		case 'x':
			options |= regexp2.IgnorePatternWhitespace
		case 'm', 'p': // the dot takes a line break
			options |= regexp2.Singleline
		case 's': // ^ and $ are the ends of the text, as they are anyway
		case 'l':
			return nil, fmt.Errorf("the flag l (longest match) of the pattern %q is not supported", source)
		default:
			return nil, throw("%s is not a valid modifier string", flags)
		}
	}
	var err error
	// The memory limit of the process bounds backtracking.
	p.expression, err = regexp2.Compile(translate(source), options, regexp2.OptionMaintainCaptureOrder(), regexp2.OptionMaxBacktrackingStackSize(-1))
	if err != nil {
		return nil, throw("%s is not a valid regex: %v", source, err)
	}
	for _, number := range p.expression.GetGroupNumbers()[1:] {
		var name any
		if text := p.expression.GroupNameFromNumber(number); text != "" && text != strconv.Itoa(number) {
			name = text
		}
		p.names = append(p.names, name)
	}
	return p, nil
}

// classes has the content of each POSIX class, which in Oniguruma covers every alphabet.
var classes = map[string]string{
	"alpha": `\p{L}\p{M}\p{Nl}`, "alnum": `\p{L}\p{M}\p{Nl}\p{Nd}`, "upper": `\p{Lu}`, "lower": `\p{Ll}`, "digit": `\d`, "xdigit": `0-9A-Fa-f`,
	"space": `\s`, "blank": `\p{Zs}\t`, "cntrl": `\p{Cc}`, "punct": "\\p{P}$+<=>\\^`|~", "word": `\w`, "ascii": `\x00-\x7F`,
	"graph": `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}`, "print": `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}\p{Zs}`,
}

// translate rewrites what Oniguruma's Perl syntax has and regexp2 lacks, or reads otherwise.
func translate(source string) string {
	var out strings.Builder
	for source != "" {
		var part string
		switch {
		case source[0] == '[':
			part, source = translateSet(source[1:])
		case strings.HasPrefix(source, "(?P<"):
			part, source = "(?<", source[len("(?P<"):]
		default:
			if content, negated, rest, ok := cutClass(source); ok {
				part, source = set(content, negated), rest
			} else {
				part, source = cutElement(source)
			}
		}
		out.WriteString(part)
	}
	return out.String()
}

func set(content string, negated bool) string {
	if negated {
		return "[^" + content + "]"
	}
	return "[" + content + "]"
}

// translateSet takes what follows a "[". A negated class cannot stand in a set, so it becomes an alternative to it.
func translateSet(source string) (translated, rest string) {
	source, negated := strings.CutPrefix(source, "^")
	var content strings.Builder
	var others []string
	for first := true; first || !strings.HasPrefix(source, "]"); first = false {
		var part string
		switch class, without, after, ok := cutClass(source); {
		case source == "":
			return "[", "" // for regexp2 to report
		case ok && without:
			others, source = append(others, set(class, true)), after
		case ok:
			part, source = class, after
		case strings.ContainsRune("[]^", rune(source[0])):
			part, source = `\`+source[:1], source[1:]
		default:
			part, source = cutElement(source)
		}
		content.WriteString(part)
	}
	if len(others) == 0 {
		return set(content.String(), negated), source[1:]
	}
	if content.Len() > 0 {
		others = append(others, set(content.String(), false))
	}
	if negated {
		return `(?:(?!` + strings.Join(others, "|") + `)[\s\S])`, source[1:]
	}
	return "(?:" + strings.Join(others, "|") + ")", source[1:]
}

// cutClass reads a leading [:alpha:] or \p{Alpha}.
func cutClass(source string) (content string, negated bool, rest string, ok bool) {
	for _, form := range [...][2]string{{"[:", ":]"}, {`\p{`, "}"}, {`\P{`, "}"}} {
		if inner, found := strings.CutPrefix(source, form[0]); found {
			name, rest, closed := strings.Cut(inner, form[1])
			name, negated := strings.CutPrefix(name, "^")
			content, known := classes[strings.ToLower(name)]
			if !known && form[1] == "}" {
				content, known = `\p{`+name+`}`, true
			}
			return content, negated != (form[0] == `\P{`), rest, closed && known
		}
	}
	return "", false, "", false
}

// cutElement reads one byte, one escape or one quotation.
func cutElement(source string) (element, rest string) {
	switch {
	case source[0] != '\\' || len(source) == 1:
		return source[:1], source[1:]
	case source[1] == 'Q':
		quoted, rest, _ := strings.Cut(source[2:], `\E`)
		return `\Q` + quoted + `\E`, rest
	case source[1] == '_' || source[1] >= 0x80: // regexp2 refuses to escape what could be part of a word
		return source[1:2], source[2:]
	default:
		return source[:2], source[2:]
	}
}
