package wire

import (
	"reflect"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/model"
)

// Shape returns the type whose fields or elements the JSON of a t has, or nil for a payload, which may have any.
func Shape(t reflect.Type) reflect.Type {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[model.Object](), reflect.TypeFor[model.Raw]():
		return nil
	case reflect.TypeFor[model.DecisionCases]():
		return reflect.TypeFor[map[string][]*model.WorkflowTask]()
	case reflect.TypeFor[model.InlineDefinition]():
		return reflect.TypeFor[model.WorkflowDef]()
	}
	return t
}

var knownFields sync.Map

// Fields returns a struct's fields by their JSON names. The map is shared.
func Fields(t reflect.Type) map[string]reflect.StructField {
	if known, ok := knownFields.Load(t); ok {
		return known.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// Default returns a pointer to the struct that {} is read as.
func Default(t reflect.Type) any {
	value := reflect.New(t).Interface()
	_ = DecodeStored([]byte("{}"), value) // which no struct refuses
	return value
}

// Values lists the words of an enum, and is nil for any other type.
func Values(t reflect.Type) (words []string) {
	if method := reflect.Zero(t).MethodByName("Values"); t.Kind() == reflect.String && method.IsValid() {
		for _, value := range method.Call(nil)[0].Seq2() {
			words = append(words, value.String())
		}
	}
	return words
}
