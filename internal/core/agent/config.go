package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// The strategies.
const (
	handoff    = "handoff"
	router     = "router"
	sequential = "sequential"
	parallel   = "parallel"
)

// maxNesting bounds agents within agents, each of which is written out in its parent's definition.
const maxNesting = 8

var (
	// An agent's name starts reference names, which expressions must be able to spell.
	agentName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,199}$`)
	taskName  = regexp.MustCompile(`^[\w.-]{1,256}$`)
)

// config is an agent's, checked.
type config struct {
	name, description, instructions string
	// external is true for a sub-agent that is deployed by itself, and only named here.
	external bool
	model    modelChoice
	// sampling has the chat's inputs that the config sets.
	sampling                              *jsonv.Object
	maxTurns, timeoutSeconds, tokenBudget int64
	memory                                []any
	// jsonOutput may be true without a schema.
	jsonOutput   bool
	outputSchema *jsonv.Object
	maskedFields []string
	credentials  []string
	// assignees may answer its HUMAN tasks.
	assignees []string

	tools      []*tool
	guardrails []*guardrail
	// stoppers are the workers that may end a loop, and callbacks those of each position.
	stoppers  []string
	callbacks map[string]string

	agents   []*config
	strategy string
	// The router is a worker, or else an agent.
	routerWorker string
	routerAgent  *config
	synthesize   bool
}

// modelChoice is empty for an agent that calls no model.
type modelChoice struct{ provider, name, baseURL string }

func readConfig(source model.Object) (c *config, err error) {
	top := &fields{reading: new(reading)}
	object, _ := jsonv.AsObject(jsonv.NewDoc(source))
	top.enter("agentConfig", object, func(f *fields) {
		if c = readAgent(f, modelChoice{}, 0); c.external {
			f.refuse("external", "an external agent has nothing to compile: give it a model, or start it by name")
		}
	})
	return c, top.found.Err()
}

// readAgent takes the model of the agent around it, for one that names none.
func readAgent(f *fields, inherited modelChoice, depth int) *config {
	c := &config{name: f.text("name"), description: cmp.Or(f.text("description"), f.text("introduction")), callbacks: map[string]string{}}
	if !agentName.MatchString(c.name) {
		f.refuse("name", "must be up to 200 letters, digits, _ and -, and start with a letter or _")
	}
	if framework := f.text("_framework"); framework != "" || depth > maxNesting {
		if f.refused = true; framework != "" {
			f.refuse("_framework", "the framework %.80q is not supported", framework)
		} else {
			f.refuse("", "agents are nested more than %d deep", maxNesting)
		}
		return c
	}
	metadata := f.members("metadata")
	if _, runsInWorker := metadata.Get("_framework_passthrough"); runsInWorker {
		f.refuse("metadata._framework_passthrough", "an agent that a framework runs in a worker is not supported")
	}
	c.model = readModel(f, inherited)
	c.instructions = typed[string](f, "instructions", "text: stored prompt templates are not supported")
	c.maxTurns, c.timeoutSeconds = f.number("maxTurns", 100, 1), f.number("timeoutSeconds", 0, 0)
	c.tokenBudget = f.number("tokenBudget", 0, 0)
	c.maskedFields, c.credentials = f.texts("maskedFields"), f.texts("credentials")
	c.readAssignees(f)
	f.choice("includeContents", "default")
	f.each("tools", func(f *fields) { c.tools = append(c.tools, readTool(f, c, depth)) })
	c.readTeam(f, depth)
	c.readChat(f)
	c.readWorkers(f)
	f.each("guardrails", func(f *fields) { c.guardrails = append(c.guardrails, readGuardrail(f, c)) })
	// The Python SDK calls any agent without a model external.
	if c.external = f.flag("external") && len(c.agents) == 0; c.external {
		f.forbid("on an external agent", "tools", "guardrails", "outputType", "memory", "callbacks", "stopWhen", "termination",
			"assignees", "maskedFields", "tokenBudget")
	} else if c.model.name == "" && c.needsModel() {
		f.refuse("model", "is required, as provider/model")
	}
	if name := repeated(c.toolNames()); name != "" {
		f.refuse("tools", "two are named %q", name)
	}
	return c
}

// readAssignees also looks in the metadata, which is the only place for them in the SDKs.
func (c *config) readAssignees(f *fields) {
	if f.get("assignees") == nil {
		f = &fields{path: f.path + ".metadata", object: f.members("metadata"), reading: f.reading}
	}
	c.assignees = f.texts("assignees")
	if f.get("assignees") != nil && len(c.assignees) == 0 || slices.Contains(c.assignees, "") {
		f.refuse("assignees", "must be a list of names")
	}
}

func readModel(f *fields, inherited modelChoice) modelChoice {
	text, baseURL := f.text("model"), f.text("baseUrl")
	if text == "" {
		inherited.baseURL = cmp.Or(baseURL, inherited.baseURL)
		return inherited
	}
	provider, name, _ := strings.Cut(text, "/")
	if provider == "" || name == "" {
		f.refuse("model", "must be provider/model, such as openai/gpt-4o, and is %.80q", text)
		name = text
	}
	return modelChoice{provider, name, baseURL}
}

func (c *config) readChat(f *fields) {
	c.sampling = jsonv.NewObject("maxTokens", jsonv.Int(f.number("maxTokens", 16384, 1)))
	if temperature := typed[jsonv.Number](f, "temperature", "a number"); temperature != "" {
		c.sampling.Set("temperature", temperature)
	} else if len(c.tools) > 0 {
		c.sampling.Set("temperature", jsonv.Int(0))
	}
	if effort := f.text("reasoningEffort"); effort != "" {
		c.sampling.Set("reasoningEffort", effort)
	}
	f.within("thinkingConfig", func(f *fields) {
		if budget := f.number("budgetTokens", 0, 0); f.flag("enabled") {
			c.sampling.Set("thinkingTokenLimit", jsonv.Int(budget))
		}
	})
	f.within("outputType", func(f *fields) {
		f.ignore("className")
		c.jsonOutput, c.outputSchema = true, f.members("schema")
	})
	f.within("memory", func(f *fields) {
		f.ignore("maxMessages") // the SDKs have trimmed the list to it
		f.each("messages", func(f *fields) {
			c.memory = append(c.memory, jsonv.NewObject("role", f.choice("role", "user", "assistant", "system"), "message", cmp.Or(f.text("message"), f.text("content"))))
		})
	})
	if !c.replies() {
		f.forbid("on an agent that makes no reply of its own", "outputType", "memory")
	}
}

func (c *config) readTeam(f *fields, depth int) {
	f.each("agents", func(f *fields) { c.agents = append(c.agents, readAgent(f, c.model, depth+1)) })
	c.strategy = f.choice("strategy", handoff, router, sequential, parallel)
	c.synthesize = (f.get("synthesize") == nil || f.flag("synthesize")) && c.model.name != ""
	if name := repeated(c.agentNames()); name != "" && c.strategy != sequential {
		f.refuse("agents", "two are named %q", name)
	}
	switch {
	case len(c.agents) == 0:
		c.strategy = ""
	case c.strategy != handoff:
		f.forbid("beside the strategy "+c.strategy, "tools")
	case len(c.tools) > 0: // the model then hands off by calling a tool
		for _, sub := range c.agents {
			c.tools = append(c.tools, transferTool(sub))
		}
		if !c.synthesize {
			f.refuse("synthesize", "false is not supported beside tools")
		}
		c.agents, c.strategy = nil, ""
	}
	if c.strategy != router {
		f.forbid("without agents and the strategy router", "router")
		return
	}
	f.within("router", func(f *fields) {
		if f.get("taskName") != nil {
			c.routerWorker = readWorker(f, "taskName")
			return
		}
		c.routerAgent = readAgent(f, c.model, depth+1)
		f.forbid("on a router", "tools", "agents", "guardrails", "outputType", "memory", "callbacks", "stopWhen", "termination")
	})
	if c.routerWorker == "" && c.routerAgent == nil {
		f.refuse("router", "is required by the strategy router")
	}
}

func (c *config) readWorkers(f *fields) {
	f.within("stopWhen", func(f *fields) { c.stoppers = append(c.stoppers, readWorker(f, "taskName")) })
	f.within("termination", func(f *fields) {
		readTermination(f)
		c.stoppers = append(c.stoppers, c.name+"_termination")
	})
	if c.strategy == sequential || c.strategy == parallel {
		f.forbid("beside the strategy "+c.strategy+", which has no turns", "stopWhen", "termination")
	}
	f.each("callbacks", func(f *fields) {
		position := f.choice("position", "before_agent", "after_agent", "before_model", "after_model", "before_tool", "after_tool")
		if c.callbacks[position] != "" {
			f.refuse("position", "%s has a callback already", position)
		}
		if strings.HasSuffix(position, "_model") && !c.replies() && c.strategy != handoff && c.routerAgent == nil {
			f.refuse("position", "%s is not supported on an agent that calls no model itself: give it to the sub-agents", position)
		}
		c.callbacks[position] = readWorker(f, "taskName")
	})
}

// readTermination only checks a condition, which the SDK's worker evaluates.
func readTermination(f *fields) {
	if f.text("type") == "token_usage" { // its worker is given no counts, so it would never hold
		f.refuse("type", "token_usage is not supported: give the agent a tokenBudget")
		f.refused = true
		return
	}
	f.choice("type", "text_mention", "stop_message", "max_message", "and", "or")
	f.ignore("text", "caseSensitive", "stopMessage", "maxMessages")
	f.each("conditions", readTermination)
}

// readWorker refuses the name of a built-in type, since a task of that name would run as one.
func readWorker(f *fields, key string) string {
	name := f.text(key)
	if !taskName.MatchString(name) {
		f.refuse(key, "must be up to 256 letters, digits, _, . and -")
	} else if kind.Of(name).Class != kind.Worker {
		f.refuse(key, "%s is a built-in task type, so no worker can have that name", name)
	}
	return name
}

// replies reports whether the agent's result is the reply of its own model.
func (c *config) replies() bool {
	return c.strategy == "" || c.synthesize && (c.strategy == handoff || c.strategy == router)
}

func (c *config) needsModel() bool { return c.strategy == "" || c.strategy == handoff }

func (c *config) agentNames() (names []string) {
	for _, sub := range c.agents {
		names = append(names, sub.name)
	}
	return names
}

func (c *config) toolNames() (names []string) {
	for _, t := range c.tools {
		if t.kind != mcpTool { // its tools have the names that its server gives them
			names = append(names, t.name)
		}
	}
	return names
}

// purpose is what another model is told of the agent.
func (c *config) purpose() string {
	return cmp.Or(c.description, strings.Join(strings.Fields(clip(c.instructions, 300)), " "), c.name)
}

func clip(text string, runes int) string {
	all := []rune(text)
	return string(all[:min(len(all), runes)])
}

func repeated(names []string) string {
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return names[i]
		}
	}
	return ""
}
