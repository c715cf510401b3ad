package jq

import (
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func regexBuiltins() table {
	t := table{
		"split/2": func(args []*node) *node { return array(searching(args[0], args[1], "g", splits)) },
		"test/1":  func(args []*node) *node { return matching(args[0], constant(nil)) },
		"test/2":  func(args []*node) *node { return matching(args[0], args[1]) },
	}
	for name, f := range map[string]struct {
		flags string
		give  func(*subject, emit) error
	}{"match": {"", matchObjects}, "capture": {"", captures}, "scan": {"g", scan}, "splits": {"g", splits}} {
		t[name+"/1"] = func(args []*node) *node { return searching(args[0], constant(nil), f.flags, f.give) }
		t[name+"/2"] = func(args []*node) *node { return searching(args[0], args[1], f.flags, f.give) }
	}
	for name, flags := range map[string]string{"sub": "", "gsub": "g"} {
		t[name+"/2"] = func(args []*node) *node { return substitution(args[0], constant(nil), flags, args[1]) }
		t[name+"/3"] = func(args []*node) *node { return substitution(args[0], args[2], flags, args[1]) }
	}
	return t
}

// flagsArgument says which argument holds the flags of each builtin whose first is a pattern; 0 stands for none.
var flagsArgument = map[string]int{
	"test/1": 0, "match/1": 0, "capture/1": 0, "scan/1": 0, "splits/1": 0, "sub/2": 0, "gsub/2": 0,
	"test/2": 1, "match/2": 1, "capture/2": 1, "scan/2": 1, "splits/2": 1, "split/2": 1, "sub/3": 2, "gsub/3": 2,
}

// checkLiteralPattern reports a call whose pattern is written out and cannot work.
func checkLiteralPattern(name string, args []*node) error {
	position, takesPattern := flagsArgument[name]
	if !takesPattern || args[0].literal == nil || args[position].literal == nil {
		return nil
	}
	var flags any
	if position > 0 {
		flags = args[position].literal
	}
	_, err := patternOf(args[0].literal, flags, "")
	return err
}

// patternOf also takes the source and the flags as one list.
func patternOf(source, flags any, moreFlags string) (*pattern, error) {
	if pair, ok := source.([]any); ok && len(pair) > 0 && flags == nil {
		source = pair[0]
		flags, _ = lookup(pair, 1)
	}
	text, ok := source.(string)
	if !ok {
		return nil, badValue(source, "is not a string")
	}
	letters, ok := flags.(string)
	if !ok && flags != nil {
		return nil, badValue(flags, "is not a string")
	}
	return cachedPattern(text, letters+moreFlags)
}

// span is where a group matched, in characters. The offset is -1 if it took no part.
type span struct{ offset, length int }

// subject is a text and the matches in it, each as the spans of the whole and of its groups.
type subject struct {
	*pattern
	text    []rune
	matches [][]span
}

func find(in, source, flags any, moreFlags string) (*subject, error) {
	text, ok := in.(string)
	if !ok {
		return nil, badValue(in, "cannot be matched, as it is not a string")
	}
	p, err := patternOf(source, flags, moreFlags)
	if err != nil {
		return nil, err
	}
	s := &subject{pattern: p, text: []rune(text)}
	err = p.expression.FindRunesMatches(s.text, 0, func(match regexp2.MatchView) bool {
		spans := make([]span, 1+len(p.names))
		for i := range spans {
			offset, length, found := match.GroupRange(i)
			spans[i] = span{offset, length}
			if !found {
				spans[i].offset = -1
			}
		}
		whole := spans[0]
		if p.notEmpty && whole.length == 0 {
			return true
		}
		s.matches = append(s.matches, spans)
		// As on Conductor, a match that takes the rest of the text is the last: no empty one follows it.
		return p.global && whole.offset+whole.length < len(s.text)
	})
	return s, err
}

func (s *subject) textOf(part span) any {
	if part.offset < 0 {
		return nil
	}
	return string(s.text[part.offset : part.offset+part.length])
}

// gaps returns the texts before, between and after the matches.
func (s *subject) gaps() []string {
	gaps, from := make([]string, 0, len(s.matches)+1), 0
	for _, match := range s.matches {
		gaps = append(gaps, string(s.text[from:max(from, match[0].offset)]))
		from = match[0].offset + match[0].length
	}
	return append(gaps, string(s.text[from:]))
}

func (s *subject) namedGroups(match []span) *jsonv.Object {
	groups := new(jsonv.Object)
	for i, name := range s.names {
		if name != nil {
			groups.Set(name.(string), s.textOf(match[i+1]))
		}
	}
	return groups
}

func (s *subject) each(out emit, f func(match []span) any) error {
	for _, match := range s.matches {
		if err := out(f(match), nil); err != nil {
			return err
		}
	}
	return nil
}

func searching(source, flags *node, moreFlags string, give func(*subject, emit) error) *node {
	subjects := subjectsOf(source, flags, moreFlags)
	return generated(func(env *frame, in any, out emit) error {
		return subjects.each(env, in, nil, func(found any, _ *trail) error { return give(found.(*subject), out) })
	})
}

// subjectsOf is a filter whose outputs are no values, but each a *subject.
func subjectsOf(source, flags *node, moreFlags string) *node {
	return combine([]*node{source, flags}, func(in any, args []any) (any, error) { return find(in, args[0], args[1], moreFlags) })
}

func matching(source, flags *node) *node {
	return pipe(subjectsOf(source, flags, ""), unary(func(found any) (any, error) { return len(found.(*subject).matches) > 0, nil }))
}

func matchObjects(s *subject, out emit) error {
	describe := func(part span, key string, value any) any {
		return jsonv.NewObject("offset", part.offset, "length", part.length, "string", s.textOf(part), key, value)
	}
	return s.each(out, func(match []span) any {
		groups := make([]any, len(s.names))
		for i, name := range s.names {
			groups[i] = describe(match[i+1], "name", name)
		}
		return describe(match[0], "captures", groups)
	})
}

func captures(s *subject, out emit) error {
	return s.each(out, func(match []span) any { return s.namedGroups(match) })
}

func scan(s *subject, out emit) error {
	return s.each(out, func(match []span) any {
		if len(match) == 1 {
			return s.textOf(match[0])
		}
		return slice.Map(match[1:], s.textOf)
	})
}

func splits(s *subject, out emit) error { return iterate(listOf(s.gaps()), nil, out) }

// substitution gives one text for each output of the replacement, which gets the named groups of each match.
func substitution(source, flags *node, moreFlags string, replacement *node) *node {
	n := generated(func(env *frame, in any, out emit) error {
		return product(env, in, []*node{source, flags}, func(args []any) error {
			s, err := find(in, args[0], args[1], moreFlags)
			if err != nil {
				return err
			}
			texts, err := s.replace(env, replacement)
			if err != nil {
				return err
			}
			return iterate(texts, nil, out)
		})
	})
	if allSingle(source, flags, replacement) {
		n.one = func(env *frame, in any) (any, error) {
			last, err := (&node{each: n.each}).last(env, in, nil)
			return last.value, err
		}
	}
	return n
}

func (s *subject) replace(env *frame, replacement *node) (texts []any, err error) {
	if len(s.matches) == 0 {
		return []any{string(s.text)}, nil
	}
	inserts := make([][]any, len(s.matches))
	for i, match := range s.matches {
		if inserts[i], err = replacement.collect(env, s.namedGroups(match)); err != nil {
			return nil, err
		}
	}
	gaps := s.gaps()
	for version := range len(slices.MinFunc(inserts, func(a, b []any) int { return len(a) - len(b) })) {
		var text strings.Builder
		for i, insert := range inserts {
			text.WriteString(gaps[i])
			text.WriteString(toText(insert[version]))
		}
		texts = append(texts, text.String()+gaps[len(inserts)])
	}
	return texts, nil
}
