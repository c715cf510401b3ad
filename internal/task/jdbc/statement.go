package jdbc

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/database"
)

var errType = errors.New("type must be SELECT or UPDATE")

// statement is a task's input, checked.
type statement struct {
	connectionID, sql string
	mode              database.Mode
	parameters        []any
	expectedCount     int64
}

// parseStatement names the field at fault but never quotes its value, which may hold a secret.
func parseStatement(input any) (s statement, err error) {
	s.connectionID = cmp.Or(strings.TrimSpace(jsonv.Text(input, "connectionId")), strings.TrimSpace(jsonv.Text(input, "integrationName")))
	s.sql = jsonv.Text(input, "statement")
	switch {
	case s.connectionID == "":
		return s, errors.New("connectionId is missing")
	case strings.TrimSpace(s.sql) == "":
		return s, errors.New("statement is missing")
	case strings.ContainsRune(s.sql, 0):
		return s, errors.New("statement holds a NUL character")
	}
	switch strings.ToUpper(strings.TrimSpace(jsonv.Text(input, "type"))) {
	case "SELECT":
	case "UPDATE":
		s.mode = database.ReadWrite
	default:
		return s, errType
	}
	var ok bool
	if given, _ := jsonv.Member(input, "parameters"); !jsonv.IsNull(given) {
		if s.parameters, ok = jsonv.AsList(given); !ok {
			return s, errors.New("parameters must be a list")
		}
	}
	if given, _ := jsonv.Member(input, "expectedUpdateCount"); !jsonv.IsNull(given) {
		if s.expectedCount, ok = jsonv.AsInt(given); !ok {
			return s, errors.New("expectedUpdateCount must be a whole number")
		}
	}
	return s, nil
}

var (
	readingVerbs = []string{"SELECT", "WITH", "VALUES", "TABLE", "SHOW", "EXPLAIN", "DESCRIBE", "DESC"}
	// refusedVerbs would end the task's transaction, or begin a dialogue.
	refusedVerbs = []string{"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE", "PREPARE", "XA", "COPY"}
)

// checkVerb judges the statement by its first word. The database refuses a second statement, and a SELECT's writes.
func (s statement) checkVerb(word string) error {
	switch verb := strings.ToUpper(word); {
	case verb == "":
		return fault.Invalid("it must begin with a keyword, such as SELECT or INSERT")
	case slices.Contains(refusedVerbs, verb):
		return fault.Invalid("it cannot be %s: a task is one statement, in a transaction of its own", verb)
	case s.mode == database.ReadOnly && !slices.Contains(readingVerbs, verb):
		return fault.Invalid("type is SELECT, so it must begin with one of %s; any other needs the type UPDATE", strings.Join(readingVerbs, ", "))
	}
	return nil
}

func (s statement) checkCount(placeholders int, hint string) error {
	if placeholders == len(s.parameters) {
		return nil
	}
	return fault.Invalid("it has %d placeholders, and parameters lists %d%s", placeholders, len(s.parameters), hint)
}

// parameterText gives a string as it is, and any other value as JSON.
func parameterText(value any) string {
	if text, ok := jsonv.AsString(value); ok {
		return text
	}
	return string(jsonv.Encode(value))
}

// asInteger spells a whole number that a script or an HTTP reply gave as a float, such as 5.0 or 1.0E7, in digits alone.
func asInteger(value any) any {
	number, ok := jsonv.Open(value).(jsonv.Number)
	if !ok || number.IsInteger() {
		return value
	}
	if f := number.Float64(); f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return jsonv.Number(strconv.FormatInt(int64(f), 10))
	}
	return value
}
