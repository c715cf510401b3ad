package jdbc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// token is a piece of a PostgreSQL statement, other than white space and comments.
type token struct {
	kind       tokenKind
	start, end int
}

type tokenKind int

const (
	otherToken tokenKind = iota
	wordToken
	stringToken
	numberedToken    // $1
	placeholderToken // ?
	escapedToken     // ??, JDBC's spelling of the operator ?
)

var (
	dollarTag = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)
	// continuation joins two strings that have a line break between them.
	continuation = regexp.MustCompile(`^[ \t\f\v]*(--[^\r\n]*)?[\r\n](\s|--[^\r\n]*[\r\n])*'`)
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func skipWhile(sql string, at int, is func(byte) bool) int {
	for at < len(sql) && is(sql[at]) {
		at++
	}
	return at
}

// skipPast goes to the end if the text is not there. The database then reports that.
func skipPast(sql string, at int, text string) int {
	if found := strings.Index(sql[at:], text); found >= 0 {
		return at + found + len(text)
	}
	return len(sql)
}

// skipEscapeString starts after the E'.
func skipEscapeString(sql string, at int) int {
	for ; at < len(sql); at++ {
		switch {
		case sql[at] == '\\', strings.HasPrefix(sql[at:], "''"):
			at++
		case sql[at] == '\'':
			gap := continuation.FindString(sql[at+1:])
			if gap == "" {
				return at + 1
			}
			at += len(gap)
		}
	}
	return len(sql)
}

// skipComment starts at the /*. Comments nest.
func skipComment(sql string, at int) int {
	for depth := 0; at < len(sql); at++ {
		switch {
		case strings.HasPrefix(sql[at:], "/*"):
			depth, at = depth+1, at+1
		case strings.HasPrefix(sql[at:], "*/"):
			depth, at = depth-1, at+1
		}
		if depth == 0 {
			return at + 1
		}
	}
	return len(sql)
}

// tokenize needs standard_conforming_strings. A doubled quote reads as two strings, which changes nothing here.
func tokenize(sql string) (tokens []token) {
	for at := 0; at < len(sql); {
		switch c := sql[at]; {
		case c <= ' ':
			at++
		case strings.HasPrefix(sql[at:], "--"):
			at = skipWhile(sql, at, func(c byte) bool { return c != '\n' && c != '\r' })
		case strings.HasPrefix(sql[at:], "/*"):
			at = skipComment(sql, at)
		default:
			kind, end := readToken(sql, at)
			tokens, at = append(tokens, token{kind, at, end}), end
		}
	}
	return tokens
}

func readToken(sql string, at int) (kind tokenKind, end int) {
	switch c, rest := sql[at], sql[at+1:]; {
	case c == '\'':
		return stringToken, skipPast(sql, at+1, "'")
	case c == '"':
		return otherToken, skipPast(sql, at+1, `"`)
	case c|0x20 == 'e' && strings.HasPrefix(rest, "'"):
		return stringToken, skipEscapeString(sql, at+2)
	case c == '$' && rest != "" && isDigit(rest[0]):
		return numberedToken, skipWhile(sql, at+1, isDigit)
	case c == '$':
		if tag := dollarTag.FindString(sql[at:]); tag != "" {
			return stringToken, skipPast(sql, at+len(tag), tag)
		}
	case c == '?' && strings.HasPrefix(rest, "?"):
		return escapedToken, at + 2
	case c == '?':
		return placeholderToken, at + 1
	case inWord(c):
		return wordToken, skipWhile(sql, at, inWord)
	}
	return otherToken, at + 1
}

// rewritten is a statement with PostgreSQL's own placeholders.
type rewritten struct {
	sql, verb string
	// placeholders counts the ? that were rewritten. numbered is the highest n of any $n that it had already.
	placeholders, numbered int
}

func rewrite(sql string) (r rewritten) {
	tokens := tokenize(sql)
	for i, t := range slices.Backward(tokens) { // in "? ? ?" the last decides what the others are
		if t.kind == placeholderToken && isOperator(sql, tokens, i) {
			tokens[i].kind = otherToken
		}
	}
	if at := slices.IndexFunc(tokens, func(t token) bool { return sql[t.start] != '(' }); at >= 0 && tokens[at].kind == wordToken {
		r.verb = sql[tokens[at].start:tokens[at].end]
	}
	var text strings.Builder
	copied := 0
	for _, t := range tokens {
		switch t.kind {
		case numberedToken:
			n, _ := strconv.Atoi(sql[t.start+1 : t.end])
			r.numbered = max(r.numbered, n)
		case escapedToken:
			text.WriteString(sql[copied : t.end-1])
			copied = t.end
		case placeholderToken:
			r.placeholders++
			text.WriteString(sql[copied:t.start] + " $" + strconv.Itoa(r.placeholders) + " ") // LIMIT$1 would be one name
			copied = t.end
		}
	}
	r.sql = text.String() + sql[copied:]
	return r
}

// isOperator reports whether a ? is, or is part of, one of jsonb's operators. Those stand between two operands, and a placeholder is one.
func isOperator(sql string, tokens []token, i int) bool {
	if i == 0 || strings.IndexByte("(,[=<>+-*/%|&^~", sql[tokens[i-1].start]) >= 0 {
		return false
	}
	rest := tokens[i+1:]
	if end := tokens[i].end; end < len(sql) && (sql[end] == '|' || sql[end] == '&') {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	next, text := rest[0].kind, sql[rest[0].start:rest[0].end]
	return next == stringToken || next == placeholderToken || next == numberedToken || text == "(" || strings.EqualFold(text, "ARRAY")
}
