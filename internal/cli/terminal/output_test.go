package terminal_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

func written(write func(*terminal.Output)) string {
	var text strings.Builder
	write(terminal.New(&text, &text))
	return text.String()
}

func TestOutput(t *testing.T) {
	const hostile = "é\x1b[2J\r\n\t\u009b\u202e\xff"
	const spelled = `é\x1b[2J\r\n\t\u009b\u202e` + "\uFFFD"
	for about, c := range map[string]struct {
		write func(*terminal.Output)
		want  string
	}{
		"line":  {func(c *terminal.Output) { c.Line("%s", hostile) }, spelled + "\n"},
		"note":  {func(c *terminal.Output) { c.Note("%s", hostile) }, spelled + "\n"},
		"table": {func(c *terminal.Output) { c.Table([][]string{{"A", "B", "C"}, {"é\tx", "b", ""}}) }, "A     B  C\né\\tx  b\n"},
		"JSON": {
			func(c *terminal.Output) { c.JSON(model.Object("{\"z\":1.0,\"a\":\"\\u001b\u009b\x7f<\"}")) },
			"{\n  \"z\": 1.0,\n  \"a\": \"\\u001b\\u009b\\u007f<\"\n}\n",
		},
		"errors": {
			func(c *terminal.Output) {
				c.Fail(errors.Join(errors.Join(errors.New("a\nb"), fmt.Errorf("%w: %w", io.EOF, io.EOF)), errors.New("c")))
			},
			"attacca: a\\nb\nattacca: EOF: EOF\nattacca: c\n",
		},
	} {
		if got := written(c.write); got != c.want {
			t.Errorf("%s: got %q; want %q", about, got, c.want)
		}
	}
}

func TestAFailedWriteIsKept(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	c := terminal.New(writer, io.Discard)
	if c.Line("result"); !errors.Is(c.Err(), io.ErrClosedPipe) {
		t.Errorf("got %v", c.Err())
	}
}

func TestProgressWithoutATerminal(t *testing.T) {
	var err error
	got := written(func(c *terminal.Output) {
		err = c.Progress("copying", func(progress func(done, total int64)) error {
			for _, done := range []int64{0, 1, 2, 550, 560, 1000, 1200} {
				progress(done, 1000)
			}
			return io.EOF
		})
	})
	if want := "copying: 0%\ncopying: 55%\ncopying: 100%\n"; got != want || !errors.Is(err, io.EOF) {
		t.Errorf("got %q, %v; want %q and the job's error", got, err, want)
	}
}

func TestFormats(t *testing.T) {
	got := strings.Join([]string{
		terminal.Took(1, 43), terminal.Took(1, 1550), terminal.Took(1, 61_400), terminal.Took(1, 0),
		terminal.ShellWord("http://h:1"), terminal.ShellWord("it's $(x)"),
	}, "|")
	if want := `42ms|1.5s|1m1s||http://h:1|'it'\''s $(x)'`; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}
