package agent

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// The types of tool.
const (
	workerTool = "worker"
	httpTool   = "http"
	mcpTool    = "mcp"
	agentTool  = "agent_tool"
	humanTool  = "human"
)

const usualRetries = 2

// secretInHeader matches ${NAME}, once it has been made literal.
var secretInHeader = regexp.MustCompile(`\$\$\{(?:workflow\.secrets\.)?([\w-]+)\}`)

var retryPolicies = map[string]model.RetryLogic{
	"linear_backoff": model.RetryLinearBackoff, "fixed": model.RetryFixed, "exponential_backoff": model.RetryExponentialBackoff,
}

type tool struct {
	name, description, kind string
	inputSchema             *jsonv.Object
	approvalRequired        bool
	guardrails              []*guardrail
	credentials             []string
	// definition is nil for a worker that goes by its registered one.
	definition *model.TaskDef
	// required is true if the tool's failure is the run's.
	required bool

	// request is a template: the input of an HTTP or MCP task, without the arguments.
	request *jsonv.Object
	// only and most choose among the tools of an MCP server.
	only []string
	most int64

	agent *config
}

func readTool(f *fields, owner *config, depth int) *tool {
	t := &tool{
		name: readWorker(f, "name"), description: f.text("description"), kind: f.choice("toolType", workerTool, httpTool, mcpTool, agentTool, humanTool),
		inputSchema: f.members("inputSchema"), approvalRequired: f.flag("approvalRequired"),
	}
	f.ignore("outputSchema", "stateful") // the start's runId carries out the latter
	if t.inputSchema.Len() == 0 {
		t.inputSchema = object("type", "object", "properties", object())
	}
	f.each("guardrails", func(f *fields) {
		g := readGuardrail(f, owner)
		g.tool, g.onResults = t.name, strings.EqualFold(f.text("position"), onOutput)
		t.guardrails = append(t.guardrails, g)
	})
	t.definition = ownDefinition(t.name, 0)
	timeout := f.number("timeoutSeconds", 0, 0)
	f.enter("config", f.members("config").Clone(), func(f *fields) {
		t.credentials = f.texts("credentials")
		switch t.kind {
		case httpTool:
			t.readHTTP(f, timeout)
		case mcpTool:
			t.request = object("mcpServer", readURL(f, "server_url"), "headers", readHeaders(f))
			t.only, t.most = f.texts("tool_names"), f.number("max_tools", 64, 1)
			if f.get("tool_names") != nil && len(t.only) == 0 {
				f.refuse("tool_names", "names no tool")
			}
		case agentTool:
			if f.within("agentConfig", func(f *fields) { t.agent = readAgent(f, owner.model, depth+1) }); t.agent == nil {
				f.refuse("agentConfig", "is required")
			}
			t.required = f.get("optional") != nil && !f.flag("optional")
			t.readRetries(f)
		}
	})
	if t.kind == mcpTool {
		f.forbid("on an MCP server's tools", "guardrails")
	}
	if t.kind == workerTool {
		// This definition hides the registered one, and the SDKs put a tool's retry_count only there. So it assumes no retries.
		t.definition.ResponseTimeoutSeconds = cmp.Or(timeout, model.NewTaskDef().ResponseTimeoutSeconds)
	}
	t.definition.TimeoutSeconds = timeout
	if hasRetries := t.readRetries(f); t.kind == workerTool && timeout == 0 && !hasRetries {
		t.definition = nil
	}
	return t
}

// readRetries reports whether any is set.
func (t *tool) readRetries(f *fields) bool {
	def := t.definition
	if t.kind == workerTool && (f.get("retryDelaySeconds") != nil || f.get("retryPolicy") != nil) {
		def.RetryCount = usualRetries
	}
	def.RetryCount, def.RetryDelaySeconds = int(f.number("retryCount", int64(def.RetryCount), 0)), f.number("retryDelaySeconds", def.RetryDelaySeconds, 0)
	def.RetryLogic = retryPolicies[f.choice("retryPolicy", "linear_backoff", "fixed", "exponential_backoff")]
	return slices.ContainsFunc([]string{"retryCount", "retryDelaySeconds", "retryPolicy"}, func(key string) bool { return f.get(key) != nil })
}

// readHTTP lets only a request that changes nothing be sent again.
func (t *tool) readHTTP(f *fields, timeoutSeconds int64) {
	method := strings.ToUpper(f.choice("method", "get", "post", "put", "patch", "delete", "head"))
	t.request = object("uri", readURL(f, "url"), "method", method, "headers", readHeaders(f), "readTimeOut", jsonv.Int(1000*cmp.Or(timeoutSeconds, 30)))
	accept := step.Text(f.get("accept"))
	if list, isList := f.get("accept").([]any); isList {
		accept = strings.Join(slice.Map(list, step.Text), ", ")
	}
	t.request.Set("accept", expr.Literal(cmp.Or(accept, "application/json")))
	t.request.Set("contentType", expr.Literal(cmp.Or(f.text("contentType"), "application/json")))
	if method == "GET" || method == "HEAD" {
		t.definition.RetryCount = usualRetries
	} else {
		t.request.Set("atMostOnce", true)
	}
}

func readURL(f *fields, key string) any {
	text := f.text(key)
	if parsed, err := url.Parse(text); err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		f.refuse(key, "must start with http:// or https:// and a host")
	} else if strings.Contains(text, "{") {
		f.refuse(key, "placeholders are not supported: arguments go into the query or the body, and secrets into headers")
	}
	return text
}

func readHeaders(f *fields) *jsonv.Object {
	headers := object()
	for name, value := range f.members("headers").All() {
		headers.Set(name, secretInHeader.ReplaceAllString(step.Text(expr.Literal(value)), "$${workflow.secrets.$1}"))
	}
	return headers
}

func transferTool(sub *config) *tool {
	request := object("type", "string", "description", "What the agent is to do, with all that it needs to know")
	name := TransferPrefix + sub.name
	return &tool{
		name: name, description: "Hand the request to this agent: " + sub.purpose(), kind: agentTool, agent: sub, definition: ownDefinition(name, 0),
		inputSchema: object("type", "object", "properties", object("request", request), "required", []any{"request"}),
	}
}

// TransferPrefix starts the name of the tool that hands off to a sub-agent.
const TransferPrefix = "transfer_to_"

// toolEntries returns the tasks that list the tools of MCP servers, and the input of step.Open for all tools.
func (b *builder) toolEntries() (listings tasks, entries []any) {
	for _, t := range b.tools {
		entry := object("name", t.name)
		if t.kind == mcpTool {
			ref := b.ref(fmt.Sprint("list_tools_", len(listings)+1))
			listings = append(listings, newTask(model.TypeListMCPTools, ref, t.request))
			entry.SetAll(object("listed", out(ref, "tools"), "most", jsonv.Int(t.most)))
			if t.only != nil {
				entry.Set("only", literals(t.only))
			}
		} else {
			entry.SetAll(expr.Literal(object("description", t.description, "inputSchema", t.inputSchema)))
		}
		entries = append(entries, entry.SetAll(object("approvalRequired", t.approvalRequired, "task", b.toolTask(t))))
	}
	return listings, entries
}

// toolTask is a template of the task that a call becomes. It is optional, so that the model is told of a failure.
func (b *builder) toolTask(t *tool) *jsonv.Object {
	task := object("name", t.name, "optional", !t.required)
	switch t.kind {
	case httpTool:
		task.SetAll(object("type", model.TypeHTTP, "inputParameters", t.request))
	case mcpTool:
		task.SetAll(object("type", model.TypeCallMCPTool, "inputParameters", t.request))
	case agentTool:
		task.SetAll(object("type", model.TypeSubWorkflow, "subWorkflowParam", literalJSON(b.child(t.agent, true))))
	case humanTool:
		task.SetAll(object("type", model.TypeHuman, "inputParameters", b.whoAnswers()))
	default:
		task.Set("type", model.TypeSimple)
		credentials := slices.Concat(t.credentials, b.credentials)
		if b.needWorker(t.name, credentials); t.definition != nil {
			t.definition.RuntimeMetadata = credentials
		}
	}
	if t.definition != nil {
		task.Set("taskDefinition", literalJSON(t.definition))
	}
	return task
}

func literalJSON(value any) any {
	encoded, err := wire.Encode(value)
	if err != nil {
		panic(err) // this package made the value
	}
	return expr.Literal(jsonv.Raw(encoded))
}
