package decider

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// liveDomainMillis is how long a poll counts as a sign that a domain has workers.
const liveDomainMillis = 10_000

// workerTask waits in a queue until a worker reports on it.
type workerTask struct{ ordinary }

func (workerTask) open(d *Decision, t *state.Task, _ *plan.Node) { t.Domain = d.chooseDomain(t.Type) }

func (d *Decision) chooseDomain(taskType string) string {
	list, mapped := d.run.Domains[taskType]
	if !mapped {
		list = d.run.Domains["*"]
	}
	var domain string
	for rest, more := list, true; more; {
		domain, rest, more = strings.Cut(rest, ",")
		domain = strings.TrimSpace(domain)
		if strings.EqualFold(domain, "NO_DOMAIN") {
			domain = ""
		}
		if err := plan.CheckName("the domain and type of a task together", PublicQueueName(taskType, domain)); err != nil {
			abort("Task %.60s cannot be queued: %v", taskType, err)
		}
		if more && domain != "" && must(d.world.Polled(taskType, domain, d.Now-liveDomainMillis)) {
			break
		}
	}
	return domain
}

// isQueued reports whether a task is always handed out, to a worker or to one of the server's own callers.
func isQueued(node *plan.Node) bool {
	return node.Class == kind.Worker || node.Class == kind.Outgoing
}

// queueOf is empty for an attempt that is not handed out.
func queueOf(t *state.Task, node *plan.Node) string {
	switch {
	case node.Kind == model.TypeSimple:
		return QueueName(t.Type, t.Domain)
	case t.Provider != "":
		return kind.EventQueue(t.Provider)
	}
	return node.Queue
}

// Queueing returns the queue that an attempt is handed out from, if any, and the limit that it is under there.
func Queueing(t *state.Task, node *plan.Node) (queue string, limit state.Limit) {
	return queueOf(t, node), limitOf(t, node.Def)
}

// isCalled reports whether the server itself makes a request for an attempt.
func isCalled(t *state.Task, node *plan.Node) bool {
	return node.Kind != model.TypeSimple && queueOf(t, node) != ""
}

// resolveDynamic makes a DYNAMIC attempt behave as the task that its input names.
func (d *Decision) resolveDynamic(t *state.Task, node *plan.Node, input *jsonv.Object) *plan.Node {
	param := model.Value(node.Task.DynamicTaskNameParam)
	name := text(input, param)
	if name == "" && t.Withheld != "" {
		abort("%s", t.Withheld)
	}
	if name == "" {
		abort("Cannot map a dynamic task based on the parameter and input. Parameter= %s of task %s names no task", param, t.Ref)
	}
	task := *node.Task
	task.Name, task.Type, task.Compensate = name, model.TypeSimple, nil
	if t.Undoes != 0 && !d.kinds().RunsAs(&task).ActsOutside() {
		abort("Task %s cannot undo another as a %s task", t.Ref, name)
	}
	if plan.CheckName("", name) == nil {
		if registered := must(d.world.TaskDef(name)); registered != nil {
			task.TaskDefinition = registered
		}
	}
	shape := d.shape(&task)
	t.Shape = shape.Hash
	return shape.First
}
