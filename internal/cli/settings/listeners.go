package settings

// Listeners says who is told of runs and tasks across the server.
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
