package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

const (
	workflowCount = 4
	// missingWorkflow is never registered.
	missingWorkflow = "missing"
)

var (
	taskTypes = []string{"alpha", "beta", "gamma"}
	picks     = []string{"a", "b", "c"}
	domains   = []string{"", "blue", "green"}
)

type object = map[string]any

// must is for what only a fault in the simulation itself can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(value any) []byte { return must(json.Marshal(value)) }

// decode reads a value into its wire type, as the API would.
func decode[T any](value any, into *T) *T {
	return must(into, wire.Decode(encode(value), into))
}

// padding now and then makes a payload too large for its owner's row.
func padding(d random) string {
	if d.chance(0.12) {
		return strings.Repeat("x", d.between(1900, 2600))
	}
	return ""
}

// library makes up a seed's definitions. A workflow starts only those before it, so every family of runs is finite.
type library struct {
	random
	taskDefs  map[string]*model.TaskDef
	workflows []*workflow
	// editions holds each definition as it was sent.
	editions map[edition][]byte
	// neighbour, unless empty, is a namespace that has workflows of the same names.
	neighbour string
	// webhooks has tasks wait for deliveries.
	webhooks bool
	// agents has tasks call an agent.
	agents bool
	// models has tasks chat with one.
	models bool
	// callbacks gives every workflow one.
	callbacks bool
	// Each seed favours a few features, which then meet far more often than in an even mix.
	// bias multiplies the weights of taskKinds; the rest are chances.
	bias                                        []int
	optionalRate, policyRate, pruning, undoRate float64
}

func newLibrary(d random) *library {
	l := &library{
		random: d, taskDefs: map[string]*model.TaskDef{}, editions: map[edition][]byte{}, bias: []int{1},
		optionalRate: oneOf(d, 0.05, 0.2, 0.6), policyRate: oneOf(d, 0.05, 0.3, 0.7), pruning: oneOf(d, 0.1, 0.4, 0.9),
	}
	for range taskKinds()[1:] { // workers stay, so that every list can end
		l.bias = append(l.bias, oneOf(d, 0, 1, 1, 10))
	}
	return l
}

// workflow is what all versions of a workflow share.
type workflow struct {
	name     string
	versions int
	// cost is about how many attempts a run makes, with its descendants.
	cost      int
	rateLimit object
}

// policies are the retries and timeouts of a task definition.
func (l *library) policies(name string) object {
	response := l.between(1, 4)
	def := object{
		"name": name, "retryCount": oneOf(l.random, 0, 0, 1, 3), "retryDelaySeconds": l.between(0, 1), "responseTimeoutSeconds": response,
		"retryLogic": oneOf(l.random, "FIXED", "LINEAR_BACKOFF", "EXPONENTIAL_BACKOFF"), "backoffJitterMs": oneOf(l.random, 0, 0, 300),
		"timeoutPolicy": oneOf(l.random, "RETRY", "RETRY", "TIME_OUT_WF", "ALERT_ONLY"),
	}
	if l.chance(0.3) {
		def["timeoutSeconds"] = response + l.between(0, 3)
	}
	if l.chance(0.2) {
		def["pollTimeoutSeconds"] = l.between(1, 6)
	}
	if l.chance(0.2) {
		def["totalTimeoutSeconds"] = response + l.between(3, 8)
	}
	return def
}

func (l *library) taskDef(name string) *model.TaskDef {
	def := l.policies(name)
	if l.chance(0.35) {
		def["concurrentExecLimit"] = l.between(1, 3)
	}
	if l.chance(0.25) {
		def["rateLimitPerFrequency"], def["rateLimitFrequencyInSeconds"] = l.between(2, 6), 1
	}
	return decode(def, model.NewTaskDef())
}

// nextVersion writes the workflow at an index in the library anew.
func (l *library) nextVersion(index int) object {
	s := l.workflows[index]
	s.versions++
	a := &generator{library: l, below: l.workflows[:index], budget: 2 + 9*index}
	def := object{"name": s.name, "version": s.versions, "tasks": a.list(0, 1, 4), "variables": object{"pick": "a"}}
	s.cost = max(s.cost, a.spent)
	if l.neighbour != "" && l.chance(0.9) {
		def["sharedWith"] = []string{oneOf(l.random, l.neighbour, "*")}
	}
	if l.undoRate > 0 && l.chance(0.15) {
		def["compensateOnFailure"] = false
	}
	if l.models && l.chance(0.5) {
		def["maxTokens"] = l.between(1, 6*tokensPerCall)
	}
	if l.callbacks {
		def["callbacks"] = []object{{"url": callbackURL}}
	}
	if s.rateLimit != nil {
		def["rateLimitConfig"] = s.rateLimit
	}
	if l.chance(0.2) {
		def["timeoutSeconds"], def["timeoutPolicy"] = l.between(2, 15), "TIME_OUT_WF"
	}
	if l.chance(0.3) {
		def["failureWorkflow"] = a.otherWorkflow(1)
	}
	if l.chance(0.4) {
		def["outputParameters"] = object{"pick": a.pick(), "last": "${" + oneOf(l.random, a.refs...) + ".output}"}
	}
	return def
}

func (w *world) register() {
	l := w.library
	var defs []*model.TaskDef
	for _, name := range taskTypes {
		l.taskDefs[name] = l.taskDef(name)
		defs = append(defs, l.taskDefs[name])
	}
	w.save(defs, func(ctx context.Context, c *catalog.Catalog) error { return c.SaveTaskDefs(ctx, defs) })
	for index := range workflowCount {
		s := &workflow{name: fmt.Sprintf("flow%d", index)}
		if l.chance(0.25) {
			s.rateLimit = object{
				"rateLimitKey": oneOf(l.random, "all", "${workflow.input.pick}"), "concurrentExecLimit": l.between(1, 2),
				"policy": oneOf(l.random, "QUEUE", "QUEUE", "REJECT"),
			}
		}
		l.workflows = append(l.workflows, s)
		w.publish(index)
	}
	w.registerJobs()
}

func (w *world) publish(index int) {
	def, s := w.library.nextVersion(index), w.library.workflows[index]
	w.library.editions[edition{s.name, s.versions}] = encode(def)
	w.saveWorkflow(def)
}

func (w *world) saveWorkflow(def object) {
	w.save(def, func(ctx context.Context, c *catalog.Catalog) error {
		return c.SaveWorkflow(ctx, decode(def, model.NewWorkflowDef()), true)
	})
}

func (w *world) save(what any, request func(context.Context, *catalog.Catalog) error) {
	if w.tracing() {
		w.logf("definition %s", encode(what))
	}
	err := w.call("save a definition", func(ctx context.Context, _ *engine.Engine) error { return request(ctx, w.current.node.catalog) })
	if err != nil && !errors.Is(err, fault.ErrUnavailable) {
		w.fail("generated definitions are valid", "%v", err)
	}
}

// revise is the actor that publishes new versions under running workflows.
func (w *world) revise() {
	w.sleep(w.between(2000, 12_000))
	if !w.recovering {
		w.publish(w.IntN(workflowCount))
	}
}
