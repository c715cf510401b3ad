package document

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// yamlReader builds values from the syntax tree, because the library's own
// decoding rounds numbers and forgets positions.
type yamlReader struct {
	file    string
	anchors map[string]located
}

type located struct {
	value     any
	positions *positions
}

func parseYAML(file string, text []byte) ([]*Document, error) {
	trees, err := parseTrees(file, string(text))
	if err != nil {
		return nil, err
	}
	var documents []*Document
	for _, tree := range trees {
		r := &yamlReader{file: file, anchors: map[string]located{}}
		root, err := r.read(tree)
		if err != nil {
			return nil, err
		}
		if root.value != nil {
			documents = append(documents, &Document{File: file, Value: root.value, positions: root.positions})
		}
	}
	return documents, nil
}

func (r *yamlReader) read(node ast.Node) (located, error) {
	here := &positions{Position: positionOf(node.GetToken())}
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
		here.inner = anchored.positions.inner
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

// numberOrText keeps a number's digits. What YAML versions read differently (007, 1_000, 12:30) stays text.
func numberOrText(text string) any {
	match := decimal.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	sign, whole, fraction, exponent := match[1], cmp.Or(match[2], "0"), match[3]+match[4], match[5]
	if fraction == "." {
		fraction = ".0"
	}
	return jsonv.Number(sign + whole + fraction + exponent)
}

func (r *yamlReader) readTagged(here *positions, node *ast.TagNode) (located, error) {
	tag := node.Start.Value
	if !strings.HasPrefix(tag, "!!") || tag == "!!binary" {
		return located{}, errorAt(r.file, here.Position, "the YAML tag %s has no meaning here; quote text that starts with !", tag)
	}
	tagged, err := r.read(node.Value)
	written := node.Value.GetToken()
	switch _, isText := tagged.value.(string); {
	case tag == "!!str" && written.Type == token.ImplicitNullType:
		tagged.value = ""
	case tag == "!!str" && !isText:
		tagged.value = written.Value
	case tag == "!!int", tag == "!!float":
		tagged.value = numberOrText(written.Value)
	case tag == "!!bool":
		tagged.value = slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(written.Value))
	case tag == "!!null":
		tagged.value = nil
	}
	return tagged, err
}

func (r *yamlReader) readSequence(here *positions, nodes []ast.Node) (located, error) {
	list := make([]any, len(nodes))
	for i, node := range nodes {
		item, err := r.read(node)
		if err != nil {
			return located{}, err
		}
		list[i] = item.value
		here.add(strconv.Itoa(i), item.positions)
	}
	return located{list, here}, nil
}

func (r *yamlReader) readMapping(here *positions, pairs []*ast.MappingValueNode) (located, error) {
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
		here.add(key, &positions{Position: at, inner: member.positions.inner})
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
		err = errorAt(r.file, key.positions.Position, "a key must be text")
	}
	return text, err
}

// merge adds the members that object lacks, and reports whether from holds only mappings.
func merge(object *jsonv.Object, here *positions, from located) bool {
	source := Document{Value: from.value, positions: from.positions}
	for _, item := range source.Items() {
		members, ok := item.Value.(*jsonv.Object)
		if !ok {
			return false
		}
		for key, value := range members.All() {
			if _, taken := object.Get(key); !taken {
				object.Set(key, value)
				here.add(key, item.positions.inner[key])
			}
		}
	}
	return true
}

var lineBreaks = regexp.MustCompile(`[ \t]*\n[ \t\n]*`)

// scalar goes back to the text as written where the library changes it: it drops the tabs
// in plain text, and the space after a doubled quote that starts a line of single-quoted text.
func scalar(t *token.Token) any {
	written := strings.TrimSpace(t.Origin)
	switch {
	case t.Type == token.SingleQuoteType && strings.Contains(written, "\n"):
		text := strings.TrimSuffix(strings.TrimPrefix(written, "'"), "'")
		return lineBreaks.ReplaceAllStringFunc(strings.ReplaceAll(text, "''", "'"), func(gap string) string {
			return cmp.Or(strings.Repeat("\n", strings.Count(gap, "\n")-1), " ")
		})
	case t.Type == token.SingleQuoteType, t.Type == token.DoubleQuoteType:
		return t.Value
	case strings.ReplaceAll(written, "\t", "") == t.Value:
		return numberOrText(written)
	default:
		return numberOrText(t.Value)
	}
}
