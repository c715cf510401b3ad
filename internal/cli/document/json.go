package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

type jsonReader struct {
	file    string
	text    []byte
	decoder *jsontext.Decoder
	cursor  *cursor
}

// parseJSON reads every value of the text, so that files joined end to end lose nothing.
func parseJSON(file string, text []byte) ([]*Document, error) {
	r := &jsonReader{file: file, text: text, cursor: newCursor(text)}
	// As on the server, the last of a repeated key wins and half of a surrogate pair is let through.
	r.decoder = jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var documents []*Document
	for {
		start := r.decoder.InputOffset()
		positions, err := r.readPositions()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, r.explain(err)
		}
		value, err := jsonv.Decode(text[start:r.decoder.InputOffset()])
		if err != nil {
			return nil, errorAt(file, positions.Position, "malformed JSON: %w", err)
		}
		documents = append(documents, &Document{File: file, Value: value, positions: positions})
	}
}

// next is the position of the next token.
func (r *jsonReader) next() Position {
	rest := bytes.TrimLeft(r.text[r.decoder.InputOffset():], " \t\n,:")
	return r.cursor.moveTo(len(r.text) - len(rest))
}

func (r *jsonReader) readPositions() (*positions, error) {
	here := &positions{Position: r.next()}
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	opened := token.Kind()
	if opened != '{' && opened != '[' {
		return here, nil
	}
	if r.decoder.StackDepth() > jsonv.MaxDepth {
		return nil, tooDeep(r.file, here.Position)
	}
	for index := 0; r.decoder.PeekKind() != '}' && r.decoder.PeekKind() != ']'; index++ {
		key, at := strconv.Itoa(index), r.next()
		if opened == '{' {
			name, err := r.decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = name.String()
		}
		inner, err := r.readPositions()
		if err != nil {
			return nil, err
		}
		inner.Position = at
		here.add(key, inner)
	}
	_, err = r.decoder.ReadToken()
	return here, err
}

func tooDeep(file string, at Position) error {
	return errorAt(file, at, "nested past the depth limit of %d", jsonv.MaxDepth)
}

var trailingComma = regexp.MustCompile(`^,\s*[\]}]`)

func (r *jsonReader) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset, cause := min(int(syntax.ByteOffset), len(r.text)), syntax.Err.Error()
	switch rest := r.text[offset:]; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, cause = len(r.text), "the text ends too early"
	case trailingComma.Match(rest):
		cause = "JSON allows no comma after the last entry"
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
		cause = "JSON allows no comments; YAML does"
	}
	return errorAt(r.file, newCursor(r.text).moveTo(offset), "malformed JSON: %s", cause)
}
