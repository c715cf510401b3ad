package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxYAMLKeys bounds one block mapping.
const maxYAMLKeys = 10_000

// parseTrees returns the syntax tree of each document that is not empty.
func parseTrees(file, text string) ([]ast.Node, error) {
	var trees []ast.Node
	for _, tokens := range splitDocuments(lexer.Tokenize(text)) {
		if err := checkSize(file, tokens); err != nil {
			return nil, err
		}
		parsed, err := parser.Parse(tokens, 0)
		if err != nil {
			return nil, explainYAML(file, text, err)
		}
		for _, doc := range parsed.Docs {
			if doc.Body != nil {
				trees = append(trees, doc.Body)
			}
		}
	}
	return trees, nil
}

// splitDocuments is done here because the parser drops everything after an empty document.
func splitDocuments(tokens token.Tokens) []token.Tokens {
	documents := []token.Tokens{nil}
	directiveLine := 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType:
			documents = append(documents, nil)
		case t.Type == token.DirectiveType:
			directiveLine = t.Position.Line
		case t.Position.Line != directiveLine:
			documents[len(documents)-1] = append(documents[len(documents)-1], t)
		}
	}
	return documents
}

// checkSize comes before parsing, whose cost is the square of the depth and of the keys in a block.
func checkSize(file string, tokens token.Tokens) error {
	type block struct{ column, keys int }
	var blocks []block
	brackets := 0
	enter := func(column int) *block {
		for len(blocks) > 0 && blocks[len(blocks)-1].column > column {
			blocks = blocks[:len(blocks)-1]
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].column < column {
			blocks = append(blocks, block{column: column})
		}
		return &blocks[len(blocks)-1]
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			enter(t.Position.Column)
		case token.MappingValueType:
			if brackets > 0 || t.Prev == nil {
				continue
			}
			mapping := enter(t.Prev.Position.Column)
			if mapping.keys++; mapping.keys > maxYAMLKeys {
				return errorAt(file, positionOf(t.Prev), "a YAML mapping is past the limit of %d keys; write it as JSON", maxYAMLKeys)
			}
		}
		if brackets+len(blocks) > jsonv.MaxDepth {
			return tooDeep(file, positionOf(t))
		}
	}
	return nil
}

// explainYAML quotes the line, since the cause is often a character that an editor does not show.
func explainYAML(file, text string, err error) error {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return fmt.Errorf("%s: malformed YAML: %w", file, err)
	}
	at, lines := positionOf(syntax.GetToken()), strings.Split(text, "\n")
	line := lines[max(min(at.Line, len(lines)), 1)-1]
	return errorAt(file, at, "malformed YAML: %s, in %.80q", syntax.GetMessage(), line)
}

func positionOf(t *token.Token) Position {
	return Position{Line: t.Position.Line, Column: t.Position.Column}
}
