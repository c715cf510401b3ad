package kind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// The inputs of a HUMAN task that mean something to the server.
const (
	Title      = "title"
	Assignees  = "assignees"
	AnswerForm = "form"
)

// These keep an attempt small, since its assignees are read with it.
const maxAssignees, maxAssigneeBytes = 1000, 256

// HasApprovals is false for the runs that began when a HUMAN task's inputs were only data. They stay so.
func (v Version) HasApprovals() bool { return v >= 1 }

// AssigneesIn reads a HUMAN task's evaluated input. One name may stand without a list. It returns none only if the key is absent.
func AssigneesIn(input any) (names []string, err error) {
	value, given := jsonv.Member(input, Assignees)
	if !given {
		return nil, nil
	}
	items, isList := jsonv.AsList(value)
	if !isList && !jsonv.IsNull(value) {
		items = []any{value}
	}
	switch {
	case len(items) == 0:
		return nil, errors.New("assignees is given, but names nobody")
	case len(items) > maxAssignees:
		return nil, fmt.Errorf("assignees has %d names, and the limit is %d: use a group", len(items), maxAssignees)
	}
	for i, item := range items {
		name, _ := jsonv.AsString(item)
		if name = strings.TrimSpace(name); name == "" || len(name) > maxAssigneeBytes {
			return nil, fmt.Errorf("assignees[%d] must be the name of a person, a key or a group:NAME, of 1 to %d bytes", i, maxAssigneeBytes)
		}
		names = append(names, name)
	}
	return names, nil
}

// FormIn returns the JSON Schema in a HUMAN task's input, or nil. A form that is no object, such as the name of one, is only data.
func FormIn(input any) *jsonv.Object {
	value, _ := jsonv.Member(input, AnswerForm)
	if form, isObject := jsonv.AsObject(value); isObject {
		return form
	}
	return nil
}
