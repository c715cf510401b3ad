package api

import (
	"math"
	"reflect"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

type object = map[string]any

// describe returns the OpenAPI document.
func describe(routes []route.Route, version string) ([]byte, error) {
	types := schemas{}
	paths := map[string]object{}
	for _, r := range routes {
		method, path, _ := strings.Cut(r.Pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = types.operation(&r, path)
	}
	return wire.Encode(object{
		"openapi":      "3.0.3",
		"info":         object{"title": "Attacca", "version": version, "description": "A workflow engine with the API of Conductor OSS."},
		"paths":        paths,
		"x-task-types": kind.Table,
		"components":   object{"schemas": types, "securitySchemes": object{"key": object{"type": "http", "scheme": "bearer"}}},
	})
}

func (s schemas) operation(r *route.Route, path string) object {
	resource, _, _ := strings.Cut(strings.TrimPrefix(path, "/api/"), "/")
	if resource == "" || resource == "health" || resource == "version" {
		resource = "server"
	}
	operation := object{"summary": r.Summary, "tags": []string{resource}, "parameters": slice.Map(r.Params, describeParam), "responses": s.responses(r)}
	if !r.Has(route.Public | route.Keyless) {
		operation["x-role"] = r.Role
		operation["security"] = []object{{"key": []string{}}, {}} // none while keys are off
	}
	if r.Has(route.OptionalBody) {
		operation["requestBody"] = object{"content": s.content(r.Body)}
	} else if !r.Body.Empty() {
		operation["requestBody"] = object{"required": true, "content": s.content(r.Body)}
	}
	return operation
}

func (s schemas) responses(r *route.Route) object {
	failure := route.Shape{JSON: []reflect.Type{reflect.TypeFor[model.Error]()}}
	responses := object{"default": object{"description": "An error", "content": s.content(failure)}}
	switch {
	case r.Has(route.NoContent):
		responses["204"] = object{"description": "Done"}
	case r.Reply.Empty():
		responses["200"] = object{"description": "Done"}
	default:
		responses["200"] = object{"description": "OK", "content": s.content(r.Reply)}
	}
	if r.Has(route.OptionalReply) {
		responses["204"] = object{"description": "There is none"}
	}
	return responses
}

func (s schemas) content(shape route.Shape) object {
	if shape.Text {
		return object{"text/plain": object{"schema": object{"type": "string"}}}
	}
	if shape.Bytes {
		return object{"application/octet-stream": object{"schema": object{"type": "string", "format": "binary"}}}
	}
	choices := slice.Map(shape.JSON, s.of)
	schema := choices[0]
	if len(choices) > 1 {
		schema = object{"anyOf": choices}
	}
	return object{"application/json": object{"schema": schema}}
}

func describeParam(p route.Param) object {
	schema := object{"type": "string"}
	if p.Choices != nil {
		schema["enum"] = p.Choices
	}
	switch p.Kind {
	case route.TextParam, route.EnumParam:
		if p.Default.Text != "" {
			schema["default"] = p.Default.Text
		}
	case route.FlagParam:
		schema = object{"type": "boolean", "default": p.Default.Number != 0}
	case route.ListParam:
		schema = object{"type": "array", "items": schema}
	case route.NumberParam:
		schema = describeNumber(p)
	}
	in := "query"
	if p.InPath {
		in = "path"
	}
	return object{"name": p.Name, "in": in, "required": p.Required, "schema": schema}
}

func describeNumber(p route.Param) object {
	schema := object{"type": "integer", "format": "int32"}
	if p.Low > math.MinInt32 {
		schema["minimum"] = p.Low
	}
	if p.High > math.MaxInt32 {
		schema["format"] = "int64"
	} else if p.High < math.MaxInt32 {
		schema["maximum"] = p.High
	}
	if p.Default.Number != 0 { // an absent version is the highest, not 0
		schema["default"] = p.Default.Number
	}
	return schema
}
