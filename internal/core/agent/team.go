package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// child says which workflow a sub-agent is. It inherits the credentials of the agents around it, and their assignees unless it has its own.
func (b *builder) child(sub *config, asTool bool) *model.SubWorkflowParam {
	param := &model.SubWorkflowParam{Name: &sub.name}
	if !sub.external {
		sub.credentials = slices.Concat(sub.credentials, b.credentials)
		if sub.assignees == nil {
			sub.assignees = b.assignees
		}
		param.WorkflowDefinition = &model.InlineDefinition{Definition: (&builder{config: sub, workers: b.workers, asTool: asTool}).definition()}
	}
	return param
}

// subAgent is never retried, since that would run its tools again.
func (b *builder) subAgent(i int, prompt, context string) *model.WorkflowTask {
	sub := b.agents[i]
	task := newTask(model.TypeSubWorkflow, b.subRef(i),
		object("prompt", prompt, "context", context, "media", runInput("media"), "session_id", runInput("session_id")))
	task.SubWorkflowParam, task.RetryCount = b.child(sub, false), new(0)
	return task
}

func (b *builder) subRef(i int) string { return b.ref(fmt.Sprint(i+1, "_", b.agents[i].name)) }

// replyExpressions maps each sub-agent to the expression for its latest output.
func (b *builder) replyExpressions() *jsonv.Object {
	replies := object()
	for i, sub := range b.agents {
		replies.Set(sub.name, "${"+b.subRef(i)+".output}")
	}
	return replies
}

// endIf ends the run early. Its output has no result unless the agent's guardrails would have let any pass.
func (b *builder) endIf(ref, expression, value string, so outcome) *model.WorkflowTask {
	output := so.output()
	if len(b.guardrailsAt(onOutput)) > 0 {
		output.Set("result", nil)
	}
	return branch(ref, expression, value, tasks{terminate(ref+"_end", model.WorkflowCompleted, "The agent has ended early", output)})
}

func (b *builder) inSequence() (work tasks, last outcome) {
	last = outcome{result: out(b.ref("open"), "prompt"), context: out(b.ref("open"), "context")}
	for i := range b.agents {
		ref := b.subRef(i)
		work = append(work, b.subAgent(i, last.result, last.context))
		last = outcome{result: out(ref, "result"), finishReason: out(ref, "finishReason"), context: out(ref, "context")}
		if i < len(b.agents)-1 {
			work = append(work,
				b.endIf(b.ref(fmt.Sprint("rejected_", i+1)), last.finishReason, step.Rejected, last),
				b.endIf(b.ref(fmt.Sprint("stopped_", i+1)), variable(StopVariable), "true", last))
		}
	}
	return work, last
}

func (b *builder) inParallel() (tasks, outcome) {
	open, gather := b.ref("open"), b.ref("gather")
	fork, join := newTask(model.TypeForkJoin, b.ref("fork"), nil), newTask(model.TypeJoin, b.ref("join"), nil)
	for i := range b.agents {
		fork.ForkTasks = append(fork.ForkTasks, tasks{b.subAgent(i, out(open, "prompt"), out(open, "context"))})
		join.JoinOn = append(join.JoinOn, b.subRef(i))
	}
	return tasks{fork, join, stepTask(step.Gather, gather, object("replies", b.replyExpressions(), "context", out(open, "context")))},
		outcome{out(gather, "result"), out(gather, "finishReason"), out(gather, "context"), out(gather, "subResults")}
}

// byChoice loops while a model or a worker picks the next sub-agent. The agent's own model then sums up.
func (b *builder) byChoice() (tasks, outcome) {
	open, brief, choice, heard := b.ref("open"), b.ref("brief"), b.ref("choice"), b.ref("heard")
	b.loopRef = b.ref("routing")
	picking, picked := b.pick()
	next := switchOn(b.ref("handoff"), out(choice, "agent"))
	for i, sub := range b.agents {
		next.DecisionCases = append(next.DecisionCases, model.DecisionCase{Value: sub.name, Tasks: tasks{b.subAgent(i, out(brief, "prompt"), out(brief, "context"))}})
	}
	stoppers, answers := b.askStoppers(out(heard, "answer"))
	body := slices.Concat(
		tasks{stepTask(step.Brief, brief, object("prompt", out(open, "prompt"), "replies", b.replyExpressions(), "context", out(open, "context"), "state", out(heard, "state")))},
		picking,
		tasks{
			stepTask(step.Choose, choice, picked.SetAll(object("agents", literals(b.agentNames()), "last", out(heard, "agent"), "signalled", out(heard, "signalled")))),
			next,
			stepTask(step.Hear, heard, b.turnInput(heard).SetAll(object(
				"agent", out(choice, "agent"), "direct", out(choice, "direct"), "replies", b.replyExpressions(), "context", out(brief, "context")))),
		},
		stoppers)
	last := outcome{result: out(heard, "answer"), finishReason: out(heard, "finishReason"), context: out(heard, "state")}
	work := tasks{loop(b.loopRef, heard, body, answers...)}
	if !b.synthesize {
		return work, last
	}
	work = append(work, b.endIf(b.ref("rejected"), last.finishReason, step.Rejected, last))
	summary, result := b.conversation(last.context, heard)
	return append(work, summary...), result
}

// pick returns the router's task, and the inputs from which its choice is read.
func (b *builder) pick() (tasks, *jsonv.Object) {
	ref := b.ref("router")
	if b.routerWorker != "" {
		return tasks{b.worker(b.routerWorker, ref, object("prompt", out(b.ref("brief"), "prompt")))}, object("choice", out(ref, "selected_agent"), "fromWorker", true)
	}
	chooser := cmp.Or(b.routerAgent, b.config)
	var instructions strings.Builder
	instructions.WriteString(chooser.instructions + "\n\nYou decide which of these agents works on the request next:\n")
	for _, sub := range b.agents {
		fmt.Fprintf(&instructions, "- %s: %s\n", sub.name, sub.purpose())
	}
	instructions.WriteString("Reply with one agent's name and nothing else. Once their replies cover the whole request, reply " + step.Done + ".")
	input := chat(chooser.model, instructions.String(), out(b.ref("open"), "messages")).SetAll(chooser.sampling)
	return b.ask(ref, input, b.ref("heard")), object("choice", out(ref, "result"))
}
