package llm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

var errMalformedCall = errors.New("the model's call of a tool is malformed")

// tasksOf shapes a reply's calls as tasks for a dynamic fork, and gives each call the id that is its task's ref.
func tasksOf(calls []ToolCall, offered []tool, request task.Request) (tasks []any, _ error) {
	seen := map[string]bool{}
	for i := range calls {
		call := &calls[i]
		if call.ID == "" || seen[call.ID] || plan.CheckName("", call.ID) != nil {
			call.ID = state.DerivedID("toolcall:" + request.Task.EventID() + ":" + strconv.Itoa(i))
		}
		seen[call.ID] = true
		called, err := toolOf(*call, offered, request)
		if err != nil {
			return nil, err
		}
		shaped, err := taskOf(*call, called)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, shaped)
	}
	return tasks, nil
}

// toolOf refuses a tool that was not offered, or a fork would run any worker's task that a prompt can name.
// An agent's own step checks the calls, and tells the model.
func toolOf(call ToolCall, offered []tool, request task.Request) (tool, error) {
	if i := slices.IndexFunc(offered, func(t tool) bool { return t.Name == call.Name }); i >= 0 {
		return offered[i], nil
	}
	var inAgent bool
	if err := request.Read(func(source graph.Source) { inAgent = graph.NodeOf(source, request.Task).Plan.IsAgent }); err != nil {
		return tool{}, err
	}
	if !inAgent || call.Name == "" {
		return tool{}, fmt.Errorf("the model called %.100q, which is not among its tools", call.Name)
	}
	return tool{}, nil
}

func taskOf(call ToolCall, called tool) (*jsonv.Object, error) {
	decoded, _ := jsonv.Decode([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")))
	if _, isObject := jsonv.AsObject(decoded); !isObject {
		return nil, fmt.Errorf("%w: the arguments for %.100s are no JSON object", errMalformedCall, call.Name)
	}
	schema := jsonv.OpenAll(jsonv.Raw(called.InputSchema))
	arguments := objectOf(parseNested(decoded, schema, 0))
	own := at(arguments, "method")
	// To an MCP task, method is the tool. Any other that has an argument of that name gets the model's.
	if at(schema, "properties", "method") == nil || called.Type == model.TypeCallMCPTool {
		arguments.Set("method", call.Name)
	}
	// What a model writes must not be evaluated, and a fork reads its tasks' inputParameters as a template.
	return object(
		"taskReferenceName", call.ID, "name", call.Name, "type", cmp.Or(called.Type, model.TypeSimple),
		"inputParameters", expr.Literal(arguments), "integrationNames", jsonv.Raw(called.IntegrationNames), "ownMethod", own,
	), nil
}

// parseNested reads the strings that hold a JSON object or list, as models often send them, unless the schema asks for a string there.
func parseNested(value, schema any, depth int) any {
	const deepest = 32
	switch value := value.(type) {
	case string:
		text := strings.TrimSpace(value)
		if depth < deepest && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && !allowsString(schema) {
			if decoded, err := jsonv.Decode([]byte(text)); err == nil {
				return parseNested(decoded, schema, depth+1)
			}
		}
	case []any:
		return slice.Map(value, func(item any) any { return parseNested(item, at(schema, "items"), depth+1) })
	case *jsonv.Object:
		parsed := value.Clone()
		for key, member := range value.All() {
			parsed.Set(key, parseNested(member, at(schema, "properties", key), depth+1))
		}
		return parsed
	}
	return value
}

func allowsString(schema any) bool {
	isString := func(name any) bool { return textOf(name) == "string" }
	return isString(at(schema, "type")) || slices.ContainsFunc(listAt(schema, "type"), isString) ||
		slices.ContainsFunc(slices.Concat(listAt(schema, "anyOf"), listAt(schema, "oneOf")), allowsString)
}
