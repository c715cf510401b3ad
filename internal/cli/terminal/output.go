// Package terminal writes for people and for scripts. Whatever passes through it
// stays text: no control character from a server or a file reaches the terminal.
package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// Output is a command's standard output and standard error.
type Output struct {
	stdout, stderr io.Writer
	err            error
}

// New returns the output to the two streams.
func New(stdout, stderr io.Writer) *Output { return &Output{stdout: stdout, stderr: stderr} }

// Stderr is for writers that escape their own text, such as a log.
func (o *Output) Stderr() io.Writer { return o.stderr }

// Err returns the first failure to write a result, so that a cut-off one does not pass for whole.
func (o *Output) Err() error { return o.err }

// Line writes one line of the result.
func (o *Output) Line(format string, args ...any) {
	o.write(clean(fmt.Sprintf(format, args...)) + "\n")
}

// Note writes one line to standard error.
func (o *Output) Note(format string, args ...any) {
	fmt.Fprintln(o.stderr, clean(fmt.Sprintf(format, args...)))
}

// Fail writes err to standard error, with a line for each error that errors.Join put in it.
func (o *Output) Fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && err.Error() == fmt.Sprint(errors.Join(joined.Unwrap()...)) { //nolint:errorlint // a wrapper's words must stay
		for _, inner := range joined.Unwrap() {
			o.Fail(inner)
		}
		return
	}
	o.Note("attacca: %s", err)
}

// Table writes rows in aligned columns.
func (o *Output) Table(rows [][]string) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, clean(cell), "\t")
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	for line := range strings.Lines(aligned.String()) {
		o.write(strings.TrimRight(line, " \n") + "\n")
	}
}

// JSON writes v indented, with its key order and numbers as they are.
func (o *Output) JSON(v any) {
	data, err := wire.Encode(v)
	text := jsontext.Value(data)
	if err == nil {
		err = text.Indent(jsontext.WithIndent("  "))
	}
	if err != nil {
		o.err = cmp.Or(o.err, err)
		return
	}
	// JSON escapes the characters below a space itself, and the others can only be inside strings.
	o.write(escape(string(text), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return fmt.Sprintf(`\u%04x`, r)
	}) + "\n")
}

func (o *Output) write(text string) {
	if _, err := io.WriteString(o.stdout, text); err != nil && o.err == nil {
		o.err = fmt.Errorf("write the result: %w", err)
	}
}

// clean spells out what a terminal would obey: a line feed reads \n, an escape \x1b.
func clean(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var safe strings.Builder
	safe.Grow(len(text) + 1)
	for _, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			safe.WriteByte(byte(r))
		case unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			safe.WriteString(spell(r))
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
