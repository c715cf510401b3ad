package document

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	indentStep = "  "
	// maxFlowList is the longest list of words that is written on one line.
	maxFlowList = 80
)

// YAML writes a fully decoded jsonv value so that Parse reads the same one back. The library's encoder would respell numbers.
func YAML(value any) []byte {
	var w yamlWriter
	w.value(value, "", "")
	return []byte(w.String())
}

type yamlWriter struct{ strings.Builder }

// value ends the line that has been begun. If that has only dashes so far, gap is empty; after a key it is a space.
func (w *yamlWriter) value(value any, indent, gap string) {
	begin := func(first bool) {
		if first && gap != "" {
			w.WriteString("\n")
		}
		if !first || gap != "" {
			w.WriteString(indent)
		}
	}
	switch value := value.(type) {
	case *jsonv.Object:
		if value.Len() == 0 || value.Len() > maxYAMLKeys {
			break
		}
		first := true
		for key, member := range value.All() {
			begin(first)
			w.WriteString(inBlock(key) + ":")
			w.value(member, indent+indentStep, " ")
			first = false
		}
		return
	case []any:
		if isShortList(value) {
			break
		}
		for i, item := range value {
			begin(i == 0)
			w.WriteString("- ")
			w.value(item, indent+indentStep, "")
		}
		return
	case string:
		if fitsLiteral(value) {
			w.literal(value, indent, gap)
		} else {
			w.WriteString(gap + inBlock(value) + "\n")
		}
		return
	}
	w.WriteString(gap + flow(value) + "\n")
}

func (w *yamlWriter) literal(text, indent, gap string) {
	body, endsLine := strings.CutSuffix(text, "\n")
	w.WriteString(gap + "|")
	if !endsLine {
		w.WriteString("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		if w.WriteString("\n"); line != "" {
			w.WriteString(indent + line)
		}
	}
	w.WriteString("\n")
}

// fragile finds the white space that an editor would trim, or that a block would need an indicator for.
var fragile = regexp.MustCompile(`^\s|[ \t]\n|[ \t]$|\n\n$`)

func fitsLiteral(text string) bool {
	return strings.Contains(text, "\n") && !fragile.MatchString(text) && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
}

func isShortList(list []any) bool {
	width := 0
	for _, item := range list {
		switch item := item.(type) {
		case *jsonv.Object, []any:
			return false
		case string:
			if !word.MatchString(item) {
				return false
			}
		}
		if width += len(flow(item)) + len(", "); width > maxFlowList {
			return false
		}
	}
	return true
}

func flow(value any) string {
	var parts []string
	switch value := value.(type) {
	case *jsonv.Object:
		for key, member := range value.All() {
			parts = append(parts, strconv.Quote(key)+": "+flow(member))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if word.MatchString(value) {
			return inBlock(value)
		}
		return strconv.Quote(value)
	}
	return string(jsonv.Encode(value))
}

var (
	word = regexp.MustCompile(`^[\w.-]+$`)
	// plainStart leaves out digits and signs, since some version of YAML reads many such texts as a number or a date.
	plainStart = regexp.MustCompile(`^(?:[\pL_$/(]|\d+ ?[smhd]$)`)
	notPlain   = regexp.MustCompile(`: | #|<<|[: ]$|^(?i:y|n|yes|no|on|off|true|false|null|_[\d_.]*)$`)
)

// inBlock spells a text on one line. Go's escapes are all YAML's too.
func inBlock(text string) string {
	switch {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return strconv.Quote(text)
	case plainStart.MatchString(text) && !notPlain.MatchString(text):
		return text
	case strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'"):
		return "'" + text + "'"
	}
	return strconv.Quote(text)
}
