package step

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// call is one entry of a chat's toolCalls.
type call struct {
	id, name string
	args     *jsonv.Object
}

func callsIn(in input) (calls []call) {
	for _, entry := range in.list("toolCalls") {
		made := input{entry}
		args, _ := jsonv.AsObject(expr.FromLiteral(made.object("inputParameters")))
		args.Delete("method") // the chat has put the tool's name there
		if made.has("ownMethod") {
			args.Set("method", made.get("ownMethod"))
		}
		calls = append(calls, call{made.text("taskReferenceName"), made.text("name"), args})
	}
	return calls
}

// dispatch gives a task for each call. Only the call's id, its name and its arguments come from the model: the name
// picks a task from the agent's own list, and the arguments go into one place in that task's input, as literal text.
func dispatch(in input, isRef func(string) bool) (*jsonv.Object, error) {
	tasks, calls, approval := []any{}, []any{}, false
	for _, c := range callsIn(in) {
		if isRef(c.id) { // the tool's output would then pass for that task's
			return nil, fmt.Errorf("the model gave a call the id %q, which is the name of one of the agent's own tasks", c.id)
		}
		tool := in.at("tools").at(c.name)
		task := tool.object("task")
		if why := refusalOf(c, tool, in.at("blocked")); why != "" {
			task = jsonv.NewObject("name", "refused_call", "type", model.TypeAgentStep, "optional", true,
				"inputParameters", expr.Literal(jsonv.NewObject(Key, Refuse, "error", why)))
		} else {
			task.Set("inputParameters", inputOf(c, input{task}, in))
			calls = append(calls, jsonv.NewObject("id", c.id, "name", c.name, "args", c.args))
			approval = approval || tool.is("approvalRequired")
		}
		task.Set("taskReferenceName", c.id)
		tasks = append(tasks, task)
	}
	return jsonv.NewObject("tasks", tasks, "calls", calls, "needsApproval", approval), nil
}

// refusalOf tells the model why a call does not run, or is empty.
func refusalOf(c call, tool, blocked input) string {
	switch {
	case !tool.has("task"):
		return fmt.Sprintf("There is no tool named %.80q. Use one of those that are offered.", c.name)
	case blocked.has(c.name):
		return blocked.text(c.name)
	case namesSecret(c.args):
		return "The arguments of a tool may not name a secret."
	}
	return ""
}

// namesSecret sees through JSON's escapes. A task that is granted a secret would have it filled in anywhere in its input.
func namesSecret(args *jsonv.Object) bool {
	data := jsonv.Encode(args)
	return !bytes.Equal(data, expr.Disarm(data, expr.AnySecret))
}

// inputOf returns a template, since the fork evaluates its children's inputs.
func inputOf(c call, task, in input) any {
	given := task.object("inputParameters")
	state := in.object("context").SetAll(in.get("state"))
	switch task.text("type") {
	case model.TypeHTTP:
		if method := jsonv.Text(given, "method"); method == "GET" || method == "HEAD" {
			given.Set("uri", withQuery(jsonv.Text(given, "uri"), c.args))
		} else {
			given.Set("body", c.args)
		}
		return withSecretHeaders(given)
	case model.TypeCallMCPTool:
		given.Set("method", c.name)
		given.Set("arguments", c.args)
		return withSecretHeaders(given)
	case model.TypeSubWorkflow:
		args := input{c.args}
		given.Set("prompt", cmp.Or(args.text("request"), args.text("prompt"), Text(c.args)))
		given.Set("context", state)
		given.Set("session_id", in.get("session_id"))
	case model.TypeHuman:
		given.Set("title", cmp.Or(input{c.args}.text("question"), c.name))
		given.Set("toolCalls", []any{jsonv.NewObject("name", c.name, "args", c.args)})
	default:
		given.Set("method", c.name)
		given.SetAll(c.args)
		given.Set("_agent_state", state)
		given.Set("_agent_tool_name", c.name)
	}
	return expr.Literal(given)
}

// withSecretHeaders makes a request literal, but for the secrets in its headers.
func withSecretHeaders(request *jsonv.Object) any {
	literal, _ := jsonv.AsObject(expr.Literal(request))
	headers := input{literal}.object("headers")
	for _, name := range headers.Keys() {
		headers.Set(name, strings.ReplaceAll(jsonv.Text(headers, name), "$"+expr.SecretOpening, expr.SecretOpening))
	}
	literal.Set("headers", headers)
	return literal
}

// withQuery adds arguments to a URL. One that the URL has already is left out, so that the model cannot override it.
func withQuery(uri string, args *jsonv.Object) string {
	uri, _, _ = strings.Cut(uri, "#")
	_, query, hasQuery := strings.Cut(uri, "?")
	fixed, _ := url.ParseQuery(query) // what can be read of it
	added := url.Values{}
	for key, value := range args.All() {
		items, isList := jsonv.AsList(value)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			if !fixed.Has(key) && !jsonv.IsNull(item) {
				added.Add(key, Text(item))
			}
		}
	}
	switch {
	case len(added) == 0:
		return uri
	case hasQuery:
		return uri + "&" + added.Encode()
	}
	return uri + "?" + added.Encode()
}
