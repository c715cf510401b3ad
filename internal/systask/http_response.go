package systask

import (
	"fmt"
	"io"
	"maps"
	"math"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

// charsetOf returns the charset that a content type declares, else UTF-8.
func charsetOf(contentType string) encoding.Encoding {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if declared, err := htmlindex.Get(parameters["charset"]); err == nil {
		return declared
	}
	return unicode.UTF8
}

// readText returns a body as UTF-8.
func readText(body io.Reader, contentType string, maxBytes int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, min(maxBytes, math.MaxInt64-1)+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > maxBytes {
		return nil, fmt.Errorf("its body is larger than the limit of %d bytes (--max-http-response)", maxBytes)
	}
	decoder := encoding.Decoder{Transformer: unicode.BOMOverride(charsetOf(contentType).NewDecoder())}
	return decoder.Bytes(data)
}

func reasonPhrase(response *http.Response) string {
	if phrase := http.StatusText(response.StatusCode); phrase != "" {
		return phrase
	}
	_, phrase, _ := strings.Cut(response.Status, " ")
	return strings.ToValidUTF8(phrase, "\uFFFD")
}

func status(response *http.Response) string {
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", reasonPhrase(response)))
}

func renderResponse(response *http.Response, text []byte) []byte {
	headers := jsonv.NewObject()
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		headers.Set(name, response.Header[name])
	}
	output := func(body any) any {
		return jsonv.NewObject("response", jsonv.NewObject(
			"statusCode", jsonv.Int(int64(response.StatusCode)),
			"reasonPhrase", reasonPhrase(response),
			"headers", headers,
			"body", body,
		))
	}
	rendered, err := jsonv.EncodeLimit(output(parseBody(text)), math.MaxInt)
	if err != nil { // nested too deep to be read back
		return jsonv.Encode(output(string(text)))
	}
	return rendered
}

// parseBody gives a JSON object or array parsed, a number as a float, nothing as null and the rest as text.
func parseBody(text []byte) any {
	if len(text) == 0 {
		return nil
	}
	value, err := jsonv.Decode(text)
	if err != nil {
		return string(text)
	}
	switch v := value.(type) {
	case *jsonv.Object, []any:
		return v
	case jsonv.Number:
		if number, err := strconv.ParseFloat(string(v), 64); err == nil {
			return jsonv.Float(number)
		}
	}
	return string(text)
}
