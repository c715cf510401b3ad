package http

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// encodeBody writes a body as its content type says. For a multipart form it adds the boundary to that.
func encodeBody(body any, header http.Header) ([]byte, error) {
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	charset := parameters["charset"]
	form, isObject := jsonv.AsObject(body)
	_, isList := jsonv.AsList(body)
	switch urlEncoded, multiple := mediaType == "application/x-www-form-urlencoded", mediaType == "multipart/form-data"; {
	case isList && (urlEncoded || multiple):
		return nil, errors.New("body must be an object or a string to be sent as a form")
	case isObject && urlEncoded:
		return encodeForm(form, charset)
	case isObject && multiple:
		parameters["boundary"] = cmp.Or(parameters["boundary"], multipart.NewWriter(nil).Boundary())
		header.Set("Content-Type", mime.FormatMediaType(mediaType, parameters))
		return encodeMultipart(form, charset, parameters["boundary"])
	}
	text, err := inCharset(asText(body), charset)
	return []byte(text), err
}

// inCharset leaves text as UTF-8 unless it is given the name of another charset.
func inCharset(text, name string) (string, error) {
	charset, unknown := htmlindex.Get(name)
	if unknown == nil {
		var err error
		if text, err = charset.NewEncoder().String(text); err != nil {
			return "", fmt.Errorf("body cannot be written in the charset of its content type: %w", err)
		}
	}
	return text, nil
}

// formFields gives a list as one field for each item, and leaves null out.
func formFields(form *jsonv.Object) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for name, value := range form.All() {
			for _, item := range listOf(value) {
				if !jsonv.IsNull(item) && !yield(name, item) {
					return
				}
			}
		}
	}
}

func encodeForm(form *jsonv.Object, charset string) ([]byte, error) {
	var pairs []string
	for name, value := range formFields(form) {
		name, nameErr := inCharset(name, charset)
		text, err := inCharset(asText(value), charset)
		if err := cmp.Or(nameErr, err); err != nil {
			return nil, err
		}
		pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(text))
	}
	return []byte(strings.Join(pairs, "&")), nil
}

// escapeFieldName is the HTML standard's.
var escapeFieldName = strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace

func encodeMultipart(form *jsonv.Object, charset, boundary string) ([]byte, error) {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	if err := parts.SetBoundary(boundary); err != nil {
		return nil, errors.New("the boundary of the content type is not valid")
	}
	for name, value := range formFields(form) {
		text, err := inCharset(asText(value), charset)
		if err != nil {
			return nil, err
		}
		if strings.Contains(text, "--"+boundary) {
			return nil, errors.New("a field of body holds the boundary of the content type")
		}
		header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + escapeFieldName(name) + `"`}}
		if _, isObject := jsonv.AsObject(value); isObject {
			header.Set("Content-Type", defaultMediaType)
		}
		_, _ = parts.CreatePart(header) // a buffer takes all
		body.WriteString(text)
	}
	err := parts.Close()
	return body.Bytes(), err
}
