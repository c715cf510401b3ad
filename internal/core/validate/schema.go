package validate

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/model"
)

func isUnresolved(err error) bool {
	fault, ok := errors.AsType[*eval.Error](err)
	return ok && fault.Kind == eval.Unresolved
}

func isJSONSchema(schema *model.Schema) bool {
	return schema.Type == "" || schema.Type == model.SchemaJSON
}

// references refuses a schema with a $ref that leads nowhere.
func (r *report) references(owner *path, input, output *model.Schema, options Options) {
	check := func(key string, schema *model.Schema) {
		if schema == nil || !isJSONSchema(schema) || schema.Data.Empty() || options.CheckSchema == nil || r.full() {
			return
		}
		if err := options.CheckSchema(string(schema.Data)); isUnresolved(err) {
			r.add(owner.field(key).field("data"), "%v", err)
		}
	}
	check("inputSchema", input)
	check("outputSchema", output)
}

func (r *report) schemas(owner *path, input, output *model.Schema, enforced bool, options Options) {
	r.schema(owner.field("inputSchema"), input, enforced, options)
	r.schema(owner.field("outputSchema"), output, enforced, options)
}

func (r *report) schema(at *path, schema *model.Schema, enforced bool, options Options) {
	switch {
	case schema == nil:
	case !isJSONSchema(schema):
		r.add(at, "checks nothing, because its type is %s and only JSON schemas are enforced", schema.Type)
	case schema.Data.Empty():
		r.add(at, "checks nothing, because it has no data")
	case !enforced:
		r.add(at, "checks nothing, because enforceSchema is false")
	case options.CheckSchema != nil:
		if err := options.CheckSchema(string(schema.Data)); err != nil && !isUnresolved(err) {
			r.add(at, "checks nothing, because it does not compile: %v", err)
		}
	}
}
