package jsonv

// sharedBytes is the size from which a Sharer keeps a value apart.
const sharedBytes = 16 << 10

// Sharer encodes several values so that a long text, Raw or Doc that they have in common is in memory once.
// The zero value is ready for use.
type Sharer struct {
	encoded map[sharedValue][]byte
	// Bytes counts all that it has made, and what is shared once.
	Bytes int
}

// sharedValue is a text, or else JSON at the depth for which its nesting was checked.
type sharedValue struct {
	content string
	isText  bool
	depth   int
}

// Encode is EncodeLimit, but gives the JSON in pieces. Each is a whole value, or what stands between two.
func (s *Sharer) Encode(v any, maxBytes int) ([][]byte, error) {
	e := encoder{maxBytes: maxBytes, checkDepth: true, sharer: s}
	if err := e.value(v, 0); err != nil {
		return nil, err
	}
	s.Bytes += len(e.out)
	return append(e.pieces, e.out), nil
}

// share ends the present piece and adds v as the next, unless it is short or of another kind.
func (e *encoder) share(v any, depth int) (shared bool, err error) {
	var key sharedValue
	if data, encoded := Encoded(v); encoded && len(data) >= sharedBytes {
		key = sharedValue{content: string(data), depth: depth}
	} else if text, _ := v.(string); len(text) >= sharedBytes {
		key = sharedValue{content: text, isText: true}
	} else {
		return false, nil
	}
	s := e.sharer
	piece := s.encoded[key]
	if piece == nil {
		alone := encoder{maxBytes: e.maxBytes, checkDepth: true}
		if err := alone.value(v, depth); err != nil {
			return false, err
		}
		if s.encoded == nil {
			s.encoded = map[sharedValue][]byte{}
		}
		piece, s.encoded[key] = alone.out, alone.out
		s.Bytes += len(piece)
	}
	s.Bytes += len(e.out)
	e.pieces, e.maxBytes, e.out = append(e.pieces, e.out, piece), e.maxBytes-len(e.out)-len(piece), nil
	if e.maxBytes < 0 {
		return false, ErrTooLarge
	}
	return true, nil
}
