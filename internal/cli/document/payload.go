package document

import (
	"fmt"
	"io"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Payload reads the value of a flag such as --input: a JSON object, @FILE for
// one in a JSON or YAML file, or @- for one on stdin. An empty value gives nil.
func Payload(flag, value string, stdin io.Reader) (model.Object, error) {
	if value == "" {
		return nil, nil
	}
	var documents []*Document
	var err error
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		documents, err = Read(path, stdin)
	} else if strings.HasPrefix(strings.TrimSpace(value), "{") {
		documents, err = Parse(flag, strings.NewReader(value))
	} else {
		err = fmt.Errorf(`%s: expected a JSON object such as '{"name": "Ada"}' or @FILE, but found %.60q`, flag, value)
	}
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s: expected one object, but found %d values", flag, len(documents))
	}
	if _, ok := documents[0].Value.(*jsonv.Object); !ok {
		return nil, documents[0].Errorf("", "%s takes an object", flag)
	}
	return documents[0].JSON()
}
