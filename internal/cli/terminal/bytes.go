package terminal

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// Bytes copies a file to standard output unchanged, and so refuses a terminal.
func (o *Output) Bytes(from io.Reader) error {
	if file, ok := o.stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return errors.New("a file may hold anything, so it is not written to a terminal: name a file, or use a pipe")
	}
	_, err := io.Copy(o.stdout, from)
	return err
}
