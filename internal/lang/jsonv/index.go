package jsonv

import (
	"errors"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Index knows where each value of a JSON text stands, so that any of them can be read without decoding the rest.
// The zero value is ready for Load.
type Index struct {
	text string
	// entries has the values in the order in which they begin.
	entries []entry
	// plainStrings is true if every string says what stands between its quotes.
	plainStrings, validUTF8 bool
}

type entry struct {
	// key is the offset of the member's quoted name, which ends at the colon before start.
	key, start int32
	// end is an offset, but for a list or an object it is the number of the first entry after it.
	end int32
}

var errMalformed = errors.New("the JSON is malformed")

// Load indexes valid JSON, and returns its outermost value. It ends the use of all earlier Nodes.
func (x *Index) Load(data []byte) (Node, error) {
	if len(data) > math.MaxInt32 {
		return Node{}, ErrTooLarge
	}
	x.text, x.validUTF8 = string(data), utf8.Valid(data)
	x.plainStrings = x.validUTF8 && !strings.Contains(x.text, `\`)
	compact, err := x.scan(data)
	if err == nil && !compact {
		value := jsontext.Value(x.text)
		if err = value.Compact(tolerant...); err == nil {
			return x.Load(value)
		}
	}
	return Node{x, 0}, err
}

// scan stops at the first white space.
func (x *Index) scan(text []byte) (compact bool, err error) {
	entries := x.entries[:0]
	open := make([]int, 0, 32)
	for at, key := 0, 0; at < len(text); {
		start := at
		at++
		switch text[start] {
		case ',':
			continue
		case '"':
			if at = StringEnd(text, start); at < len(text) && text[at] == ':' {
				key, at = start, at+1
				continue
			}
		case '{', '[':
			if open = append(open, len(entries)); len(open) > MaxDepth {
				return false, ErrTooDeep
			}
		case '}', ']':
			if len(open) == 0 {
				return false, errMalformed
			}
			entries[open[len(open)-1]].end, open = int32(len(entries)), open[:len(open)-1]
			continue
		case ' ', '\t', '\r', '\n':
			return false, nil
		default:
			for at < len(text) && text[at] > ' ' && text[at] != ',' && text[at] != '}' && text[at] != ']' {
				at++
			}
		}
		entries = append(entries, entry{int32(key), int32(start), int32(at)})
	}
	if x.entries = entries; len(open) > 0 || len(entries) == 0 {
		return false, errMalformed
	}
	return true, nil
}

func (x *Index) unquote(quoted string) string {
	if x.plainStrings || strings.IndexByte(quoted, '\\') < 0 && (x.validUTF8 || utf8.ValidString(quoted)) {
		return quoted[1 : len(quoted)-1]
	}
	return unquote([]byte(quoted))
}

// after returns the number of the first entry that is neither the given one nor inside it.
func (x *Index) after(at int) int {
	e := x.entries[at]
	if kind := x.text[e.start]; kind == '{' || kind == '[' {
		return int(e.end)
	}
	return at + 1
}

// Node is a value in an Index.
type Node struct {
	index *Index
	at    int
}

// Kind is the first byte of the value's JSON.
func (n Node) Kind() byte { return n.index.text[n.index.entries[n.at].start] }

// Key is the name of a member of an object.
func (n Node) Key() string {
	e := n.index.entries[n.at]
	return n.index.unquote(n.index.text[e.key : e.start-1])
}

// Children yields the items of a list or the members of an object, with any duplicates.
func (n Node) Children() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		x := n.index
		for i, at, end := 0, n.at+1, x.after(n.at); at < end && yield(i, Node{x, at}); i++ {
			at = x.after(at)
		}
	}
}

// Len counts the Children.
func (n Node) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}

// Number returns the value if it is a number.
func (n Node) Number() (Number, bool) {
	e := n.index.entries[n.at]
	if kind := n.Kind(); kind != '-' && (kind < '0' || kind > '9') {
		return "", false
	}
	return Number(n.index.text[e.start:e.end]), true
}

// AnyNumber reports whether test holds for a number of at least minBytes at or below the node.
func (n Node) AnyNumber(minBytes int, test func(Number) bool) bool {
	for i, e := range n.index.entries[n.at:n.index.after(n.at)] {
		if int(e.end-e.start) < minBytes {
			continue
		}
		if number, ok := (Node{n.index, n.at + i}).Number(); ok && test(number) {
			return true
		}
	}
	return false
}
