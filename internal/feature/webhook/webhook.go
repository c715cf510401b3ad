// Package webhook takes deliveries from other systems, and brings them to the WAIT_FOR_WEBHOOK tasks that they match.
//
// A delivery is verified (delivery.go) and published as an event. Starting a workflow with it, and keeping it for a
// receiving workflow's tasks, are handlers of that event, so each has its line in the event log and takes effect once.
//
// A task and a delivery meet under a key, the hash of the workflow, the task's paths and the values at them. The rest is entries:
//
//   - A receiver row (receiver.go) lists the shapes of a workflow: the sets of paths that its tasks match on.
//   - An index row (index.go) for each shape commits with a delivery's line, guarded by the receiver row. So a delivery
//     is either indexed under a new shape, or is in the log before that is added, where the shape's catch-up finds it.
//   - A wait row (wait.go) commits with each attempt, and falls due once.
//
// A delivery looks for waits, and a wait for deliveries, each after its own commit. So the later finds the earlier.
// What a run has taken is in its items, which the decider checks.
package webhook

import (
	"context"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// Options configures a Service. The zero value is ready to use.
type Options struct {
	// PublicURL, unless empty, is where senders reach the server.
	PublicURL string
	// AdminOnlyIn names what only an admin may send in a payload, or returns "".
	AdminOnlyIn func(payload []byte) string
	// Delivered is told what came of each delivery to a webhook that exists.
	Delivered func(webhook, result string)
}

// Service is one node's part of webhooks.
type Service struct {
	host      *feature.Host
	events    *event.Service
	options   Options
	receivers entries.Table[receiverRow]
	index     entries.Table[indexRow]
	waits     entries.Table[waitRow]
	locks     feature.Locks
}

// New adds the feature to a host's hooks, and to the handlers of events.
func New(host *feature.Host, events *event.Service, options Options) *Service {
	s := &Service{
		host: host, events: events, options: options,
		receivers: feature.NewTable[receiverRow](host, "webhook-receiver"),
		index:     feature.NewTable[indexRow](host, event.MarkKind), // so that it is pruned with the log
		waits:     feature.NewTable[waitRow](host, state.WebhookWaits),
	}
	events.Join(s)
	host.TrackWaits(s.waits.Kind, (*state.Task).AwaitsWebhook, newWait)
	host.OnDue(s.waits.Kind, host.InBackground("a wait for a webhook", func(ctx context.Context, ref state.EntryRef) error {
		return s.serve(ctx, ref, nil)
	}))
	host.Sinks.Add(s.Events)
	return s
}

// Run implements feature.Feature. All of its work is set off by deliveries, and by entries that fall due.
func (*Service) Run(context.Context) error { return nil }

// Events implements event.Webhooks.
func (s *Service) Events(ctx context.Context) ([]string, error) {
	webhooks, err := s.host.Catalog.Webhooks(ctx)
	if err != nil {
		return nil, err
	}
	return slice.Map(webhooks.All, (*model.Webhook).Event), nil
}

// Builtins implements event.Webhooks. Its caller has just read the handlers, so the cached view is fresh.
func (s *Service) Builtins(ctx context.Context, name string) (builtins []event.Builtin, err error) {
	view, err := s.host.Catalog.Cached(ctx)
	if err != nil {
		return nil, err
	}
	webhooks, err := view.Webhooks(ctx)
	if err != nil {
		return nil, err
	}
	w := model.Value(webhooks.ByEvent[name])
	for _, workflow := range slices.Sorted(maps.Keys(w.WorkflowsToStart)) {
		builtins = append(builtins, starter(workflow, w.WorkflowsToStart[workflow]))
	}
	for _, workflow := range slices.Sorted(maps.Keys(w.Receivers)) {
		builtins = append(builtins, event.Builtin{
			Name: receiverName(workflow), Action: model.ActionCompleteTask, Workflow: &model.StartWorkflowRequest{Name: workflow},
			Act: func(ctx context.Context, line *event.Line) error { return s.receive(ctx, workflow, line) },
		})
	}
	return builtins, nil
}

func starter(workflow string, version int) event.Builtin {
	request := model.StartWorkflowRequest{Name: workflow}
	if version != 0 {
		request.Version = &version
	}
	return event.Builtin{
		Name: "webhook:start:" + workflow, Action: model.ActionStartWorkflow, Workflow: &request,
		Act: func(ctx context.Context, line *event.Line) error {
			start := request
			start.Input = payloadOf(line)
			return line.Start(ctx, &start)
		},
	}
}

// receiverName is the handler, in the log, of the deliveries that are kept for a workflow. It is a storage format.
func receiverName(workflow string) string { return "webhook:wait:" + workflow }

// payloadOf is always an object, even for a message that was published rather than delivered.
func payloadOf(line *event.Line) []byte {
	payload := line.Message().Payload
	if _, isObject := jsonv.AsObject(jsonv.Raw(payload)); isObject {
		return payload
	}
	return jsonv.Encode(jsonv.NewObject(notAnObject, jsonv.Raw(payload)))
}

// Reaching names the webhooks whose deliveries reach a workflow's tasks.
func (s *Service) Reaching(ctx context.Context, workflow string) (names []string, err error) {
	webhooks, err := s.host.Catalog.Webhooks(ctx)
	if err != nil {
		return nil, err
	}
	for _, w := range webhooks.All {
		if _, receives := w.Receivers[workflow]; receives {
			names = append(names, w.Name)
		}
	}
	return names, nil
}
