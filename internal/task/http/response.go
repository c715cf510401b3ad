package http

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html/charset"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// decompress undoes a reply's content codings. It passes over names that are none, such as the UTF-8 which some servers put there.
func decompress(body io.Reader, header http.Header) (io.Reader, error) {
	const maxCodings = 5
	codings := listedIn(strings.Join(header["Content-Encoding"], ","))
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("it has more than %d content encodings", maxCodings)
	}
	for _, coding := range slices.Backward(codings) {
		packed := bufio.NewReader(body)
		start, err := packed.Peek(2)
		switch body = packed; {
		case len(start) == 0 && errors.Is(err, io.EOF): // as after HEAD
			return body, nil
		case len(start) < 2 && !errors.Is(err, io.EOF):
		case coding == "gzip", coding == "x-gzip":
			body, err = gzip.NewReader(packed)
		case coding == "deflate" && hasZlibHeader(start):
			body, err = zlib.NewReader(packed)
		case coding == "deflate": // some servers leave out the header that the standard asks for
			body, err = flate.NewReader(packed), nil
		case coding == "br", coding == "zstd", coding == "compress":
			err = fmt.Errorf("its content encoding %s was not asked for, and cannot be read", coding)
		default:
			err = nil
		}
		if err != nil {
			return nil, err
		}
		if body != packed { // these no longer describe it
			header.Del("Content-Encoding")
			header.Del("Content-Length")
		}
	}
	return body, nil
}

// hasZlibHeader makes the checks of RFC 1950, 2.2.
func hasZlibHeader(start []byte) bool {
	return len(start) == 2 && start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0
}

// asUTF8 decodes a body. The library's guess, from the first bytes, yields to JSON's own rule and to a body that is all UTF-8.
func asUTF8(data []byte, contentType string) (_ []byte, err error) {
	encoding, name, declared := charset.DetermineEncoding(data, contentType)
	if name != "utf-8" && (declared || !strings.Contains(contentType, "json") && !utf8.Valid(data)) {
		data, err = encoding.NewDecoder().Bytes(data)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

func reasonPhrase(response *http.Response) string {
	if phrase := http.StatusText(response.StatusCode); phrase != "" {
		return phrase
	}
	_, phrase, _ := strings.Cut(response.Status, " ")
	return phrase
}

func status(response *http.Response) string {
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", reasonPhrase(response)))
}

// render returns a task's output. The body is copied into it, and never decoded to a tree.
func (r reply) render(text []byte) []byte {
	const end = "null}}"
	head := jsonv.Encode(jsonv.NewObject("response", jsonv.NewObject(
		"statusCode", jsonv.Int(int64(r.StatusCode)), "reasonPhrase", reasonPhrase(r.Response), "headers", r.headers(), "body", nil,
	)))
	if len(text) == 0 {
		return head
	}
	output := append(make([]byte, 0, len(head)+len(text)), head[:len(head)-len(end)]...)
	return append(appendBody(output, text), "}}"...)
}

// appendBody gives a JSON object, list or string as that, a number as a float, and the rest as text.
func appendBody(output, text []byte) []byte {
	const bodyDepth = jsonv.MaxDepth - 2
	value := jsontext.Value(bytes.Trim(text, " \t\r\n"))
	switch value.Kind() {
	case '{', '[', '"':
		if compact, err := appendCompact(output, value); err == nil && !jsonv.DeeperThan(value, bodyDepth) {
			return compact
		}
	case '0':
		if number, err := strconv.ParseFloat(string(value), 64); err == nil && value.IsValid() {
			return jsonv.Append(output, number)
		}
	default:
		if len(value) == 0 || value.IsValid() {
			text = value
		}
	}
	output, _ = jsontext.AppendQuote(output, text) // invalid UTF-8 is replaced
	return output
}

func appendCompact(output []byte, value jsontext.Value) ([]byte, error) {
	compact := bytes.NewBuffer(output) // which the encoder writes in place
	err := jsontext.NewEncoder(compact, jsontext.AllowInvalidUTF8(true)).WriteValue(value)
	if errors.Is(err, jsontext.ErrDuplicateName) { // the last must win, for every reader
		decoded, err := jsonv.Decode(value)
		if err != nil {
			return nil, err
		}
		return jsonv.Append(output, decoded), nil
	}
	return bytes.TrimSuffix(compact.Bytes(), []byte("\n")), err
}
