package validate

import (
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// outline is a definition with its tasks at every depth laid out in the order written.
type outline struct {
	def       *model.WorkflowDef
	root      *model.WorkflowDef // def, or the outermost definition that has it inline
	at        *path
	options   Options
	steps     []*step
	byRef     map[string]*step      // the first step with each reference name
	dynamic   bool                  // a dynamic fork adds references that the definition does not show
	anyRoot   bool                  // a skill also reads its run and other skills
	templates map[string]*jsonv.Doc // of registered task definitions, each read once however many tasks use it

	knownInputs map[string]bool // see inputs
	orderSteps  int             // see maxOrderSteps
}

// step is a task and where it stands.
type step struct {
	task     *model.WorkflowTask
	kind     *kind.Kind
	at       *path
	parent   *step
	undoes   *step // the task whose compensate it is
	loop     *step // the outermost DO_WHILE around it
	depth    int
	branch   int // which of the parent's lists holds it
	siblings []*model.WorkflowTask
	index    int     // among its siblings
	previous *step   // the sibling before it
	lasts    []*step // the last of each of its own lists
}

func outlineOf(def *model.WorkflowDef, at *path, options Options) *outline {
	o := &outline{def: def, root: def, at: at, options: options, byRef: map[string]*step{}, templates: map[string]*jsonv.Doc{}}
	o.addList(step{siblings: def.Tasks}, at.field("tasks"))
	return o
}

// addList adds a step for each of shared.siblings.
func (o *outline) addList(shared step, at *path) {
	for i, task := range shared.siblings {
		s := new(shared)
		s.task, s.kind, s.at, s.index = task, kind.Of(task.Type), at.index(i), i
		if s.parent != nil && s.parent.task.Type == model.TypeDAG { // each member is a list of its own
			s.at = at.index(s.branch)
		}
		o.steps, shared.previous = append(o.steps, s), s
		if s.parent != nil && i == len(s.siblings)-1 {
			s.parent.lasts = append(s.parent.lasts, s)
		}
		if o.byRef[task.TaskReferenceName] == nil {
			o.byRef[task.TaskReferenceName] = s
		}
		o.addCompensate(s)
		o.dynamic = o.dynamic || task.Type == model.TypeForkJoinDynamic
		for branch, tasks := range task.Children() {
			o.addList(step{parent: s, loop: s.repeatedBy(), depth: s.depth + 1, branch: branch, siblings: tasks}, s.branchPath(branch))
		}
	}
}

// branchPath is the path of one of the lists that WorkflowTask.Children returns.
func (s *step) branchPath(branch int) *path {
	switch {
	case s.kind.Is(kind.Fork):
		return s.at.field(s.kind.Lists).index(branch)
	case s.kind.Lists != "":
		return s.at.field(s.kind.Lists)
	case branch < len(s.task.DecisionCases):
		return s.at.field("decisionCases").field(s.task.DecisionCases[branch].Value)
	}
	return s.at.field("defaultCase")
}

// repeatedBy returns the outermost loop that evaluates s again at each pass, which may be s itself.
func (s *step) repeatedBy() *step {
	if s.loop == nil && s.task.Type == model.TypeDoWhile {
		return s
	}
	return s.loop
}

// neighbourType is the type of the sibling at the given distance, or "" if there is none.
func (s *step) neighbourType(distance int) string {
	if i := s.index + distance; i >= 0 && i < len(s.siblings) {
		return s.siblings[i].Type
	}
	return ""
}

// contains reports whether inner is s or stands inside it.
func (s *step) contains(inner *step) bool {
	for inner != nil && inner.depth > s.depth {
		inner = inner.parent
	}
	return inner == s
}

// within returns the nearest task of a type around s, or nil.
func (s *step) within(taskType string) *step {
	outer := s.parent
	for outer != nil && outer.task.Type != taskType {
		outer = outer.parent
	}
	return outer
}

// inline returns the outline of the sub-workflow that s defines in place, if any.
func (o *outline) inline(s *step) *outline {
	def := model.Value(model.Value(s.task.SubWorkflowParam).WorkflowDefinition).Definition
	if def == nil {
		return nil
	}
	child := outlineOf(def, s.at.field("subWorkflowParam").field("workflowDefinition"), o.options)
	child.root, child.templates = o.root, o.templates
	return child
}

// evaluator returns the evaluator that s names, and where it does so.
func (o *outline) evaluator(s *step) (*path, string) {
	switch s.task.Type {
	case model.TypeSwitch:
		return s.at.field("evaluatorType"), model.Value(s.task.EvaluatorType)
	case model.TypeInline:
		value, _ := o.templatedInput(s.task, "evaluatorType")
		name, _ := jsonv.AsString(value)
		return s.at.field("inputParameters").field("evaluatorType"), name
	}
	return nil, ""
}

// templatedInput reads a key of a task's input, or else of its task definition's inputTemplate.
func (o *outline) templatedInput(task *model.WorkflowTask, key string) (any, bool) {
	if value, ok := member(task.InputParameters, key); ok {
		return value, true
	}
	if task.TaskDefinition != nil {
		return member(task.TaskDefinition.InputTemplate, key)
	}
	if o.options.TaskDef == nil {
		return nil, false
	}
	if o.templates[task.Name] == nil {
		o.templates[task.Name] = jsonv.NewDoc(model.Value(o.options.TaskDef(task.Name)).InputTemplate)
	}
	return jsonv.Member(o.templates[task.Name], key)
}

func member(object model.Object, key string) (any, bool) {
	return jsonv.Member(jsonv.NewDoc(object), key)
}
