package jsonv

import "bytes"

// These functions only count quotes and brackets, which is several times quicker than a decoder. They check nothing.

// StringEnd returns the offset after the JSON string that begins at start, or the length of data if it is cut off.
func StringEnd(data []byte, start int) int {
	// Most strings end before a search would pay for its call.
	const shortBytes = 24
	at := start + 1
	for short := min(at+shortBytes, len(data)); at < short; at++ {
		switch data[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	for at < len(data) {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			break
		}
		before := data[at : at+quote]
		at += quote + 1
		if backslashes := len(before) - len(bytes.TrimRight(before, `\`)); backslashes%2 == 0 {
			return at
		}
	}
	return len(data)
}

// IsCompact reports whether valid JSON has no white space between its tokens.
func IsCompact(data []byte) bool {
	for at := 0; at < len(data); at++ {
		if data[at] == '"' {
			at = StringEnd(data, at) - 1
		} else if data[at] <= ' ' {
			return false
		}
	}
	return true
}

// DeeperThan reports whether valid JSON nests more than levels deep.
func DeeperThan(data []byte, levels int) bool {
	return len(data) > 2*levels && bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) > levels && depthOf(data) > levels
}

func depthOf(data []byte) (deepest int) {
	for at, depth := 0, 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			at = StringEnd(data, at) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		}
	}
	return deepest
}
