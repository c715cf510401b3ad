package server

import "github.com/attacca-engine/attacca/internal/feature/notify"

// Listeners are told of runs and tasks across the server, in Conductor's formats. The zero value has none.
type Listeners struct {
	// WorkflowURL receives the summaries of runs at WorkflowEvents, by default completed and terminated.
	WorkflowURL    string
	WorkflowEvents []string
	// TaskURL receives the summaries of tasks that reach TaskStatuses, by default SCHEDULED.
	TaskURL      string
	TaskStatuses []string
	// Queues publishes ended runs as the events conductor:_callbackSuccessQueue, _callbackFailureQueue and _callbackFinalizeQueue.
	Queues bool
	// Kafka publishes every event of a run to its topic in KafkaTopics, or else to KafkaTopic.
	Kafka       bool
	KafkaTopic  string
	KafkaTopics map[string]string
	// JSON writes the input and output of summaries as JSON text.
	JSON bool
}

func (c Config) notices() notify.Options {
	return notify.Options{Secret: c.WebhookSecret, Listeners: notify.Listeners(c.Listeners), Retention: c.EventRetention}
}
