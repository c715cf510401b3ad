package document

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

// yamlReader builds values from the syntax tree, because the library's own
// decoding rounds numbers and forgets positions.
type yamlReader struct {
	file    string
	anchors map[string]located
}

type located struct {
	value any
	place *place
}

func parseYAML(file string, text []byte) ([]*Document, error) {
	tokens := lexer.Tokenize(string(text))
	if err := checkDepth(file, tokens); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, errorAt(file, positionOf(syntax.GetToken()), "malformed YAML: %s", syntax.GetMessage())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: malformed YAML: %w", file, err)
	}
	var documents []*Document
	for _, doc := range tree.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		r := &yamlReader{file: file, anchors: map[string]located{}}
		root, err := r.read(doc.Body)
		if err != nil {
			return nil, err
		}
		if root.value != nil {
			documents = append(documents, &Document{File: file, Value: root.value, place: root.place})
		}
	}
	return documents, nil
}

// checkDepth comes before parsing, whose cost is the square of the depth.
func checkDepth(file string, tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				dashes = 0
			}
			dashes++
		}
		if brackets+dashes > jsonv.MaxDepth {
			return tooDeep(file, positionOf(t))
		}
	}
	return nil
}

func positionOf(t *token.Token) Position {
	return Position{Line: t.Position.Line, Column: t.Position.Column}
}

func (r *yamlReader) read(node ast.Node) (located, error) {
	here := &place{Position: positionOf(node.GetToken())}
	switch node := node.(type) {
	case *ast.MappingNode:
		return r.readMapping(here, node.Values)
	case *ast.MappingValueNode:
		return r.readMapping(here, []*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		return r.readSequence(here, node.Values)
	case *ast.AnchorNode:
		anchored, err := r.read(node.Value)
		r.anchors[node.Name.GetToken().Value] = anchored
		return anchored, err
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		anchored, ok := r.anchors[name]
		if !ok {
			return located{}, errorAt(r.file, here.Position, "*%s refers to no earlier anchor", name)
		}
		here.inner = anchored.place.inner
		return located{anchored.value, here}, nil
	case *ast.TagNode:
		return r.readTagged(here, node)
	case *ast.LiteralNode:
		return located{node.Value.Value, here}, nil
	case *ast.BoolNode:
		return located{node.Value, here}, nil
	case *ast.NullNode:
		return located{nil, here}, nil
	default:
		return located{scalar(node.GetToken()), here}, nil
	}
}

var decimal = regexp.MustCompile(`^(?:\+|(-))?(?:(0|[1-9]\d*)(\.\d*)?|(\.\d+))([eE][-+]?\d+)?$`)

// scalar keeps a number's digits. What YAML versions read differently (007, 1_000, 12:30) stays text.
func scalar(t *token.Token) any {
	match := decimal.FindStringSubmatch(t.Value)
	if match == nil || t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType {
		return t.Value
	}
	sign, whole, fraction, exponent := match[1], cmp.Or(match[2], "0"), match[3]+match[4], match[5]
	if fraction == "." {
		fraction = ".0"
	}
	return jsonv.Number(sign + whole + fraction + exponent)
}

func (r *yamlReader) readTagged(here *place, node *ast.TagNode) (located, error) {
	tag := node.Start.Value
	if !strings.HasPrefix(tag, "!!") || tag == "!!binary" {
		return located{}, errorAt(r.file, here.Position, "the YAML tag %s has no meaning here; quote text that starts with !", tag)
	}
	tagged, err := r.read(node.Value)
	if _, isText := tagged.value.(string); tag == "!!str" && !isText {
		tagged.value = node.Value.GetToken().Value
	}
	return tagged, err
}

func (r *yamlReader) readSequence(here *place, nodes []ast.Node) (located, error) {
	list := make([]any, len(nodes))
	for i, node := range nodes {
		item, err := r.read(node)
		if err != nil {
			return located{}, err
		}
		list[i] = item.value
		here.add(strconv.Itoa(i), item.place)
	}
	return located{list, here}, nil
}

func (r *yamlReader) readMapping(here *place, pairs []*ast.MappingValueNode) (located, error) {
	object := jsonv.NewObject()
	for i, pair := range pairs {
		at := positionOf(pair.Key.GetToken())
		if i == 0 {
			here.Position = at
		}
		member, err := r.read(pair.Value)
		if err != nil {
			return located{}, err
		}
		if pair.Key.IsMergeKey() {
			if !merge(object, here, member) {
				return located{}, errorAt(r.file, at, "<< takes a mapping or a list of mappings")
			}
			continue
		}
		key, err := r.readKey(pair.Key)
		if err != nil {
			return located{}, err
		}
		object.Set(key, member.value)
		here.add(key, &place{Position: at, inner: member.place.inner})
	}
	return located{object, here}, nil
}

// readKey gives a key as it is written, so that the cases of a SWITCH may be true or 404.
func (r *yamlReader) readKey(node ast.Node) (string, error) {
	switch node := node.(type) {
	case *ast.MappingKeyNode:
		return r.readKey(node.Value)
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode:
		return node.GetToken().Value, nil
	}
	key, err := r.read(node)
	text, isText := key.value.(string)
	if err == nil && !isText {
		err = errorAt(r.file, key.place.Position, "a key must be text")
	}
	return text, err
}

// merge adds the members that object lacks, and reports whether from holds only mappings.
func merge(object *jsonv.Object, here *place, from located) bool {
	source := Document{Value: from.value, place: from.place}
	for _, item := range source.Items() {
		members, ok := item.Value.(*jsonv.Object)
		if !ok {
			return false
		}
		for key, value := range members.All() {
			if _, taken := object.Get(key); !taken {
				object.Set(key, value)
				here.add(key, item.place.inner[key])
			}
		}
	}
	return true
}
