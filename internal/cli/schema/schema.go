// Package schema makes the JSON Schema of definition files and test files, from their types and the table of task types.
//
// It is in draft 7, which editors know best. It accepts what a server accepts: null for any field, and unknown keys
// where those are ignored. Editors strike such a key through.
package schema

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/suite"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

type object = map[string]any

// Of returns the schema.
func Of() any {
	g := generator{}
	// A document is held to the first format whose keys it has, so that an editor has one complaint and not seven.
	var document any = object{"anyOf": slice.Map(definition.Kinds, func(k *definition.Kind) any { return g.of(typeOf(k)) })}
	for _, k := range slices.Backward(definition.Kinds) {
		document = object{"if": hasAny(k.Marks()...), "then": g.of(typeOf(k)), "else": document}
	}
	isSkill := object{"allOf": []any{hasAny("id"), hasAny("tasks", "remove"), object{"not": hasAny("name")}}}
	document = object{"if": isSkill, "then": g.of(reflect.TypeFor[model.Skill]()), "else": document}
	g["Document"] = object{"type": "object", "if": hasAny("tests"), "then": g.of(reflect.TypeFor[suite.File]()), "else": document}
	for _, k := range definition.Kinds {
		g[nameOf(typeOf(k))]["required"] = []string{"name"}
		g[nameOf(typeOf(k))]["properties"].(object)["$schema"] = object{"type": "string"}
	}
	g[nameOf(reflect.TypeFor[suite.File]())]["properties"].(object)["$schema"] = object{"type": "string"}
	g.describeTasks()
	return object{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "Attacca definitions and tests", "definitions": g,
		"if": object{"type": "array"}, "then": object{"items": reference("Document")}, "else": reference("Document"),
	}
}

func typeOf(k *definition.Kind) reflect.Type {
	if k == definition.Agent {
		return reflect.TypeFor[agentConfig]()
	}
	return k.Type()
}

func hasAny(keys ...string) object {
	return object{"anyOf": slice.Map(keys, func(key string) object { return object{"required": []string{key}} })}
}

func reference(name string) object { return object{"$ref": "#/definitions/" + name} }

func isTests(t reflect.Type) bool { return t.PkgPath() == reflect.TypeFor[suite.File]().PkgPath() }

func nameOf(t reflect.Type) string {
	if isTests(t) {
		return "Test" + strings.TrimPrefix(t.Name(), "Test")
	}
	return strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
}

// generator holds the schema of each struct met so far, by name.
type generator map[string]object

func typed(types ...string) object { return object{"type": append(types, "null")} }

func with(schema object, key string, value any) object {
	schema[key] = value
	return schema
}

func (g generator) of(t reflect.Type) object {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch shape := wire.Shape(t); {
	case t == reflect.TypeFor[model.Object]():
		return typed("object")
	case t == reflect.TypeFor[model.InlineDefinition]():
		return object{"if": object{"type": "string"}, "else": g.of(shape)}
	case shape == nil:
		return object{}
	default:
		t = shape
	}
	switch t.Kind() {
	case reflect.Struct:
		return g.fields(t)
	case reflect.Slice:
		if _, mayBeSingle := t.MethodByName("MayBeSingle"); mayBeSingle {
			return object{"if": object{"type": "array"}, "then": object{"items": g.of(t.Elem())}, "else": g.of(t.Elem())}
		}
		return with(typed("array"), "items", g.of(t.Elem()))
	case reflect.Map:
		return with(typed("object"), "additionalProperties", g.of(t.Elem()))
	case reflect.Bool: // as on Conductor, a scalar may be in quotes
		return object{"enum": []any{true, false, nil, "true", "false"}}
	case reflect.String:
		if words := wire.Values(t); words != nil {
			return object{"enum": append(slice.Map(words, func(word string) any { return word }), nil)}
		}
		return typed("string", "number", "boolean")
	case reflect.Float64:
		return typed("number")
	}
	return with(typed("integer", "string"), "pattern", `^(-?[0-9]+)?$`)
}

func (g generator) fields(t reflect.Type) object {
	name := nameOf(t)
	if g[name] != nil {
		return reference(name)
	}
	properties := object{}
	g[name] = with(typed("object"), "properties", properties) // first, as types contain themselves
	var required []string
	initial := reflect.ValueOf(wire.Default(t)).Elem()
	for key, field := range wire.Fields(t) {
		schema := g.of(field.Type)
		if value := initial.FieldByIndex(field.Index); !value.IsZero() {
			schema["default"] = value.Interface()
		}
		if help := field.Tag.Get("help"); help != "" {
			schema["description"] = help
		}
		if _, is := field.Tag.Lookup("required"); is {
			required = append(required, key)
		}
		properties[key] = schema
	}
	if slices.Sort(required); required != nil {
		g[name]["required"] = required
	}
	g[name]["additionalProperties"] = object{"deprecationMessage": "This is not a known field, and is ignored."}
	if t.PkgPath() == reflect.TypeFor[agentConfig]().PkgPath() { // the server takes more keys from an SDK, and refuses the rest
		g[name]["additionalProperties"] = object{"deprecationMessage": "This is not a usual field, and may be refused."}
	}
	if isTests(t) || errors.As(wire.Decode(jsonv.Encode(jsonv.NewObject("?", nil)), reflect.New(t).Interface()), new(*wire.UnknownFieldError)) {
		g[name]["additionalProperties"] = false
	}
	return reference(name)
}

// describeTasks offers the types, and the inputs of each. It demands no input, since a task definition may supply any.
func (g generator) describeTasks() {
	task := g[nameOf(reflect.TypeFor[model.WorkflowTask]())]
	task["required"] = []string{"name", "taskReferenceName"}
	types := slice.Map(kind.Table, func(k *kind.Kind) string { return k.Type })
	task["properties"].(object)["type"] = object{
		"description": "Any other type is a worker's.", "default": model.TypeSimple, "anyOf": []any{object{"enum": types}, typed("string")},
	}
	var byType []any
	for _, k := range kind.Table {
		if inputs := inputsOf(k); len(inputs) > 0 {
			byType = append(byType, object{
				"if":   object{"required": []string{"type"}, "properties": object{"type": object{"const": k.Type}}},
				"then": object{"properties": object{"inputParameters": object{"properties": inputs}}},
			})
		}
	}
	task["allOf"] = byType
}

func inputsOf(k *kind.Kind) object {
	inputs, form := object{}, model.Value(k.Form)
	if k.Script != "" {
		inputs[k.Script] = object{"description": "The script."}
	}
	for _, input := range form.Inputs {
		described := object{"description": input.Label}
		if input.Options != nil {
			described["examples"] = input.Options // any may be an expression
		}
		inputs[input.Key] = described
	}
	if form.Within != "" {
		return object{form.Within: object{"description": form.Summary, "properties": inputs}}
	}
	return inputs
}
