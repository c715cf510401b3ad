package api

import (
	"reflect"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// schemas holds the OpenAPI schema of each struct type met so far, by name.
type schemas map[string]object

// alwaysPresent lists the members that a reply never leaves out. It is not "required", since a request may.
const alwaysPresent = "x-always-present"

// defaults holds, for the types that have any, the values that absent fields take.
var defaults = []any{
	model.NewWorkflowDef(), model.NewWorkflowTask(), model.NewTaskDef(), model.NewSchema(), model.NewRateLimitConfig(), model.NewTaskMock(),
	model.NewSchedule(), model.NewCronSchedule(),
}

// of returns the schema of a type's JSON.
func (s schemas) of(t reflect.Type) object {
	switch t {
	case reflect.TypeFor[model.Raw]():
		return object{}
	case reflect.TypeFor[model.Object]():
		return object{"type": "object", "additionalProperties": true}
	case reflect.TypeFor[model.DecisionCases]():
		return s.of(reflect.TypeFor[map[string][]model.WorkflowTask]())
	case reflect.TypeFor[model.InlineDefinition]():
		return object{"oneOf": []object{s.of(reflect.TypeFor[model.WorkflowDef]()), {"type": "string"}}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.Struct:
		return s.reference(t)
	case reflect.Slice:
		return object{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer", "format": "int32"}
	case reflect.Int64:
		return object{"type": "integer", "format": "int64"}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.String:
		if values := reflect.Zero(t).MethodByName("Values"); values.IsValid() {
			return object{"type": "string", "enum": values.Call(nil)[0].Interface()}
		}
		return object{"type": "string"}
	}
	return object{}
}

func (s schemas) reference(t reflect.Type) object {
	name := schemaName(t)
	if s[name] == nil {
		properties := object{}
		s[name] = object{"type": "object", "properties": properties} // first, as types contain themselves
		initial := initialValue(t)
		var present []string
		for _, field := range reflect.VisibleFields(t) {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "" || key == "-" {
				continue
			}
			schema := s.of(field.Type)
			if value := initial.FieldByIndex(field.Index); !value.IsZero() {
				schema["default"] = value.Interface()
			}
			if t == reflect.TypeFor[model.WorkflowTask]() && key == "type" { // any other type is a worker's
				schema["x-extensible-enum"] = slice.Map(kind.Table, func(k *kind.Kind) string { return k.Type })
			}
			if field.Type.Kind() == reflect.Pointer && options == "" {
				schema = object{"allOf": []object{schema}, "nullable": true}
			}
			if options == "" {
				present = append(present, key)
			}
			properties[key] = schema
		}
		if present != nil {
			s[name][alwaysPresent] = present
		}
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func initialValue(t reflect.Type) reflect.Value {
	for _, sample := range defaults {
		if value := reflect.ValueOf(sample).Elem(); value.Type() == t {
			return value
		}
	}
	return reflect.Zero(t)
}

// schemaName turns SearchResult[path/model.Task] into SearchResultTask.
func schemaName(t reflect.Type) string {
	name, argument, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	if t.PkgPath() == reflect.TypeFor[kind.Kind]().PkgPath() {
		return "Task" + name
	}
	return strings.ToUpper(name[:1]) + name[1:] + argument[strings.LastIndex(argument, ".")+1:]
}
