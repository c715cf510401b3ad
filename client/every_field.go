package client

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// everyField writes a pointer to a struct with null for each field that its JSON leaves out. A server keeps what a save does not name,
// so this clears the fields that the caller has emptied, and spares those that a later release has added.
type everyField struct{ value any }

func everyFieldOf[T any](values []*T) []everyField {
	all := make([]everyField, len(values))
	for i, value := range values {
		all[i] = everyField{value}
	}
	return all
}

func (e everyField) MarshalJSON() ([]byte, error) {
	encoded, err := json.Marshal(e.value)
	var members map[string]json.RawMessage
	if err != nil || json.Unmarshal(encoded, &members) != nil || members == nil {
		return encoded, err
	}
	value, all := reflect.ValueOf(e.value).Elem(), map[string]any{}
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := value.FieldByIndex(field.Index).Interface().(type) {
		case *model.StartWorkflowRequest, *model.WorkflowDef:
			all[name] = everyField{inner}
		default:
			all[name] = members[name]
		}
	}
	delete(all, "") // an embedded struct, whose fields are listed too
	return json.Marshal(all)
}
