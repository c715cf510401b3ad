package event

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// asJSON returns a broker's message as compact JSON: a string, if it is not JSON.
func asJSON(body []byte) []byte {
	body = bytes.ToValidUTF8(bytes.TrimPrefix(body, []byte("\uFEFF")), []byte("\uFFFD"))
	if value, err := jsonv.Decode(body); err == nil {
		return jsonv.Encode(value)
	}
	return jsonv.Encode(string(body))
}

func orEmpty(payload model.Raw) []byte {
	if payload == nil {
		return []byte("{}")
	}
	return payload
}

// message is an event as one handler reads it. It is not for concurrent use.
type message struct {
	*state.Event
	plain   *jsonv.Doc
	inlined any
	// builtin, unless nil, carries out the action of a handler of the server's own.
	builtin func(ctx context.Context, row logRow, m *message) error
}

func newMessage(event *state.Event) *message {
	return &message{Event: event, plain: jsonv.NewDoc(event.Payload)}
}

// root is what $ and expressions read.
func (m *message) root(inline bool) any {
	if !inline {
		return m.plain
	}
	if m.inlined == nil {
		m.inlined = inlineJSON(jsonv.OpenAll(m.plain))
	}
	return m.inlined
}

// inlineJSON parses the members, at any depth, whose text is a JSON object or list.
func inlineJSON(value any) any {
	switch value := value.(type) {
	case string:
		if text := strings.TrimSpace(value); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			if parsed, err := jsonv.Decode([]byte(text)); err == nil {
				return parsed
			}
		}
	case *jsonv.Object:
		inlined := jsonv.NewObjectSize(value.Len())
		for key, member := range value.All() {
			inlined.Set(key, inlineJSON(member))
		}
		return inlined
	case []any:
		inlined := slices.Clone(value)
		for i, item := range value {
			if _, isText := item.(string); !isText {
				inlined[i] = inlineJSON(item)
			}
		}
		return inlined
	}
	return value
}

// expand returns a copy of an action that holds only its own details, with their expressions replaced.
func (m *message) expand(action *model.EventAction) (*model.EventAction, error) {
	x := expander{env: expr.Env{Root: m.root(action.ExpandInlineJSON)}}
	expanded := &model.EventAction{Action: action.Action, ExpandInlineJSON: action.ExpandInlineJSON}
	switch {
	case action.Action == model.ActionStartWorkflow && action.StartWorkflow != nil:
		expanded.StartWorkflow = x.start(*action.StartWorkflow)
	case action.Action == model.ActionCompleteTask && action.CompleteTask != nil:
		expanded.CompleteTask = x.task(*action.CompleteTask)
	case action.Action == model.ActionFailTask && action.FailTask != nil:
		expanded.FailTask = x.task(*action.FailTask)
	case action.Action == model.ActionTerminate && action.Terminate != nil:
		expanded.Terminate = new(*action.Terminate)
		x.texts(&expanded.Terminate.TerminationReason)
	case action.Action == model.ActionCancel && action.Cancel != nil:
		expanded.Cancel = new(*action.Cancel)
		x.texts(&expanded.Cancel.Reason)
	case action.Action == model.ActionUpdateVariables && action.UpdateVariables != nil:
		expanded.UpdateVariables = new(*action.UpdateVariables)
		x.object(&expanded.UpdateVariables.Variables)
	case action.Action == model.ActionSignal && action.Signal != nil:
		expanded.Signal = x.signal(*action.Signal)
	case action.Action == model.ActionAddSkill && action.AddSkill != nil:
		expanded.AddSkill = new(*action.AddSkill)
		x.skill(&expanded.AddSkill.Skill)
	case action.Action == model.ActionStartAgent:
		expanded.StartAgent = action.StartAgent
		x.object(&expanded.StartAgent)
	}
	if target := expanded.Target(); target != nil {
		named := target.WorkflowName != ""
		x.texts(&target.WorkflowID, &target.CorrelationID, &target.WorkflowName)
		if named && target.WorkflowName == "" {
			target.CorrelationID = "" // a name that is missing from the message must not widen the key to every workflow
		}
	}
	return expanded, x.err
}

// expander replaces expressions in place, and keeps the first error.
type expander struct {
	env expr.Env
	err error
}

func (x *expander) value(template any) any {
	value, err := expr.Compile(template).Expand(&x.env)
	x.err = cmp.Or(x.err, err)
	return value
}

// texts makes a text empty if its value is null.
func (x *expander) texts(texts ...*string) {
	for _, text := range texts {
		if !strings.Contains(*text, "${") {
			continue
		}
		if value := x.value(*text); jsonv.IsNull(value) {
			*text = ""
		} else {
			*text = expr.Text(value)
		}
	}
}

func (x *expander) object(object *model.Object) {
	if object.Empty() {
		return
	}
	var err error
	*object, err = encode(x.value(jsonv.Raw(*object)))
	x.err = cmp.Or(x.err, err)
}

func (x *expander) task(task model.TaskAction) *model.TaskAction {
	x.texts(&task.TaskID, &task.TaskRefName, &task.ReasonForIncompletion)
	x.object(&task.Output)
	return &task
}

func (x *expander) start(request model.StartWorkflowRequest) *model.StartWorkflowRequest {
	x.object(&request.Input)
	correlationID := model.Value(request.CorrelationID)
	x.texts(&correlationID, &request.IdempotencyKey, &request.Partition, &request.FairnessKey)
	request.CorrelationID = nil
	if correlationID != "" {
		request.CorrelationID = &correlationID
	}
	domains := map[string]string{}
	for _, taskType := range slices.Sorted(maps.Keys(request.TaskToDomain)) {
		domain := request.TaskToDomain[taskType]
		if x.texts(&taskType, &domain); domain != "" {
			domains[taskType] = domain
		}
	}
	if len(request.TaskToDomain) == 0 {
		sent, _ := jsonv.Member(x.env.Root, "taskToDomain")
		inherited, _ := jsonv.AsObject(sent)
		for taskType, value := range inherited.All() {
			if domain, isText := jsonv.AsString(value); isText {
				domains[taskType] = domain
			}
		}
	}
	request.TaskToDomain, request.Labels = domains, x.labels(request.Labels)
	return &request
}

// labels leaves out those whose value the message lacks.
func (x *expander) labels(templates map[string]string) map[string]string {
	labels := maps.Clone(templates)
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		value := templates[key]
		if x.texts(&value); value == "" && templates[key] != "" {
			delete(labels, key)
		} else {
			labels[key] = value
		}
	}
	return labels
}

// stamped returns the members of base and then of object, with those that name the message.
func (m *message) stamped(base *jsonv.Object, object model.Object) (model.Object, error) {
	base.SetAll(jsonv.NewDoc(object))
	base.Set("conductor.event.messageId", m.ID)
	base.Set("conductor.event.name", m.Name)
	return encode(base)
}

func encode(value any) (model.Object, error) {
	data, err := jsonv.EncodeLimit(value, decider.MaxPayloadBytes)
	if err != nil {
		return nil, fault.New(fault.ErrTooLarge, "the action's payload cannot be stored: %w", err)
	}
	return data, nil
}
