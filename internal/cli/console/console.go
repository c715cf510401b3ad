// Package console writes for people and for scripts. Whatever passes through it
// stays text: no control character from a server or a file reaches the terminal.
package console

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// Console is a command's standard output and standard error.
type Console struct {
	stdout, stderr io.Writer
	err            error
}

// New returns a console on the two streams.
func New(stdout, stderr io.Writer) *Console { return &Console{stdout: stdout, stderr: stderr} }

// Stderr is for writers that escape their own text, such as a log.
func (c *Console) Stderr() io.Writer { return c.stderr }

// Err returns the first failure to write a result, so that a cut-off one does not pass for whole.
func (c *Console) Err() error { return c.err }

// Line writes one line of the result.
func (c *Console) Line(format string, args ...any) {
	c.write(clean(fmt.Sprintf(format, args...)) + "\n")
}

// Note writes one line to standard error.
func (c *Console) Note(format string, args ...any) {
	fmt.Fprintln(c.stderr, clean(fmt.Sprintf(format, args...)))
}

// Fail writes err to standard error, with a line for each error that errors.Join put in it.
func (c *Console) Fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && isJoin(err, joined.Unwrap()) { //nolint:errorlint // a wrapper's words must stay
		for _, inner := range joined.Unwrap() {
			c.Fail(inner)
		}
		return
	}
	c.Note("attacca: %s", err)
}

func isJoin(err error, inner []error) bool {
	texts := make([]string, len(inner))
	for i, e := range inner {
		texts[i] = e.Error()
	}
	return err.Error() == strings.Join(texts, "\n")
}

// Table writes rows in aligned columns.
func (c *Console) Table(rows [][]string) {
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
		c.write(strings.TrimRight(line, " \n") + "\n")
	}
}

// JSON writes v indented, with its key order and numbers as they are.
func (c *Console) JSON(v any) {
	data, err := wire.Encode(v)
	text := jsontext.Value(data)
	if err == nil {
		err = text.Indent(jsontext.WithIndent("  "))
	}
	if err != nil {
		c.err = cmp.Or(c.err, err)
		return
	}
	// JSON escapes the characters below a space itself, and the others can only be inside strings.
	c.write(escape(string(text), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return fmt.Sprintf(`\u%04x`, r)
	}) + "\n")
}

func (c *Console) write(text string) {
	if _, err := io.WriteString(c.stdout, text); err != nil && c.err == nil {
		c.err = fmt.Errorf("write the result: %w", err)
	}
}

// clean spells out what a terminal would obey: a line feed reads \n, an escape \x1b.
func clean(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(spell(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
