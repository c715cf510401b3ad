// Package plan compiles a definition to the immutable form that runs point at.
//
// A plan is stored as its Source: the definition with its task definitions and sub-workflow versions frozen in,
// and stamped with the version of the table of kinds. Freeze makes a source, Hash names it, and Compile turns it into
// linked Nodes. Compiling it again, in any later release, must give the same flow, and the goldens in testdata check that.
package plan

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// MaxNameBytes bounds names, refs, task types, domains, correlation ids and idempotency keys, all of which are indexed.
const MaxNameBytes = 1024

// Plan is a compiled definition. It is safe for concurrent use.
type Plan struct {
	Hash   string
	Source []byte
	// Kinds is the Source's stamp, and Frozen is the Source without it.
	Kinds  kind.Version
	Frozen []byte
	// Shown is Frozen as a run shows it: without the credentials of callbacks.
	Shown []byte
	Def   *model.WorkflowDef
	// First is nil if there are no tasks.
	First *Node
	// Nodes lists every task, each before those that it contains.
	Nodes []*Node
	// Output is nil without outputParameters.
	Output *expr.Template
	// Secrets are the names that the definition's own text asks for, but for those that only its callbacks do.
	Secrets []string
	// IsAgent is true if it has an AGENT_STEP.
	IsAgent bool
	// IsSkill is true for the plan of a skill, whose First is its SKILL task.
	IsSkill bool

	byRef    map[string]*Node
	joinsOn  map[string][]*Node
	undoings map[string]*Node
}

// Hash names a source.
func Hash(source []byte) string {
	sum := sha256.Sum256(source)
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// Compile builds the plan of a frozen definition. It refuses only what no run could follow.
func Compile(source []byte) (*Plan, error) {
	kinds, frozen, err := unstamp(source)
	p := &Plan{
		Hash: Hash(source), Source: source, Kinds: kinds, Frozen: frozen, Shown: conceal.JSON(frozen), Def: model.NewWorkflowDef(),
		byRef: map[string]*Node{}, joinsOn: map[string][]*Node{},
	}
	if err := cmp.Or(err, p.decode()); err != nil {
		return nil, fmt.Errorf("read plan %s: %w", p.Hash, err)
	}
	if err := CheckName("the workflow's name", p.Def.Name); err != nil {
		return nil, err
	}
	p.First = p.addList(p.Def.Tasks, nil)
	for _, node := range p.Nodes {
		if err := p.index(node); err != nil {
			return nil, err
		}
	}
	for _, node := range p.Nodes {
		node.link()
		p.IsAgent = p.IsAgent || node.Kind == model.TypeAgentStep
		if err := p.addCompensation(node); err != nil {
			return nil, err
		}
	}
	if !p.Def.OutputParameters.Empty() {
		p.Output = template(p.Def.OutputParameters)
	}
	if bytes.Contains(source, []byte("workflow.secrets")) {
		forTasks, _ := jsonv.AsObject(jsonv.Raw(source))
		forTasks = forTasks.Clone()
		forTasks.Delete("callbacks")
		p.Secrets = expr.SecretNames(forTasks)
	}
	return p, nil
}

// Node returns the task with a ref, or nil.
func (p *Plan) Node(ref string) *Node { return p.byRef[ref] }

// JoinsOn lists the joins that the end of a ref may release.
func (p *Plan) JoinsOn(ref string) []*Node { return p.joinsOn[ref] }

// CheckName refuses text that cannot serve as a name.
func CheckName(what, name string) error {
	switch {
	case len(name) > MaxNameBytes:
		return fault.Invalid("%s is longer than %d bytes", what, MaxNameBytes)
	case strings.ContainsAny(name, "\x00\x01"):
		return fault.Invalid("%s holds a control character: %q", what, name)
	}
	return nil
}

func (p *Plan) addList(tasks []*model.WorkflowTask, parent *Node) *Node {
	var list, loops []*Node
	if parent != nil {
		if loops = parent.Loops; parent.Is(kind.Loop) {
			loops = append(slices.Clip(loops), parent)
		}
	}
	for _, task := range tasks {
		node := newNode(p, task, parent)
		node.Loops = loops
		p.Nodes = append(p.Nodes, node)
		for _, inner := range node.lists() {
			node.Branches = append(node.Branches, p.addList(inner, node))
		}
		node.end = len(p.Nodes)
		if len(list) > 0 {
			list[len(list)-1].Sibling = node
			node.Before = list[len(list)-1]
		}
		list = append(list, node)
	}
	for _, node := range list {
		node.Head, node.listEnd = list[0], len(p.Nodes)
	}
	return cmp.Or(list...)
}

func (p *Plan) index(node *Node) error {
	err := p.checkNames(node)
	p.byRef[node.Ref] = node
	return err
}

func (p *Plan) checkNames(node *Node) error {
	if p.Uses(node.Ref) {
		return fault.Invalid("the taskReferenceName %q is used twice", node.Ref)
	}
	for _, name := range []string{node.Ref, node.Task.Name, node.Task.Type} {
		if err := CheckName("a task's name, type or reference name", name); err != nil {
			return err
		}
	}
	return nil
}

func template(object model.Object) *expr.Template { return expr.Compile(jsonv.Raw(object)) }

// FirstDynamicFork returns the first in the order written, or nil.
func (p *Plan) FirstDynamicFork() *Node {
	return slice.Find(p.Nodes, func(n *Node) bool { return n.Kind == model.TypeForkJoinDynamic })
}
