package model

import (
	"bytes"
	"encoding/json"
	"errors"
)

// DecisionCase is one branch of a SWITCH or DECISION.
type DecisionCase struct {
	Value string
	Tasks []*WorkflowTask
}

// DecisionCases keeps branches in the order written. In JSON it is an object from value to tasks.
type DecisionCases []DecisionCase

// MarshalJSON implements json.Marshaler.
func (c DecisionCases) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, branch := range c {
		member, err := json.Marshal(map[string][]*WorkflowTask{branch.Value: branch.Tasks})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, member[1:len(member)-1]...)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *DecisionCases) UnmarshalJSON(data []byte) error {
	*c = nil
	dec := json.NewDecoder(bytes.NewReader(data))
	open, err := dec.Token()
	if err != nil || open == nil {
		return err
	}
	if open != json.Delim('{') {
		return errors.New("decisionCases: expected a JSON object")
	}
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return err
		}
		var branch DecisionCase
		branch.Value, _ = key.(string)
		if err := dec.Decode(&branch.Tasks); err != nil {
			return err
		}
		*c = append(*c, branch)
	}
	return nil
}

// InlineDefinition is a sub-workflow's definition: written in place, or a
// "${...}" expression that yields one. In JSON it is an object or a string.
type InlineDefinition struct {
	Definition *WorkflowDef
	Expression string
}

// MarshalJSON implements json.Marshaler.
func (d InlineDefinition) MarshalJSON() ([]byte, error) {
	if d.Definition != nil {
		return json.Marshal(d.Definition)
	}
	return json.Marshal(d.Expression)
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *InlineDefinition) UnmarshalJSON(data []byte) error {
	*d = InlineDefinition{}
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &d.Expression)
	}
	d.Definition = NewWorkflowDef()
	return json.Unmarshal(data, d.Definition)
}
