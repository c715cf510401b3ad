package jq

import (
	"encoding/base32"
	"encoding/base64"
	"net/url"
	"strings"
	"unicode/utf8"
)

// formatter is what @name does.
type formatter func(value any) (string, error)

func (f formatter) filter() *node {
	return unary(func(in any) (any, error) { return f(in) })
}

var (
	htmlEscapes = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", "'", "&apos;", `"`, "&quot;")
	tsvEscapes  = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`, "\x00", `\0`)
	// Conductor leaves the marks that JavaScript's encodeURIComponent leaves.
	uriMarks = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

var formats = map[string]formatter{
	"text":    ofText(func(text string) string { return text }),
	"json":    func(value any) (string, error) { return toJSON(value), nil },
	"html":    ofText(htmlEscapes.Replace),
	"uri":     ofText(func(text string) string { return uriMarks.Replace(url.QueryEscape(text)) }),
	"urid":    decodeURI,
	"csv":     row("csv", ",", func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }),
	"tsv":     row("tsv", "\t", tsvEscapes.Replace),
	"sh":      shellWords,
	"base64":  ofText(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"base32":  ofText(func(text string) string { return base32.StdEncoding.EncodeToString([]byte(text)) }),
	"base64d": decoded("base64", base64.RawStdEncoding.DecodeString),
	"base32d": decoded("base32", base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString),
}

func ofText(convert func(string) string) formatter {
	return func(value any) (string, error) { return convert(toText(value)), nil }
}

func decoded(name string, decode func(string) ([]byte, error)) formatter {
	return func(value any) (string, error) {
		data, err := decode(strings.TrimRight(toText(value), "=\r\n"))
		if err != nil {
			return "", badValue(value, "is not valid "+name+" data")
		}
		return strings.ToValidUTF8(string(data), string(utf8.RuneError)), nil
	}
}

func decodeURI(value any) (string, error) {
	text, err := url.PathUnescape(toText(value))
	if err != nil || !utf8.ValidString(text) {
		return "", badValue(value, "is not a valid uri encoding")
	}
	return text, nil
}

// row writes whatever is not a string as its JSON, as Conductor does, and so null as null.
func row(name, separator string, escape func(string) string) formatter {
	return func(value any) (string, error) {
		if !isContainer(value) {
			return "", badValue(value, "cannot be "+name+"-formatted, only an array can be")
		}
		cells, _ := valuesOf(value)
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = toText(cell)
			if kindOf(cell) >= kindString {
				texts[i] = escape(texts[i])
			}
		}
		return strings.Join(texts, separator), nil
	}
}

func shellWords(value any) (string, error) {
	words, ok := value.([]any)
	if !ok {
		words = []any{value}
	}
	for _, word := range words {
		if isContainer(word) {
			return "", badValue(word, "can not be escaped for shell")
		}
	}
	return row("sh", " ", func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" })(words)
}
