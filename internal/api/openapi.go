package api

import (
	"math"
	"reflect"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// These mark the bodies and replies, in the route table, that are not simply JSON of one type.
type (
	plain     struct{}         // text
	void      struct{}         // 200 without a body
	noContent struct{}         // 204
	optional  struct{ of any } // a body that may be left out, or a reply that may be 204
	either    []any
)

type object = map[string]any

// describe returns the OpenAPI document of a table that has been through newRouter.
func describe(table []*route, version string) ([]byte, error) {
	types := schemas{}
	paths := map[string]object{}
	for _, route := range table {
		method, path, _ := strings.Cut(route.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = types.operation(route, path)
	}
	return wire.Encode(object{
		"openapi":    "3.0.3",
		"info":       object{"title": "Attacca", "version": version, "description": "A workflow engine with the API of Conductor OSS."},
		"paths":      paths,
		"components": object{"schemas": types, "securitySchemes": object{"key": object{"type": "http", "scheme": "bearer"}}},
	})
}

func (s schemas) operation(route *route, path string) object {
	resource, _, _ := strings.Cut(strings.TrimPrefix(path, "/api/"), "/")
	if resource == "" || resource == "health" || resource == "version" {
		resource = "server"
	}
	parameters := []object{}
	for _, p := range route.params {
		parameters = append(parameters, p.describe())
	}
	operation := object{"summary": route.summary, "tags": []string{resource}, "parameters": parameters, "responses": s.responses(route.reply)}
	if !route.need.public {
		operation["x-role"] = route.need.role
		operation["security"] = []object{{"key": []string{}}, {}} // none while keys are off
	}
	if body, isOptional := route.body.(optional); isOptional {
		operation["requestBody"] = object{"content": s.content(body.of)}
	} else if route.body != nil {
		operation["requestBody"] = object{"required": true, "content": s.content(route.body)}
	}
	return operation
}

func (s schemas) responses(reply any) object {
	responses := object{"default": object{"description": "An error", "content": s.content(model.Error{})}}
	switch reply := reply.(type) {
	case void:
		responses["200"] = object{"description": "Done"}
	case noContent:
		responses["204"] = object{"description": "Done"}
	case optional:
		responses["200"] = object{"description": "OK", "content": s.content(reply.of)}
		responses["204"] = object{"description": "There is none"}
	default:
		responses["200"] = object{"description": "OK", "content": s.content(reply)}
	}
	return responses
}

func (s schemas) content(sample any) object {
	switch sample := sample.(type) {
	case plain:
		return object{"text/plain": object{"schema": object{"type": "string"}}}
	case either:
		var choices []object
		for _, choice := range sample {
			choices = append(choices, s.of(reflect.TypeOf(choice)))
		}
		return object{"application/json": object{"schema": object{"anyOf": choices}}}
	}
	return object{"application/json": object{"schema": s.of(reflect.TypeOf(sample))}}
}

func (p param) describe() object {
	schema := object{"type": "string"}
	if p.choices != nil {
		schema["enum"] = p.choices
	}
	switch p.kind {
	case textKind, enumKind:
		if p.initial.text != "" {
			schema["default"] = p.initial.text
		}
	case flagKind:
		schema = object{"type": "boolean", "default": p.initial.number != 0}
	case listKind:
		schema = object{"type": "array", "items": schema}
	case numberKind:
		schema = p.describeNumber()
	}
	in := "query"
	if p.inPath {
		in = "path"
	}
	return object{"name": p.name, "in": in, "required": p.required, "schema": schema}
}

func (p param) describeNumber() object {
	schema := object{"type": "integer", "format": "int32"}
	if p.low > math.MinInt32 {
		schema["minimum"] = p.low
	}
	if p.high > math.MaxInt32 {
		schema["format"] = "int64"
	} else if p.high < math.MaxInt32 {
		schema["maximum"] = p.high
	}
	if p.initial.number != 0 { // an absent version is the highest, not 0
		schema["default"] = p.initial.number
	}
	return schema
}
