package agent

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Classifier is that of an agent's definition, and so of its runs.
const Classifier = "agent"

// Compiled is what a config stands for.
type Compiled struct {
	Def *model.WorkflowDef
	// Workers are the task definitions of those that the agent and its sub-agents need.
	Workers []*model.TaskDef
}

// WorkerNames is never nil.
func (c *Compiled) WorkerNames() []string {
	return append([]string{}, slice.Map(c.Workers, func(def *model.TaskDef) string { return def.Name })...)
}

// Compile returns fault.Violations for a config that it cannot carry out in full.
func Compile(source model.Object) (*Compiled, error) {
	c, err := readConfig(source)
	if err != nil {
		return nil, err
	}
	compiled := new(Compiled)
	compiled.Def = (&builder{config: c, workers: &compiled.Workers}).definition()
	compiled.Def.Metadata = jsonv.Encode(object("classifier", Classifier, "agent_sdk", "conductor", "agentDef", jsonv.Raw(source)))
	return compiled, nil
}

// ConfigOf returns the config that a definition was compiled from, or nil.
func ConfigOf(def *model.WorkflowDef) model.Object {
	value, _ := jsonv.Member(jsonv.NewDoc(def.Metadata), "agentDef")
	if _, isObject := jsonv.AsObject(value); !isObject {
		return nil
	}
	return jsonv.Encode(value)
}

// builder lays out one agent's definition.
type builder struct {
	*config
	workers *[]*model.TaskDef
	// asTool is true if a model reads the agent's result.
	asTool bool
	// loopRef is that of the loop which is being laid out.
	loopRef string
	// guarded counts the guardrails so far, for their refs.
	guarded int
}

// outcome has the expressions for the run's output.
type outcome struct{ result, finishReason, context, subResults string }

func (o outcome) output() *jsonv.Object {
	output := object("result", o.result, "finishReason", o.finishReason, "context", o.context)
	if o.subResults != "" {
		output.Set("subResults", o.subResults)
	}
	return output
}

func (b *builder) ref(suffix string) string { return b.name + "_" + suffix }

func (b *builder) definition() *model.WorkflowDef {
	def := model.NewWorkflowDef()
	def.Name, def.MaskedFields, def.Metadata = b.name, b.masks(), jsonv.Encode(object("classifier", Classifier))
	def.InputParameters = []string{"prompt", "media", "context", "session_id"}
	def.TimeoutSeconds, def.TimeoutPolicy, def.MaxTokens = b.timeoutSeconds, model.TimeoutWorkflow, b.tokenBudget
	if b.description != "" {
		def.Description = &b.description
	}
	def.Tasks = slices.Concat(b.callback("before_agent", object("prompt", runInput("prompt"))), b.opening())

	var work tasks
	var result outcome
	switch b.strategy {
	case sequential:
		work, result = b.inSequence()
	case parallel:
		work, result = b.inParallel()
	case handoff, router:
		work, result = b.byChoice()
	default:
		work, result = b.conversation(out(b.ref("open"), "context"))
	}
	if !b.replies() {
		checks, checked := b.guard(b.guardrailsAt(onOutput), object("content", result.result))
		work, result.result = append(work, checks...), jsonv.Text(checked, "content")
		if len(checks) > 0 {
			result.subResults = "" // they would show what a guardrail has taken out of the result
		}
	}
	def.Tasks = slices.Concat(def.Tasks, work, b.callback("after_agent", object("llm_result", result.result)))
	def.OutputParameters = jsonv.Encode(result.output())
	return def
}

// masks adds to the config's the keys under which a masked value becomes part of a text, where it could not be found.
func (b *builder) masks() []string {
	if len(b.maskedFields) == 0 {
		return nil
	}
	masks := append(slices.Clone(b.maskedFields), "messages")
	for _, t := range b.tools {
		switch t.kind {
		case httpTool:
			masks = append(masks, "uri")
		case agentTool:
			masks = append(masks, "prompt", "content")
		}
		if slices.ContainsFunc(t.guardrails, func(g *guardrail) bool { return g.patterns == nil }) {
			masks = append(masks, "content")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(masks)))
}

// opening checks the prompt, lists the tools of MCP servers, and makes the first messages.
func (b *builder) opening() tasks {
	checks, checked := b.guard(b.guardrailsAt(onInput), object("content", runInput("prompt")))
	input := object("prompt", jsonv.Text(checked, "content"), "media", runInput("media"), "context", runInput("context"))
	if len(b.memory) > 0 {
		input.Set("memory", expr.Literal(b.memory))
	}
	listings, entries := b.toolEntries()
	if len(entries) > 0 {
		input.Set("tools", entries)
	}
	return slices.Concat(checks, listings, tasks{stepTask(step.Open, b.ref("open"), input)})
}

func chat(choice modelChoice, instructions string, messages any) *jsonv.Object {
	input := object("llmProvider", expr.Literal(choice.provider), "model", expr.Literal(choice.name))
	if choice.baseURL != "" {
		input.Set("baseUrl", expr.Literal(choice.baseURL))
	}
	if instructions = strings.TrimSpace(instructions); instructions != "" {
		input.Set("instructions", expr.Literal(instructions))
	}
	input.Set("messages", messages)
	return input
}

// ask returns a call of the agent's model between its callbacks. The results of the heard tasks are a user's messages in its history.
func (b *builder) ask(ref string, input *jsonv.Object, heard ...string) tasks {
	participants := object()
	for _, other := range heard {
		participants.Set(other, "user")
	}
	if len(heard) > 0 {
		input.Set("participants", participants)
	}
	before := b.callback("before_model", object("messages", out(b.ref("open"), "messages")))
	after := b.callback("after_model", object("llm_result", out(ref, "result"), "tool_calls", out(ref, "toolCalls")))
	for _, callback := range slices.Concat(before, after) { // an agent may call its model in two places
		callback.TaskReferenceName = ref + strings.TrimPrefix(callback.TaskReferenceName, b.name)
	}
	return slices.Concat(before, tasks{newTask(model.TypeLLMChatComplete, ref, input)}, after)
}

func (b *builder) replyInput() *jsonv.Object {
	instructions := b.instructions
	if b.outputSchema != nil {
		instructions += "\n\nGive your final reply as a JSON object that fits this JSON Schema: " + step.Text(b.outputSchema)
	}
	input := chat(b.model, instructions, out(b.ref("open"), "messages")).SetAll(expr.Literal(b.sampling))
	if len(b.tools) > 0 {
		input.Set("tools", out(b.ref("open"), "offered"))
	}
	if b.jsonOutput {
		input.Set("jsonOutput", true)
	}
	if b.outputSchema != nil {
		input.Set("outputSchema", object("type", "JSON", "data", expr.Literal(b.outputSchema)))
	}
	return input
}

// conversation is one call of the model or, with tools or guardrails, a loop of them. heard is the last step of a router's loop before it.
func (b *builder) conversation(context string, heard ...string) (tasks, outcome) {
	llm, turn, guardrails := b.ref("llm"), b.ref("turn"), b.guardrailsAt(onOutput)
	if len(b.tools) == 0 && len(guardrails) == 0 {
		return b.ask(llm, b.replyInput(), heard...), outcome{result: out(llm, "result"), finishReason: out(llm, "finishReason"), context: context}
	}
	b.loopRef = b.ref("loop")
	body := b.ask(llm, b.replyInput(), append(heard, turn)...)
	checks, reply := b.guard(guardrails, object("content", out(llm, "result"), "partial", out(turn, "partial")))
	ending := b.turnInput(turn).SetAll(reply).SetAll(object("finishReason", out(llm, "finishReason"), "context", context))
	for _, ref := range heard {
		ending.Set("signalsShown", out(ref, "signalsShown"))
	}
	if len(b.tools) == 0 {
		body = append(body, checks...)
	} else {
		stoppers, answers := b.askStoppers(out(llm, "result"))
		body = slices.Concat(body, tasks{branch(b.ref("next"), out(llm, "finishReason"), step.ToolCalls, b.runTools(), checks...)}, stoppers)
		ending.SetAll(object("updates", out(b.ref("results"), "*._state_updates"), "shouldContinue", answers))
	}
	body = append(body, stepTask(step.Turn, turn, ending))
	return tasks{loop(b.loopRef, turn, body)},
		outcome{result: out(turn, "answer"), finishReason: out(turn, "finishReason"), context: out(turn, "state")}
}

// turnInput has what the last step of any loop reads.
func (b *builder) turnInput(ref string) *jsonv.Object {
	return object("before", "${"+ref+".output}", "iteration", out(b.loopRef, "iteration"), "maxTurns", jsonv.Int(b.maxTurns),
		"stop", variable(StopVariable), "signal", variable(SignalVariable))
}

// runTools checks the calls of a turn, has them approved, and runs them side by side.
func (b *builder) runTools() tasks {
	calls, open, toolCalls := b.ref("calls"), b.ref("open"), out(b.ref("llm"), "toolCalls")
	onCalls, onResults := b.toolGuardrails()
	run, checked := b.guard(onCalls, object("toolCalls", toolCalls))
	run = append(run, stepTask(step.Dispatch, calls, checked.SetAll(object(
		"tools", out(open, "tools"), "context", out(open, "context"), "state", out(b.ref("turn"), "state"), "session_id", runInput("session_id")))))
	if slices.ContainsFunc(b.tools, func(t *tool) bool { return t.approvalRequired }) {
		ref := b.ref("approval")
		output := object("result", nil, "finishReason", step.Rejected, "rejectionReason", out(ref, "reason"))
		if b.asTool {
			output.Set("result", "A person did not approve the agent's tool call. Their reason: "+out(ref, "reason"))
		}
		asking := b.approval(ref, object("title", "Let "+b.name+" run its tools?", "toolCalls", out(calls, "calls")),
			terminate(b.ref("rejected"), model.WorkflowCompleted, out(ref, "reason"), output))
		run = append(run, branch(b.ref("needs_approval"), out(calls, "needsApproval"), "true", asking))
	}
	fork := newTask(model.TypeForkJoinDynamic, b.ref("tools"), object("tasks", out(calls, "tasks"), "inputs", object()))
	fork.DynamicForkTasksParam, fork.DynamicForkTasksInputParamName = new("tasks"), new("inputs")
	screening, _ := b.guard(onResults, object("toolCalls", toolCalls, "results", "${"+b.ref("results")+".output}"))
	return slices.Concat(run, b.callback("before_tool", object("tool_calls", toolCalls)),
		tasks{fork, newTask(model.TypeJoin, b.ref("results"), nil)}, screening, b.callback("after_tool", object("tool_calls", toolCalls)))
}
