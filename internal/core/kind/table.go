package kind

import (
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/model"
)

// Table lists every type, SIMPLE first. A new row's Since is one more than that of the last release, and no released
// row may go or change its Since.
var Table = append(general, aiKinds...)

var general = []*Kind{
	{Type: model.TypeSimple, Class: Worker, Traits: Inert},

	{Type: model.TypeSwitch, Class: Operator, Traits: Switch | Expands | NoTaskID, check: checkSwitch},
	{Type: model.TypeDecision, Class: Operator, Traits: Switch | Expands | NoTaskID, check: checkDecision},
	{Type: model.TypeForkJoin, Class: Operator, Traits: Fork | NoTaskID, Lists: "forkTasks", check: checkFork},
	{Type: model.TypeForkJoinDynamic, Class: Operator, Traits: Fork | Expands | NoTaskID, check: checkDynamicFork},
	{Type: model.TypeJoin, Class: Operator, Traits: Join | Inert},
	{Type: model.TypeExclusiveJoin, Class: Operator, Traits: Join},
	{Type: model.TypeDoWhile, Class: Operator, Traits: Loop | Templated, Lists: "loopOver", check: checkDoWhile},
	{Type: model.TypeForEach, Class: Operator, Traits: Loop | Boundary | Expands, Lists: "loopOver", check: checkForEach},
	{Type: model.TypeDAG, Class: Operator, Traits: Boundary, Lists: "tasks", check: checkDAG},
	{Type: model.TypeDynamic, Class: Operator, Traits: Templated, check: checkDynamic},

	{Type: model.TypeSubWorkflow, Class: System, Traits: StartsRun | NoTaskID | Inert, check: checkSubWorkflow},
	{Type: model.TypeStartWorkflow, Class: System, Traits: StartsRun | NoTaskID},
	{Type: model.TypeWait, Class: System, Traits: Inert, check: checkWait},
	{Type: model.TypeHuman, Class: System, Traits: Inert},
	{Type: model.TypePull, Class: System},
	{Type: model.TypeSetVariable, Class: System, Traits: NoTaskID | Inert},
	{Type: model.TypeTerminate, Class: System, check: checkTerminate},
	{Type: model.TypeNoop, Class: System, Traits: Inert},
	{Type: model.TypeInline, Class: System, Traits: Templated, Script: "expression", Language: eval.JavaScript},
	{Type: model.TypeLambda, Class: System, Traits: Templated, Script: "scriptExpression", Language: eval.Function},
	{Type: model.TypeJQ, Class: System, Traits: Templated, Script: "queryExpression", Language: eval.JQ, check: checkJQ},
	{Type: model.TypeAgentStep, Class: System, Since: 1},
	{Type: model.TypeEvent, Class: System, Traits: Publishes, check: checkEvent},
	{Type: model.TypeAwaitWorkflow, Class: System, Since: 1, Traits: Templated, check: checkAwait},
	waitForWebhook,

	{Type: model.TypeHTTP, Class: Outgoing, check: checkHTTP, Form: httpForm},
	{Type: model.TypeHTTPPoll, Class: Outgoing, Since: 1, check: checkHTTPPoll, Form: httpPollForm},
	{Type: model.TypeJDBC, Class: Outgoing, Since: 1, check: func(Task) {}, Form: jdbcForm}, // Conductor refuses none
	{Type: model.TypeKafkaPublish, Class: Outgoing, Form: &Form{
		Title: "Kafka publish", Summary: "Publishes to a Kafka topic", Ref: "kafka", Advanced: true, Within: "kafka_request",
		Inputs: []Input{
			{Key: "bootStrapServers", Label: "Brokers", Example: "host:9092"},
			{Key: "topic", Label: "Topic", Required: true},
			{Key: "key", Label: "Key"},
			{Key: "value", Label: "Value", Control: "value"},
		},
	}},
}

// Skill is the task that holds a skill's tasks. No definition can name it, so it is not in the Table.
var Skill = &Kind{Type: model.TypeSkill, Class: Operator, Traits: Boundary}
