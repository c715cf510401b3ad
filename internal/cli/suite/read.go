package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Suite is a test file that has been read.
type Suite struct {
	File
	source *document.Document
}

// Path returns the file's.
func (s *Suite) Path() string { return s.source.File }

// Find reads the tests in files and folders. It fails if a path has none.
func Find(paths []string) (suites []*Suite, err error) {
	var faults []error
	seen := map[string]bool{}
	for _, path := range paths {
		files, missing := definition.FindFiles([]string{path})
		tests, before := 0, len(faults)
		faults = append(faults, missing...)
		for _, file := range files {
			sources, err := testsIn(file, file == path || strings.Contains(filepath.Base(file), ".test."))
			if tests += len(sources); err != nil {
				faults = append(faults, err)
			}
			if !seen[filepath.Clean(file)] {
				read, malformed := Read(sources)
				suites, faults, seen[filepath.Clean(file)] = append(suites, read...), append(faults, malformed...), true
			}
		}
		if tests == 0 && len(faults) == before {
			faults = append(faults, fmt.Errorf("%s: there is no test in it", path))
		}
	}
	return suites, errors.Join(faults...)
}

// testsIn fails for a malformed file, which might have been a test.
func testsIn(file string, mustHaveOne bool) ([]*document.Document, error) {
	documents, err := document.ReadFile(file)
	tests := slices.DeleteFunc(slices.Concat(slice.Map(documents, (*document.Document).Items)...), func(d *document.Document) bool { return !definition.IsTest(d) })
	if err == nil && len(tests) == 0 && mustHaveOne {
		err = fmt.Errorf(`%s: there is no test in it: a test file is an object with a list under "tests"`, file)
	}
	return tests, err
}

// Read returns the suites that are well-formed, and each fault in the others.
func Read(sources []*document.Document) (suites []*Suite, faults []error) {
	for _, source := range sources {
		r := &reader{source: source}
		if suite := r.read(); len(r.faults) == 0 {
			suites = append(suites, suite)
		}
		faults = append(faults, r.faults...)
	}
	return suites, faults
}

type reader struct {
	source *document.Document
	faults []error
}

func (r *reader) need(holds bool, path, format string, args ...any) {
	if path = strings.TrimPrefix(path, "."); !holds {
		r.faults = append(r.faults, r.source.Errorf(path, "%s: %s", cmp.Or(path, "the file"), fmt.Sprintf(format, args...)))
	}
}

func (r *reader) read() *Suite {
	suite, normal := &Suite{source: r.source}, *r.source
	if _, err := r.source.JSON(); err != nil { // before a walk through aliases without end
		r.faults = append(r.faults, err)
		return nil
	}
	object := normal.Value.(*jsonv.Object).Clone()
	object.Delete("$schema")
	if normal.Value = r.normalise("", object, reflect.TypeFor[File]()); len(r.faults) > 0 {
		return nil
	}
	if err := normal.Decode(&suite.File); err != nil {
		r.faults = append(r.faults, err)
		return nil
	}
	r.need(len(suite.Tests) > 0, "tests", "there is no test in the list")
	r.checkMocks("mocks", suite.Mocks)
	names := map[string]bool{}
	for i, test := range suite.Tests {
		at := fmt.Sprintf("tests[%d]", i)
		test.Workflow = cmp.Or(test.Workflow, suite.Workflow)
		r.need(!names[test.Name], at+".name", "another test has this name")
		names[test.Name] = true
		r.checkTest(at, test)
	}
	return suite
}

// normalise walks a value beside its type. It refuses the keys and words that the format lacks, and puts single items in lists.
func (r *reader) normalise(at string, value any, t reflect.Type) any {
	if t == reflect.TypeFor[*model.Skill]() || wire.Shape(t) == nil {
		return value
	}
	t = wire.Shape(t)
	object, isObject := value.(*jsonv.Object)
	list, isList := value.([]any)
	switch _, mayBeSingle := t.MethodByName("MayBeSingle"); {
	case mayBeSingle && !isList:
		return []any{r.normalise(at, value, t.Elem())}
	case t.Kind() == reflect.Slice && isList:
		list = slices.Clone(list)
		for i, item := range list {
			list[i] = r.normalise(fmt.Sprintf("%s[%d]", at, i), item, t.Elem())
		}
		return list
	case t.Kind() == reflect.Map && isObject:
		members := jsonv.NewObject()
		for key, member := range object.All() {
			members.Set(key, r.normalise(at+"."+key, member, t.Elem()))
		}
		return members
	case t.Kind() == reflect.Struct && (isObject || value == nil):
		return r.normaliseFields(at, object, t)
	case t.Kind() == reflect.String && value != nil && !isObject && !isList:
		r.checkWord(at, fmt.Sprint(value), t)
	}
	return value
}

func (r *reader) normaliseFields(at string, object *jsonv.Object, t reflect.Type) *jsonv.Object {
	fields, members, before := wire.Fields(t), jsonv.NewObject(), len(r.faults)
	names := slices.Sorted(maps.Keys(fields))
	for key, member := range object.All() {
		if field, known := fields[key]; known {
			isExpected := t == reflect.TypeFor[Expectation]() || t == reflect.TypeFor[TaskExpectation]() || key == "expect"
			r.need(member != nil || !isExpected, at+"."+key, "has no value, and so would check nothing")
			members.Set(key, r.normalise(at+"."+key, member, field.Type))
		} else {
			r.need(false, at+"."+key, "is not a known key%s; here there are %s", suggest(key, names), strings.Join(names, ", "))
		}
	}
	for _, name := range names {
		_, required := fields[name].Tag.Lookup("required")
		member, _ := members.Get(name)
		r.need(!required || member != nil && member != "" || len(r.faults) > before, at, "%q is missing", name)
	}
	return members
}

func (r *reader) checkWord(at, word string, t reflect.Type) {
	switch t {
	case reflect.TypeFor[Duration]():
		_, err := Duration(word).parse()
		r.need(err == nil, at, "expected a length of time such as 90s, 1h30m or 30d, but found %q", word)
	case reflect.TypeFor[Time]():
		when, err := Time(word).parse()
		r.need(err == nil && when.Year() >= 2000 && when.Year() < 2100, at, "expected a time of this century such as 2030-01-31T09:00:00Z, but found %q", word)
	}
	if values := wire.Values(t); values != nil {
		r.need(slices.Contains(values, word), at, "expected one of %s, but found %q", strings.Join(values, ", "), word)
	}
}

func (r *reader) checkTest(at string, test *Test) {
	r.need(test.Workflow != "", at, `"workflow" is missing, here or at the top of the file`)
	r.checkMocks(at+".mocks", test.Mocks)
	if by := test.StartedBy; by != nil {
		r.need(count(by.Event != nil, by.Webhook != nil) == 1, at+".startedBy", "give an event or a webhook")
		r.need(test.Input == nil && test.Version == nil && test.CorrelationID == nil && test.Partition == "", at+".startedBy",
			"the message decides the run's input, version, correlationId and partition, so the test cannot set them")
	}
	for i, s := range test.Steps {
		at := fmt.Sprintf("%s.steps[%d]", at, i)
		actions := count(s.Event != nil, s.Webhook != nil, s.Signal != nil, s.Approve != nil, s.Reject != nil, s.Skill != nil, s.Cancel != nil, s.Expect != nil)
		r.need(actions <= 1, at, "a step does one thing: start each with a dash")
		r.need(actions > 0 || s.After != "" || s.WaitFor != "", at, "the step is empty")
	}
}

func (r *reader) checkMocks(at string, mocks Mocks) {
	for _, key := range slices.Sorted(maps.Keys(mocks)) {
		r.need(len(mocks[key]) > 0, at+"."+key, "the list is empty")
		for i := range mocks[key] {
			m, at := &mocks[key][i], fmt.Sprintf("%s.%s[%d]", at, key, i)
			r.need(count(m.Output != nil || m.Status != "" || m.Reason != "", m.Response != nil, m.isReply()) <= 1, at,
				"a mock has either a result (output, status, reason), or a response, or a model's reply (text, toolCalls, tokens)")
			r.need(m.status().Terminal() || m.Takes == "" && m.Output == nil && m.Reason == "", at, "a mock that is %s gives no result", m.Status)
			code := model.Value(m.Response).StatusCode
			r.need(code == 0 || code >= 200 && code <= 599, at+".response.statusCode", "must be from 200 to 599")
		}
	}
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// suggest returns " (is it x?)" if one of the known names is near, and otherwise nothing.
func suggest(name string, known []string) string {
	if nearest, isNear := wire.Nearest(name, known); isNear {
		return fmt.Sprintf(" (is it %q?)", nearest)
	}
	return ""
}

// definitionPaths are as the command line would name them.
func (s *Suite) definitionPaths() []string {
	folder := filepath.Dir(s.Path())
	if len(s.Definitions) == 0 {
		return []string{folder}
	}
	return slice.Map(s.Definitions, func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, strings.ReplaceAll(path, `\`, "/"))
	})
}
