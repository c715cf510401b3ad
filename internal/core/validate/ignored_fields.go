package validate

import (
	"reflect"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// generatedFields are added by exports and SDKs, so they are no author's mistake.
var generatedFields = []string{"overwriteTags", "hasSchedule", "workflowTaskType"}

// IgnoredFields lists the fields of a document that are dropped when it is read as a T.
// It passes over null and empty ones, and finds nothing in malformed JSON.
func IgnoredFields[T any](raw []byte) []Warning {
	var object model.Object
	if wire.Decode(raw, &object) != nil {
		return nil
	}
	finder := ignoredFinder{fields: map[reflect.Type]map[string]reflect.Type{}}
	finder.visit(nil, jsonv.OpenAll(jsonv.NewDoc(object)), reflect.TypeFor[T]())
	return finder.warnings()
}

// ignoredFinder walks a JSON value beside the Go type that it is read into.
type ignoredFinder struct {
	report
	fields map[reflect.Type]map[string]reflect.Type
}

func (f *ignoredFinder) visit(at *path, value any, t reflect.Type) {
	switch t {
	case reflect.TypeFor[model.Object](), reflect.TypeFor[model.Raw]():
		return
	case reflect.TypeFor[model.DecisionCases]():
		t = reflect.TypeFor[map[string][]*model.WorkflowTask]()
	case reflect.TypeFor[model.InlineDefinition]():
		t = reflect.TypeFor[model.WorkflowDef]()
	}
	object, _ := jsonv.AsObject(value)
	switch t.Kind() {
	case reflect.Pointer:
		f.visit(at, value, t.Elem())
	case reflect.Slice:
		items, _ := jsonv.AsList(value)
		for i, item := range items {
			f.visit(at.index(i), item, t.Elem())
		}
	case reflect.Map:
		for key, member := range object.All() {
			f.visit(at.field(key), member, t.Elem())
		}
	case reflect.Struct:
		for key, member := range object.All() {
			if known := f.fieldsOf(t)[key]; known != nil {
				f.visit(at.field(key), member, known)
			} else if !isEmpty(member) && !slices.Contains(generatedFields, key) {
				f.add(at.field(key), "%s", f.whyIgnored(t, key))
			}
		}
	}
}

func (f *ignoredFinder) whyIgnored(t reflect.Type, key string) string {
	if t == reflect.TypeFor[model.WorkflowTask]() && f.fieldsOf(reflect.TypeFor[model.TaskDef]())[key] != nil {
		return "is ignored on a workflow task; set it in the task's definition, registered or under taskDefinition"
	}
	for name := range f.fieldsOf(t) {
		if strings.EqualFold(name, strings.ReplaceAll(key, "_", "")) {
			return "is not a known field, and is ignored; the field is spelled " + name
		}
	}
	return "is not a known field, and is ignored"
}

func (f *ignoredFinder) fieldsOf(t reflect.Type) map[string]reflect.Type {
	if f.fields[t] == nil {
		f.fields[t] = map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				f.fields[t][name] = field.Type
			}
		}
	}
	return f.fields[t]
}

func isEmpty(value any) bool {
	if items, ok := jsonv.AsList(value); ok {
		return len(items) == 0
	}
	if object, ok := jsonv.AsObject(value); ok {
		return object.Len() == 0
	}
	return jsonv.IsNull(value)
}
