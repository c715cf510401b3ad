package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

const (
	schemaBase    = "attacca:///"
	schemaURL     = schemaBase + "schema.json"
	ownParts      = "a schema may refer only to itself and the standard drafts"
	maxViolations = 20
)

type schema struct{ rules *jsonschema.Schema }

func compileSchema(source string) (compiled, *eval.Error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(source))
	if err != nil {
		return nil, failure(eval.Syntax, "the schema is not JSON: %v", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(compilePattern)
	var rules *jsonschema.Schema
	if err = compiler.AddResource(schemaURL, document); err == nil {
		rules, err = compiler.Compile(schemaURL)
	}
	if target, ok := unresolvedTarget(err); ok {
		return nil, failure(eval.Unresolved, "the schema refers to %q, which cannot be resolved: %s", strings.TrimPrefix(strings.TrimPrefix(target, schemaURL), schemaBase), ownParts)
	}
	if err != nil {
		return nil, failure(eval.Syntax, "the schema does not compile: %v", err)
	}
	return schema{rules}, nil
}

// unresolvedTarget returns the reference that a compilation failed on.
func unresolvedTarget(err error) (string, bool) {
	switch e := err.(type) { //nolint:errorlint // the library returns them bare
	case *jsonschema.LoadURLError:
		return e.URL, true
	case *jsonschema.ParseURLError:
		return e.URL, true
	case *jsonschema.JSONPointerNotFoundError:
		return e.URL, true
	case *jsonschema.InvalidJsonPointerError:
		return e.URL, true
	case *jsonschema.AnchorNotFoundError:
		return e.Reference, true
	default:
		return "", false
	}
}

func (schema) reads() *reads { return readsEverything() }

func (s schema) run(input []byte) (any, *eval.Error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber() // jsonschema takes maps, with exact numbers
	if err := decoder.Decode(&value); err != nil {
		return nil, failure(eval.Thrown, "read the script's input: %v", err)
	}
	err := s.rules.Validate(value)
	if err == nil {
		return []any{}, nil
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil, failure(eval.Thrown, "check against the schema: %v", err)
	}
	violations := appendViolations(nil, invalid)
	slices.Sort(violations)
	violations = slices.Compact(violations)
	if more := len(violations) - maxViolations; more > 0 {
		violations = append(violations[:maxViolations], fmt.Sprintf("and %d more", more))
	}
	return violations, nil
}

// appendViolations adds the innermost causes, which name the property.
func appendViolations(violations []string, invalid *jsonschema.ValidationError) []string {
	if len(invalid.Causes) == 0 {
		return append(violations, shorten(strings.TrimPrefix(invalid.Error(), "at '': ")))
	}
	for _, cause := range invalid.Causes {
		violations = appendViolations(violations, cause)
	}
	return violations
}

// noLoader replaces the library's loader, which reads files.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New(ownParts)
}

// pattern is an ECMAScript regular expression, as JSON Schema asks: Go's own lack look-around.
type pattern struct{ expression *regexp2.Regexp }

func compilePattern(source string) (jsonschema.Regexp, error) {
	expression, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	return pattern{expression}, err
}

func (p pattern) String() string { return p.expression.String() }

func (p pattern) MatchString(text string) bool {
	matched, err := p.expression.MatchString(text)
	return matched && err == nil
}
