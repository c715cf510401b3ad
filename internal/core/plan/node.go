package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Node is one task of a plan.
type Node struct {
	Plan *Plan
	Task *model.WorkflowTask
	// Def is never nil: a task without a definition has no retries, timeouts or limits.
	Def *model.TaskDef
	Ref string
	// Kind is the type that the task runs as. Every task for a worker is model.TypeSimple.
	Kind  string
	Class kind.Class
	kind.Traits
	// Queue is set for an outgoing task.
	Queue string

	Parent          *Node
	Before, Sibling *Node
	// Head is the first task of the list that this one is in.
	Head *Node
	// Branches are the first tasks of Task.Children(); nil for an empty list.
	Branches []*Node
	// Loops enclose the task, outermost first.
	Loops []*Node
	// Body lists the refs whose nearest loop this is.
	Body []string
	// Units are a failure boundary's, one for each of its Branches.
	Units []*Unit
	// Compensation undoes the task, unless it is nil. It is no part of the flow, and so not among the plan's Nodes.
	Compensation *Node

	Params *expr.Template
	// Defaults is the task definition's inputTemplate, or nil.
	Defaults *expr.Template
	// Extra is a loop's items, or the parts of subWorkflowParam that may be expressions.
	Extra *expr.Template

	// JSON and DefJSON render Task and its task definition, once.
	JSON, DefJSON func() []byte

	// Positions in Plan.Nodes: its own, past what it contains, and past the list that it is in.
	order, end, listEnd int
}

var noDefinition = &model.TaskDef{RateLimitFrequencyInSeconds: 1}

func newNode(p *Plan, task *model.WorkflowTask, parent *Node) *Node {
	row := p.Kinds.RunsAs(task)
	if p.IsSkill && parent == nil {
		row = kind.Skill
	}
	n := &Node{
		Plan: p, Task: task, Def: cmp.Or(task.TaskDefinition, noDefinition), Ref: task.TaskReferenceName, Kind: row.Type, Class: row.Class, Traits: row.Traits,
		Parent: parent, Params: template(task.InputParameters), order: len(p.Nodes),
		JSON: encodeOnce(task), DefJSON: encodeOnce(task.TaskDefinition),
	}
	if n.Class == kind.Outgoing {
		n.Queue = row.Queue()
	}
	if !n.Def.InputTemplate.Empty() {
		n.Defaults = template(n.Def.InputTemplate)
	}
	switch {
	case n.Kind == model.TypeDoWhile && model.Value(task.Items) != "":
		n.Extra = expr.Compile(*task.Items)
	case n.Kind == model.TypeSubWorkflow && task.SubWorkflowParam != nil:
		param := *task.SubWorkflowParam
		if param.WorkflowDefinition != nil && param.WorkflowDefinition.Definition != nil {
			param.WorkflowDefinition = nil // its expressions are the child's
		}
		n.Extra = expr.Compile(jsonv.Raw(encodeOnce(&param)()))
	}
	return n
}

func encodeOnce(v any) func() []byte {
	return sync.OnceValue(func() []byte {
		data, err := wire.Encode(v)
		if err != nil {
			panic(err) // v is part of a source that this package encoded
		}
		return data
	})
}

// link needs every node indexed.
func (n *Node) link() {
	if len(n.Loops) > 0 {
		loop := n.Loops[len(n.Loops)-1]
		loop.Body = append(loop.Body, n.Ref)
	}
	if n.Is(kind.Boundary) {
		n.linkUnits()
	}
	if !n.Is(kind.Join) {
		return
	}
	for _, ref := range slices.Concat(n.Task.JoinOn, n.Task.DefaultExclusiveJoinTask) {
		awaited, _ := n.Awaits(ref)
		if joins := n.Plan.joinsOn[awaited]; len(joins) == 0 || joins[len(joins)-1] != n {
			n.Plan.joinsOn[awaited] = append(joins, n)
		}
	}
}

// Awaits says what a join that lists ref waits for: ref itself or, if ref is in a loop that the join is not in, that loop.
// depth is how many of the join's own loops enclose it.
func (n *Node) Awaits(ref string) (awaited string, depth int) {
	other := n.Plan.Node(ref)
	if other == nil {
		return ref, len(n.Loops)
	}
	for depth < min(len(n.Loops), len(other.Loops)) && n.Loops[depth] == other.Loops[depth] {
		depth++
	}
	if depth < len(other.Loops) {
		return other.Loops[depth].Ref, depth
	}
	return ref, depth
}

// Contains reports whether other stands inside the task, at any depth.
func (n *Node) Contains(other *Node) bool {
	return other.Plan == n.Plan && n.order < other.order && other.order < n.end
}

// Precedes reports whether the flow reaches other only after the task, within one pass of their common loops.
func (n *Node) Precedes(other *Node) bool {
	for outer := n; outer != nil && other.Plan == n.Plan; outer = outer.Parent {
		if outer.end <= other.order && other.order < outer.listEnd || outer.leadsTo(other) {
			return true
		}
	}
	return false
}

// Inner lists all that the task contains.
func (n *Node) Inner() []*Node { return n.Plan.Nodes[n.order+1 : n.end] }

// Refs lists the refs of tasks.
func Refs(nodes []*Node) []string { return slice.Map(nodes, func(n *Node) string { return n.Ref }) }

// AttemptType is the taskType of the task's attempts.
func (n *Node) AttemptType() string {
	switch {
	case n.Is(kind.Fork):
		return model.TypeFork
	case n.Task.Type == model.TypeSimple:
		return n.Task.Name
	}
	return n.Task.Type
}

// DefName is the taskDefName of the task's attempts.
func (n *Node) DefName() string {
	if n.Class == kind.Operator && !n.Is(kind.Loop|kind.Boundary) {
		return n.AttemptType()
	}
	return n.Task.Name
}

// Retries is how many automatic retries the task gets.
func (n *Node) Retries() int {
	switch {
	case n.Class == kind.Operator || n.Task.TaskDefinition == nil:
		return 0
	case n.Task.RetryCount != nil:
		return *n.Task.RetryCount
	}
	return n.Def.RetryCount
}

// lists returns the task lists inside the task.
func (n *Node) lists() [][]*model.WorkflowTask {
	if n.Kind == model.TypeSkill {
		return [][]*model.WorkflowTask{n.Task.Tasks}
	}
	return n.Task.Children()
}

// EndsCase reports whether the task is the last of a switch's case, so that the switch ends with it.
func (n *Node) EndsCase() bool {
	return n.Sibling == nil && n.Parent != nil && n.Parent.Is(kind.Switch)
}

// Last returns the last task of the list that the task is in.
func (n *Node) Last() *Node {
	for n.Sibling != nil {
		n = n.Sibling
	}
	return n
}

// Endings lists the refs whose end may be the task's: its own and, for a switch, those that end its cases.
func (n *Node) Endings() []string {
	var refs []string
	if n.Is(kind.Switch) {
		for _, first := range n.Branches {
			refs = append(refs, tails(first)...)
		}
	}
	return append(refs, n.Ref)
}
