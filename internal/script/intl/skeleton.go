package intl

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
)

// This file finds the pattern for a set of fields, as Unicode's TR35 describes under "Matching Skeletons".

// The kinds of field. Those before dayPeriod belong to the date.
const (
	era = iota
	year
	month
	weekday
	day
	dayPeriod
	hour
	minute
	second
	fractionalSecond
	timeZoneName
	fieldKinds
)

// fieldNames has for each kind its letters, its name in ECMA-402, and its names in CLDR's fields and appendItems.
var fieldNames = [fieldKinds]struct{ letters, option, field, item string }{
	{"G", "era", "era", "Era"}, {"y", "year", "year", "Year"}, {"ML", "month", "month", "Month"},
	{"Ec", "weekday", "weekday", "Day-Of-Week"}, {"d", "day", "day", "Day"}, {"abB", "dayPeriod", "dayperiod", ""},
	{"hKHk", "hour", "hour", "Hour"}, {"m", "minute", "minute", "Minute"}, {"s", "second", "second", "Second"},
	{"S", "fractionalSecond", "", ""}, {"zOv", "timeZoneName", "zone", "Timezone"},
}

// token is a field of a pattern, such as MMM, or else a literal text.
type token struct {
	letter byte
	width  int
	text   string
}

func (t token) kind() int {
	for kind, names := range fieldNames {
		if strings.IndexByte(names.letters, t.letter) >= 0 {
			return kind
		}
	}
	return unset
}

func (t token) isNumeric() bool {
	switch t.kind() {
	case month:
		return t.width < 3
	case year, day, hour, minute, second, fractionalSecond:
		return true
	}
	return false
}

// rank places a field on a line, on which near means alike. A number is far from a name.
func (t token) rank() int {
	if t.width == 0 {
		return 0
	}
	variant := 16 * map[byte]int{'L': 1, 'c': 2, 'b': 1, 'B': 3, 'K': 1, 'H': 10, 'k': 11, 'O': 1, 'v': 2}[t.letter]
	if t.isNumeric() {
		return 256 + variant + t.width
	}
	return -259 - variant + map[int]int{4: -1, 5: 2}[t.width]
}

type pattern []token

func parsePattern(text string) (tokens pattern) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case strings.HasPrefix(text[i:], "''"):
			tokens = append(tokens, token{text: "'"})
			i++
		case c == '\'':
			quoted = !quoted
		case !quoted && (c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'):
			width := len(text[i:]) - len(strings.TrimLeft(text[i:], text[i:i+1]))
			tokens = append(tokens, token{letter: c, width: width})
			i += width - 1
		default:
			end := i + 1 + strings.IndexFunc(text[i+1:]+"'", func(r rune) bool { return r < 128 })
			tokens = append(tokens, token{text: text[i:end]})
			i = end - 1
		}
	}
	return tokens
}

// join fills a pattern such as "{1} 'at' {0}".
func join(frame string, pieces ...pattern) (joined pattern) {
	for {
		before, after, found := strings.Cut(frame, "{")
		joined = append(joined, parsePattern(before)...)
		if !found {
			return joined
		}
		joined, frame = append(joined, pieces[after[0]-'0']...), after[len("0}"):]
	}
}

// skeleton is a pattern's fields, by kind.
type skeleton [fieldKinds]token

func (p pattern) skeleton() (s skeleton, known bool) {
	for _, t := range p {
		if t.width > 0 && t.kind() == unset {
			return s, false
		} else if t.width > 0 {
			s[t.kind()] = t
		}
	}
	return s.completed(), true
}

// completed adds the fields that others imply, and drops a period that has no use.
func (s skeleton) completed() skeleton {
	if s[minute].width > 0 && s[fractionalSecond].width > 0 && s[second].width == 0 {
		s[second] = token{letter: 's', width: 1}
	}
	switch s[hour].letter {
	case 'H', 'k':
		s[dayPeriod] = token{}
	case 'h', 'K':
		s[dayPeriod] = cmp.Or(s[dayPeriod], token{letter: 'a', width: 1})
	}
	return s
}

func (s skeleton) only(keep func(kind int) bool) skeleton {
	for kind := range s {
		if !keep(kind) {
			s[kind] = token{}
		}
	}
	return s
}

// candidate is one of a locale's patterns. If it is declared, its skeleton is what CLDR lists it under.
type candidate struct {
	skeleton skeleton
	pattern  pattern
	declared bool
}

var candidatesByLocale sync.Map

func (l *locale) candidates() []candidate {
	if known, found := candidatesByLocale.Load(l.name); found {
		return known.([]candidate)
	}
	var list []candidate
	add := func(fields, text string, declared bool) {
		s, known := parsePattern(fields).skeleton()
		switch i := slices.IndexFunc(list, func(c candidate) bool { return c.skeleton == s }); {
		case !known:
		case i < 0:
			list = append(list, candidate{s, parsePattern(text), declared})
		case declared:
			list[i] = candidate{s, parsePattern(text), declared}
		}
	}
	for _, letter := range strings.Split("GyMEdaHmsSv", "") {
		add(letter, letter, false)
	}
	dates := l.table("dates")
	for _, style := range dateStyles {
		add(dates["dateFormats/"+style], dates["dateFormats/"+style], false)
		add(dates["timeFormats/"+style], dates["timeFormats/"+style], false)
	}
	for _, key := range slices.Sorted(maps.Keys(dates)) {
		if fields, found := strings.CutPrefix(key, "dateTimeFormats/availableFormats/"); found {
			add(fields, dates[key], true)
		}
	}
	// Of two that are as near, the one whose first field has the lower letter wins.
	slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Compare(a.skeleton.firstLetter(), b.skeleton.firstLetter()) })
	candidatesByLocale.Store(l.name, list)
	return list
}

func (s skeleton) firstLetter() byte {
	if s[dayPeriod].letter == 'a' && s[hour].width > 0 {
		s[dayPeriod] = token{}
	}
	return cmp.Or(s[:]...).letter
}

// nearest returns the best candidate for some fields, and those of them that it lacks. exact is false if it lacks or adds any.
func (l *locale) nearest(wanted skeleton) (best candidate, missing skeleton, exact bool) {
	const missingCost, extraCost = 1 << 12, 1 << 16
	var ranks [fieldKinds]int
	for kind, field := range wanted {
		ranks[kind] = field.rank()
	}
	least, mostMissing := math.MaxInt, 0
	for _, c := range l.candidates() {
		distance, lacks := 0, 0
		for kind, want := range ranks {
			switch have := c.skeleton[kind]; {
			case want == 0 && have.width > 0:
				distance += extraCost
			case want != 0 && have.width == 0:
				distance, lacks = distance+missingCost, lacks|1<<kind
			case want != 0:
				distance += max(want-have.rank(), have.rank()-want)
			}
		}
		if distance < least || distance == least && lacks > mostMissing {
			best, least, mostMissing = c, distance, lacks
		}
	}
	return best, wanted.only(func(kind int) bool { return mostMissing&(1<<kind) != 0 }), least < extraCost && mostMissing == 0
}

// adjusted gives a candidate's fields the widths that are wanted, where the locale has not chosen otherwise.
func (c candidate) adjusted(wanted skeleton) pattern {
	adjusted := slices.Clone(c.pattern)
	for i, t := range adjusted {
		kind := t.kind()
		if t.width == 0 || kind == unset || wanted[kind].width == 0 {
			continue
		}
		want, declared := wanted[kind], c.skeleton[kind]
		if want.letter == 'E' {
			want.width = max(want.width, 3)
		}
		chosen := c.declared && (declared.width == want.width || t.isNumeric() != declared.isNumeric())
		if kind != minute && kind != second && !chosen {
			adjusted[i].width = want.width
		}
		if kind != hour && kind != month && kind != weekday {
			adjusted[i].letter = want.letter
		}
	}
	return adjusted
}

func (l *locale) bestPattern(wanted skeleton) pattern {
	wanted = wanted.completed()
	if best, _, exact := l.nearest(wanted); exact {
		return best.adjusted(wanted)
	}
	date := l.assemble(wanted.only(func(kind int) bool { return kind < dayPeriod }))
	clock := l.assemble(wanted.only(func(kind int) bool { return kind >= dayPeriod }))
	style := "short"
	switch width := wanted[month].width; {
	case width == 4 && wanted[weekday].width > 0:
		style = "full"
	case width == 4:
		style = "long"
	case width == 3:
		style = "medium"
	}
	return l.dateAtTime(style, date, clock)
}

func (l *locale) dateAtTime(style string, date, clock pattern) pattern {
	if len(date) == 0 || len(clock) == 0 {
		return slices.Concat(date, clock)
	}
	return join(l.table("dates")["dateTimeFormats-atTime/standard/"+style], clock, date)
}

// assemble takes the nearest pattern, and appends the fields that it lacks.
func (l *locale) assemble(wanted skeleton) pattern {
	if wanted == (skeleton{}) {
		return nil
	}
	best, missing, _ := l.nearest(wanted)
	assembled, dates := best.adjusted(wanted), l.table("dates")
	for missing != (skeleton{}) {
		if i := slices.IndexFunc(assembled, func(t token) bool { return t.letter == 's' }); i >= 0 && missing[fractionalSecond].width > 0 {
			point := token{text: l.table("numbers")["symbols-numberSystem-latn/decimal"]}
			assembled, missing[fractionalSecond] = slices.Insert(assembled, i+1, point, missing[fractionalSecond]), token{}
			continue
		}
		more, rest, _ := l.nearest(missing)
		last := fieldKinds - 1
		for last > 0 && missing[last] == rest[last] {
			last--
		}
		names := fieldNames[last]
		frame := cmp.Or(dates["dateTimeFormats/appendItems/"+names.item], "{0} {1}")
		assembled, missing = join(frame, assembled, more.adjusted(wanted), pattern{{text: dates["fields/"+names.field+"/displayName"]}}), rest
	}
	return assembled
}
