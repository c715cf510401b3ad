package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Listeners are told of every workflow that enables them, in Conductor's formats. The zero value has none.
// The fields declare settings, as server.Config describes.
type Listeners struct {
	WorkflowURL    string            `name:"listener-workflow-url" env:"ATTACCA_LISTENER_WORKFLOW_URL" placeholder:"URL" help:"Post the summaries of runs here."`
	WorkflowEvents []string          `name:"listener-workflow-events" env:"ATTACCA_LISTENER_WORKFLOW_EVENTS" placeholder:"EVENT" help:"The events to post; by default completed and terminated."`
	TaskURL        string            `name:"listener-task-url" env:"ATTACCA_LISTENER_TASK_URL" placeholder:"URL" help:"Post the summaries of tasks here."`
	TaskStatuses   []string          `name:"listener-task-statuses" env:"ATTACCA_LISTENER_TASK_STATUSES" placeholder:"STATUS" help:"The statuses to post; by default SCHEDULED."`
	Queues         bool              `name:"listener-queues" env:"ATTACCA_LISTENER_QUEUES" help:"Publish ended runs as the events of Conductor's callback queues."`
	Kafka          bool              `name:"listener-kafka" env:"ATTACCA_LISTENER_KAFKA" help:"Publish the events of runs to Kafka."`
	KafkaTopic     string            `name:"listener-kafka-topic" env:"ATTACCA_LISTENER_KAFKA_TOPIC" default:"workflow-status-events" help:"The topic for them."`
	KafkaTopics    map[string]string `name:"listener-kafka-topics" env:"ATTACCA_LISTENER_KAFKA_TOPICS" mapsep:"," placeholder:"EVENT=TOPIC,..." help:"Other topics for single events."`
	JSON           bool              `name:"listener-json" env:"ATTACCA_LISTENER_JSON" help:"Write the input and output of posted summaries as JSON text."`
}

// The events of a run beyond its decider.Moments.
const (
	completed  = "completed"
	terminated = "terminated"
	finalized  = "finalized"
)

var (
	workflowEvents = []string{"started", "paused", "resumed", "restarted", "retried", "reran", completed, terminated, finalized}
	queueOfEvent   = map[string]string{completed: "_callbackSuccessQueue", terminated: "_callbackFailureQueue", finalized: "_callbackFinalizeQueue"}
)

// eventNamed reads an event in any case, and by the status that Conductor's setting has for started.
func eventNamed(name string) string {
	if strings.EqualFold(name, string(model.WorkflowRunning)) {
		return string(decider.Started)
	}
	return strings.ToLower(name)
}

func (l Listeners) check() error {
	for flag, target := range map[string]string{"--listener-workflow-url": l.WorkflowURL, "--listener-task-url": l.TaskURL} {
		if target != "" && !validate.IsWebURL(target) {
			return fmt.Errorf("%s must be an http or https URL", flag)
		}
	}
	for _, name := range l.WorkflowEvents {
		if !slices.Contains(workflowEvents, eventNamed(name)) {
			return fmt.Errorf("--listener-workflow-events: %q is not one of %s", name, strings.Join(workflowEvents, ", "))
		}
	}
	for name := range l.KafkaTopics {
		if !slices.Contains(workflowEvents, name) {
			return fmt.Errorf("--listener-kafka-topics: %q is not one of %s", name, strings.Join(workflowEvents, ", "))
		}
	}
	for _, status := range l.TaskStatuses {
		if !model.Known(model.TaskStatus(status)) {
			return fmt.Errorf("--listener-task-statuses: %q is not a task's status", status)
		}
	}
	return nil
}

func (n *Notifier) attachListeners() {
	l, hooks := &n.Listeners, n.host.Hooks
	if len(l.WorkflowEvents) == 0 {
		l.WorkflowEvents = []string{completed, terminated}
	}
	if len(l.TaskStatuses) == 0 {
		l.TaskStatuses = []string{string(model.TaskScheduled)}
	}
	if l.WorkflowURL != "" || l.Queues || l.Kafka {
		hooks.Observers.Add(n.runDeliveries)
	}
	if l.TaskURL == "" {
		return
	}
	hooks.WatchTasks = true
	hooks.Observers.Add(func(source graph.Source, h decider.Transition) []state.EntryWrite {
		if h.Kind != decider.TaskChanged {
			return nil
		}
		return n.taskDeliveries(source, h.Task, feature.TransitionID(h, "task"))
	})
	if slices.Contains(l.TaskStatuses, string(model.TaskInProgress)) {
		hooks.Claimed.Add(n.deliverClaims)
	}
}

func eventsOf(h decider.Transition) []string {
	switch {
	case h.Kind == decider.TaskChanged, h.Kind == decider.SkillFailed, h.Kind == decider.Compensated, h.Kind == decider.Answered:
		return nil
	case h.Kind != decider.Ended:
		return []string{string(h.Kind)}
	case h.Run.Status == model.WorkflowCompleted:
		return []string{completed, finalized}
	}
	return []string{finalized, terminated}
}

func (n *Notifier) runDeliveries(source graph.Source, h decider.Transition) (writes []state.EntryWrite) {
	l, run := &n.Listeners, *h.Run
	enabled := source.Plan(run.Plan).Def.WorkflowStatusListenerEnabled
	summary := func(form func(model.Object) any) *jsonv.Object {
		run.Input.Data, run.Output.Data = source.Open(run.Input).Bytes(), source.Open(run.Output).Bytes()
		writer := render.NewWriter(source, &run)
		return reform(render.WorkflowSummary(&run), form, writer.Payload(run.Input), writer.Payload(run.Output))
	}
	for _, event := range eventsOf(h) {
		send := func(listener string, d delivery, body *jsonv.Object) {
			d.Body, d.MessageID, d.Depth, d.Trace = n.listenerBody(body), run.ID, run.Origin.EventDepth+1, run.Span()
			d.About = []state.Key{run.Key}
			if d.isInternal() && run.Generation > 0 { // or its second ending would count as a repeat of the first
				d.MessageID += ":" + strconv.Itoa(run.Generation)
			}
			writes = append(writes, n.begin(d, feature.TransitionID(h, listener+" "+event)))
		}
		subscribed := slices.ContainsFunc(l.WorkflowEvents, func(name string) bool { return eventNamed(name) == event })
		if l.WorkflowURL != "" && subscribed && (enabled || event == completed || event == terminated) {
			send("url", delivery{URL: l.WorkflowURL}, summary(n.textForm()))
		}
		if queue := queueOfEvent[event]; l.Queues && enabled && queue != "" {
			send("queue", delivery{Sink: "conductor:" + queue}, summary(n.textForm()))
		}
		sink := "kafka:" + cmp.Or(l.KafkaTopics[event], l.KafkaTopic, "workflow-status-events")
		if l.Kafka && enabled && n.host.Catalog.Grants().Event(sink) == nil {
			send("kafka", delivery{Sink: sink},
				jsonv.NewObject("workflowName", run.Name, "eventType", event, "payload", summary(func(o model.Object) any { return jsonv.Raw(o) })))
		}
	}
	return writes
}

func (n *Notifier) listenerBody(body *jsonv.Object) []byte {
	if n.Namespace != "" {
		body.Set("namespace", n.Namespace)
	}
	return jsonv.Encode(body)
}

// textForm is nil for a summary's own form.
func (n *Notifier) textForm() func(model.Object) any {
	if !n.Listeners.JSON {
		return nil
	}
	return func(o model.Object) any { return string(o) }
}

// reform gives a summary's input and output another form.
func reform(summary []byte, form func(model.Object) any, input, output model.Object) *jsonv.Object {
	object, _ := jsonv.AsObject(jsonv.Raw(summary))
	object = object.Clone()
	if form != nil {
		object.Set("input", form(input))
		object.Set("output", form(output))
	}
	return object
}

func (n *Notifier) taskDeliveries(source graph.Source, t *state.Task, id string) []state.EntryWrite {
	node := graph.NodeOf(source, t)
	silenced := node.Task.TaskDefinition != nil && !node.Def.TaskStatusListenerEnabled
	if silenced || node.Kind == model.TypeSubWorkflow || !slices.Contains(n.Listeners.TaskStatuses, string(t.Status)) {
		return nil
	}
	writer := render.NewWriter(source, nil)
	input, output := writer.Input(t), writer.Output(t)
	body := reform(render.TaskSummary(t, input, output), n.textForm(), input, output)
	body.Set("referenceTaskName", t.Name())
	body.Set("retryCount", jsonv.Int(int64(t.RetryCount)))
	body.Set("workflowTaskType", node.Task.Type)
	if description := node.Task.Description; description != nil {
		body.Set("taskDescription", *description)
	}
	return []state.EntryWrite{n.begin(delivery{URL: n.Listeners.TaskURL, Body: n.listenerBody(body), Trace: t.Span(), About: []state.Key{t.Run}}, id)}
}

// deliverClaims stores its deliveries before the worker is answered, since a claim is no Change that they could join.
func (n *Notifier) deliverClaims(tasks []*state.Task) {
	var writes []state.EntryWrite
	var err error
	for _, t := range tasks {
		err = cmp.Or(err, n.host.Read(context.Background(), t.Run, func(source graph.Source) {
			writes = append(writes, n.taskDeliveries(source, t, state.EntryID(t.ID(), strconv.FormatInt(t.Version, 10)))...)
		}))
	}
	if len(writes) > 0 {
		err = cmp.Or(err, n.host.CommitEntries(writes...))
	}
	if err != nil {
		n.host.Logger.Error("the task listener was not told of a poll", "error", err)
	}
}
