package expr

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// A secret's expression stays in a payload until a task is handed out. One that a stranger wrote into data would be
// filled in too, so it is disarmed: it becomes text that names no secret.

// SecretOpening starts the expression of a secret.
const SecretOpening = "${" + secretPrefix

const disarmedPrefix = "foreign.secrets."

// AnySecret makes Disarm spare none.
func AnySecret(string) bool { return true }

// mayNameSecret reports whether JSON has the path of a secret, or an escape that could hide one.
func mayNameSecret(data []byte) bool {
	return bytes.Contains(data, []byte(secretPrefix)) || bytes.Contains(data, []byte(`\u00`))
}

// Disarm disarms the expressions of some secrets in JSON. It returns the same bytes if there is none.
func Disarm(data []byte, isNamed func(secret string) bool) []byte {
	if !mayNameSecret(data) {
		return data
	}
	plain, _ := jsonv.Unescaped(data)
	pieces := bytes.Split(plain, []byte(secretPrefix))
	out := append(make([]byte, 0, len(plain)), pieces[0]...)
	for _, piece := range pieces[1:] {
		prefix, opens := secretPrefix, bytes.HasSuffix(bytes.TrimRightFunc(out, mayBePadding), []byte("${"))
		// A name that runs to its string's end could be completed by the text that it is joined to.
		if end := bytes.IndexAny(piece, `.[}"`); opens && (end < 0 || piece[end] == '"' || isNamed(string(piece[:end]))) {
			prefix = disarmedPrefix
		}
		out = append(append(out, prefix...), piece...)
	}
	if len(out) == len(plain) {
		return data
	}
	return out
}

// mayBePadding accepts white space and the letters of its escapes, which a definition that comes from data may put before a path.
func mayBePadding(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`\tnrfu0b`, r) }

// DisarmText disarms every expression of a secret in plain text.
func DisarmText(text string) string {
	return strings.ReplaceAll(text, SecretOpening, "${"+disarmedPrefix)
}

// disarmSeam disarms an expression that only came about when two texts were joined at an offset.
func disarmSeam(text []byte, seam int) []byte {
	from, to := max(seam-len(SecretOpening)+1, 0), min(seam+len(SecretOpening)-1, len(text))
	if !bytes.Contains(text[from:to], []byte(SecretOpening)) {
		return text
	}
	return slices.Replace(text, from, to, []byte(DisarmText(string(text[from:to])))...)
}

// disarm disarms what a path has read, as far as the Env asks.
func (ev *evaluator) disarm(p *path, v any) any {
	if ev.env.Disarmed == nil {
		return v
	}
	data, encoded := jsonv.Encoded(v)
	if !encoded {
		var err error
		if data, err = jsonv.EncodeLimit(v, ev.env.MaxBytes); err != nil {
			ev.exceed("an expression reads a value that cannot be stored: %v", err)
		}
	}
	if !ev.spend(len(data)/scannedBytesPerStep) || !mayNameSecret(data) || !ev.spend(len(data)/decodedBytesPerStep) {
		return v
	}
	source := p.names
	if p.mixes {
		source = nil
	}
	if disarmed := Disarm(data, ev.env.Disarmed(source, data[0] == '"')); !bytes.Equal(disarmed, data) {
		return jsonv.Raw(disarmed)
	}
	return v
}
