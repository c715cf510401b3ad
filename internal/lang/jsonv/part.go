package jsonv

import "strconv"

// Part says how much of a value is needed. Any Part has all of a string, number or boolean, and the length and the keys
// of a list or an object. A nil Part needs nothing. Parts are never changed once shared.
type Part struct {
	// Each is needed of every child that Named leaves out.
	Each *Part
	// Named has members by their keys, and items by their positions in decimal.
	Named map[string]*Part
}

// Whole is all of a value.
var Whole = func() *Part {
	whole := new(Part)
	whole.Each = whole
	return whole
}()

// Child returns what is needed of a member or an item.
func (p *Part) Child(name string) *Part {
	if p.Named != nil {
		if child, named := p.Named[name]; named {
			return child
		}
	}
	return p.Each
}

// Decode is the function Decode for a part of the node. What is not needed is null.
func (n Node) Decode(part *Part) any {
	if part == nil {
		return nil
	}
	e := n.index.entries[n.at]
	switch n.Kind() {
	case 'n':
		return nil
	case 't':
		return true
	case 'f':
		return false
	case '"':
		return n.index.unquote(n.index.text[e.start:e.end])
	case '{':
		object := NewObjectSize(n.Len())
		for _, child := range n.Children() {
			key := child.Key()
			object.Set(key, child.Decode(part.Child(key)))
		}
		return object
	case '[':
		list := make([]any, n.Len())
		for i, child := range n.Children() {
			if part.Named == nil {
				list[i] = child.Decode(part.Each)
			} else {
				list[i] = child.Decode(part.Child(strconv.Itoa(i)))
			}
		}
		return list
	}
	return Number(n.index.text[e.start:e.end])
}
