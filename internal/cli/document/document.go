// Package document reads JSON and YAML files as people save them. Numbers stay
// exact, keys keep their order, and every value remembers its line and column.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// MaxBytes bounds a file, and a document once its YAML aliases are expanded.
const MaxBytes = 32 << 20

// Document is one JSON value of a file.
type Document struct {
	File string
	// Value is a fully decoded jsonv value.
	Value     any
	positions *positions
}

// Read reads the file at path, or stdin if path is "-".
func Read(path string, stdin io.Reader) ([]*Document, error) {
	if path == "-" {
		return Parse("standard input", stdin)
	}
	return ReadFile(path)
}

// ReadFile reads the file at path.
func ReadFile(path string) ([]*Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer file.Close()
	return Parse(path, file)
}

// FileError names the file and the cause, without the system call.
func FileError(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Parse returns the documents of one file. The name's extension gives the
// format; without a known one, text that opens with a bracket is JSON.
func Parse(name string, r io.Reader) ([]*Document, error) {
	text, err := readText(name, r)
	if err != nil {
		return nil, err
	}
	start := bytes.TrimSpace(text)
	bracketed := bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))
	if extension := extension(name); extension == ".json" || bracketed && !HasKnownExtension(name) {
		return parseJSON(name, text)
	}
	return parseYAML(name, text)
}

// HasKnownExtension reports whether name is that of a JSON or YAML file.
func HasKnownExtension(name string) bool {
	extension := extension(name)
	return extension == ".json" || extension == ".yaml" || extension == ".yml"
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readText(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, FileError(name, err)
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MB", name, MaxBytes>>20)
	}
	text := []byte(lineEnds.Replace(string(data)))
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return nil, errorAt(name, newCursor(text).moveTo(offset), "the text is not UTF-8; save it as UTF-8")
		}
		offset += size
	}
	return text, nil
}

// JSON returns the document as compact JSON.
func (d *Document) JSON() ([]byte, error) {
	data, err := jsonv.EncodeLimit(d.Value, MaxBytes)
	if err != nil {
		return nil, d.Errorf("", "past the limit of %d MB or %d levels once its aliases are expanded", MaxBytes>>20, jsonv.MaxDepth)
	}
	return data, nil
}

// Items returns a document for each entry of a list, and any other document alone.
func (d *Document) Items() []*Document {
	list, ok := d.Value.([]any)
	if !ok {
		return []*Document{d}
	}
	items := make([]*Document, len(list))
	for i, value := range list {
		items[i] = &Document{File: d.File, Value: value, positions: d.positions.find(strconv.Itoa(i))}
	}
	return items
}

// Locate returns the position of the value at a path such as tasks[1].name,
// or of the nearest one around it that the file has.
func (d *Document) Locate(path string) Position { return d.positions.find(path).Position }

// Errorf returns an *Error at the value that path names.
func (d *Document) Errorf(path, format string, args ...any) error {
	return errorAt(d.File, d.Locate(path), format, args...)
}

// Decode reads the document as a server would read a request.
func (d *Document) Decode(into any) error {
	data, err := d.JSON()
	if err != nil {
		return err
	}
	if err := wire.Decode(data, into); err != nil {
		path, _, _ := strings.Cut(err.Error(), ": ") // package wire leads with the path
		return d.Errorf(path, "%w", err)
	}
	return nil
}
