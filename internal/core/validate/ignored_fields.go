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
	var finder ignoredFinder
	finder.visit(nil, jsonv.OpenAll(jsonv.NewDoc(object)), reflect.TypeFor[T]())
	return finder.warnings()
}

// ignoredFinder walks a JSON value beside the Go type that it is read into.
type ignoredFinder struct{ report }

func (f *ignoredFinder) visit(at *path, value any, t reflect.Type) {
	if t = wire.Shape(t); t == nil {
		return
	}
	object, _ := jsonv.AsObject(value)
	switch t.Kind() {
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
			if known := wire.Fields(t)[key].Type; known != nil {
				f.visit(at.field(key), member, known)
			} else if !isEmpty(member) && !slices.Contains(generatedFields, key) {
				f.add(at.field(key), "%s", f.whyIgnored(t, key))
			}
		}
	}
}

func (f *ignoredFinder) whyIgnored(t reflect.Type, key string) string {
	if t == reflect.TypeFor[model.WorkflowTask]() && wire.Fields(reflect.TypeFor[model.TaskDef]())[key].Type != nil {
		return "is ignored on a workflow task; set it in the task's definition, registered or under taskDefinition"
	}
	for name := range wire.Fields(t) {
		if strings.EqualFold(name, strings.ReplaceAll(key, "_", "")) {
			return "is not a known field, and is ignored; the field is spelled " + name
		}
	}
	return "is not a known field, and is ignored"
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
