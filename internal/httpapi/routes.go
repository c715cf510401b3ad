package httpapi

import (
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

func query(params ...param) []param { return params }

// routes returns the table: pattern, summary, handler; then query parameters, body and reply.
func routes() []*route {
	var (
		start     = count("start", 0)
		strategy  = enum("returnStrategy", string(model.ReturnTargetWorkflow), names(model.ReturnTargetWorkflow.Values()))
		waiting   = query(text("requestId"), list("waitUntilTaskRef"), count("waitForSeconds", defaultWaitSeconds), strategy)
		including = query(flag("includeClosed", false), flag("includeTasks", false))
		worker    = query(stored("workerid"))

		restarting  = query(flag("useLatestDefinitions", false))
		retrying    = query(flag("resumeSubworkflowTasks", false))
		terminating = query(text("reason"), flag("triggerFailureWorkflow", false))
		removing    = query(flag("archiveWorkflow", true))
		discarding  = query(text("reason"), flag("archiveWorkflow", true))

		searching = query(start, number("size", 100, 0, maxPage), text("sort"),
			param{name: "freeText", initial: value{text: "*"}}, text("query"))
		searchingRuns = slices.Concat(searching, query(list("classifier"), flag("topLevelOnly", false)))

		payload    = model.Object{}
		ids        = []string{}
		bulk       = model.BulkResponse{}
		awaited    = either{model.WorkflowRun{}, model.TaskRun{}}
		correlated = map[string][]model.Workflow{}
	)
	return append(scheduleRoutes(), []*route{
		{"POST /api/metadata/workflow", "Register a workflow definition", createWorkflowDef,
			query(flag("overwrite", false)), model.WorkflowDef{}, void{}},
		{"PUT /api/metadata/workflow", "Register or replace workflow definitions, all or none", saveWorkflowDefs,
			nil, []model.WorkflowDef{}, bulk},
		{"POST /api/metadata/workflow/validate", "Check a workflow definition without storing it", validateWorkflowDef,
			nil, model.WorkflowDef{}, void{}},
		{"GET /api/metadata/workflow", "List every version of every workflow", listWorkflowDefs,
			query(text("classifier")), nil, []model.WorkflowDef{}},
		{"GET /api/metadata/workflow/latest-versions", "List each workflow's highest version", listLatestWorkflowDefs,
			nil, nil, []model.WorkflowDef{}},
		{"GET /api/metadata/workflow/names", "List the workflows' names", listWorkflowNames, nil, nil, []string{}},
		{"GET /api/metadata/workflow/names-and-versions", "List the versions of every workflow", listAllVersions,
			nil, nil, map[string][]model.DefSummary{}},
		{"GET /api/metadata/workflow/{name}", "Get a workflow definition, by default its highest version", getWorkflowDef,
			query(integer("version", 0)), nil, model.WorkflowDef{}},
		{"GET /api/metadata/workflow/{name}/versions", "List a workflow's versions", listVersions, nil, nil, []model.DefSummary{}},
		{"DELETE /api/metadata/workflow/{name}/{version}", "Delete one version of a workflow", deleteWorkflowDef, nil, nil, void{}},
		{"POST /api/metadata/taskdefs", "Register or replace task definitions, all or none", saveTaskDefs, nil, []model.TaskDef{}, void{}},
		{"PUT /api/metadata/taskdefs", "Replace a task definition that exists", replaceTaskDef, nil, model.TaskDef{}, void{}},
		{"GET /api/metadata/taskdefs", "List the task definitions", listTaskDefs, nil, nil, []model.TaskDef{}},
		{"GET /api/metadata/taskdefs/{name}", "Get a task definition", getTaskDef, nil, nil, model.TaskDef{}},
		{"DELETE /api/metadata/taskdefs/{name}", "Delete a task definition", deleteTaskDef, nil, nil, void{}},

		{"POST /api/workflow", "Start a run and return its id", startWorkflow, nil, model.StartWorkflowRequest{}, plain{}},
		{"POST /api/workflow/{name}", "Start a run with the body as its input, and return its id", startByName,
			query(integer("version", 0), text("correlationId"), integer("priority", 0)), payload, plain{}},
		{"POST /api/workflow/execute/{name}/{version}", "Start a run and wait for it; version 0 is the highest", executeWorkflow,
			waiting, model.StartWorkflowRequest{}, awaited},
		{"POST /api/workflow/test", "Run a workflow with mocked task results", testWorkflow, nil, model.WorkflowTestRequest{}, model.Workflow{}},
		{"GET /api/workflow/{workflowId}", "Get a run", getWorkflow, query(flag("includeTasks", true)), nil, model.Workflow{}},
		{"GET /api/workflow/{workflowId}/status", "Get a run's status", getRunState,
			query(flag("includeOutput", false), flag("includeVariables", false)), nil, model.RunState{}},
		{"GET /api/workflow/{workflowId}/tasks", "Page through a run's tasks", listTasksOfRun,
			query(start, number("count", 15, 0, maxPage), list("status", names(model.TaskCompleted.Values())...)),
			nil, model.SearchResult[model.Task]{}},
		{"GET /api/workflow/running/{name}", "List the ids of open runs or, given both times, of one version's runs started then", listRunning,
			query(integer("version", 1), number("startTime", 0, 0, math.MaxInt64), number("endTime", 0, 0, math.MaxInt64)), nil, ids},
		{"GET /api/workflow/{name}/correlated/{correlationId}", "List the runs with a correlation id", listCorrelated,
			including, nil, []model.Workflow{}},
		{"POST /api/workflow/{name}/correlated", "List the runs for each of several correlation ids", groupCorrelated,
			including, ids, correlated},
		{"POST /api/workflow/correlated/batch", "List the runs of several workflows for each correlation id", groupCorrelatedBatch,
			including, model.CorrelationSearch{}, correlated},

		{"PUT /api/workflow/decide/{workflowId}", "Evaluate a run now", thenVoid(decide), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/pause", "Pause a run", thenVoid(pause), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/resume", "Resume a paused run", thenVoid(resume), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/skiptask/{taskRefName}", "Skip a task that the run has not reached", skipTask,
			nil, optional{model.SkipTaskRequest{}}, void{}},
		{"POST /api/workflow/{workflowId}/rerun", "Run an ended run again from a task, and return its id", rerun,
			nil, model.RerunRequest{}, plain{}},
		{"POST /api/workflow/{workflowId}/restart", "Begin an ended run again", thenNoContent(restart), restarting, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/retry", "Continue an ended run from its failed tasks", thenNoContent(retry), retrying, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/resetcallbacks", "Offer a run's postponed tasks now", thenNoContent(resetCallbacks),
			nil, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/variables", "Set some of a run's variables", updateVariables, nil, payload, model.Workflow{}},
		{"POST /api/workflow/{workflowId}/state", "Set variables and update a task in one step, then wait", updateState,
			waiting, model.StateUpdate{}, awaited},
		{"DELETE /api/workflow/{workflowId}", "Terminate a run", thenVoid(terminate), terminating, nil, void{}},
		{"DELETE /api/workflow/{workflowId}/remove", "Remove a run", thenVoid(remove), removing, nil, void{}},
		{"DELETE /api/workflow/{workflowId}/terminate-remove", "Terminate and remove a run", thenVoid(terminateAndRemove),
			discarding, nil, void{}},

		{"GET /api/workflow/{workflowId}/foreach/{taskRefName}", "Get a FOR_EACH's counts, its errors and a page of its batches", getForEach,
			query(start, number("size", 100, 0, maxPage), list("status", names(batchStatuses)...)), nil, model.ForEachProgress{}},
		{"PUT /api/workflow/{workflowId}/foreach/{taskRefName}", "Change how many batches run at once", setConcurrency,
			nil, model.Concurrency{}, void{}},
		{"POST /api/tasks/{taskId}/heartbeat", "Renew a task's lease, and store a checkpoint", heartbeat, nil, model.Heartbeat{}, model.HeartbeatReply{}},

		{"GET /api/workflow/{workflowId}/callbacks", "List the deliveries of a run's callbacks", listCallbacks, nil, nil, []model.CallbackDelivery{}},
		{"POST /api/workflow/{workflowId}/callbacks/{callbackId}/resend", "Send a callback again", resendCallback, nil, nil, void{}},
		{"GET /api/admin/webhook-secret", "Get the key that signs callbacks", getWebhookSecret, nil, nil, plain{}},

		{"PUT /api/workflow/bulk/pause", "Pause runs", inBulk(pause), nil, ids, bulk},
		{"PUT /api/workflow/bulk/resume", "Resume runs", inBulk(resume), nil, ids, bulk},
		{"POST /api/workflow/bulk/restart", "Restart runs", inBulk(restart), restarting, ids, bulk},
		{"POST /api/workflow/bulk/retry", "Retry runs", inBulk(retry), retrying, ids, bulk},
		{"POST /api/workflow/bulk/terminate", "Terminate runs", inBulk(terminate), terminating, ids, bulk},
		{"POST /api/workflow/bulk/search", "Get runs by id", getInBulk, query(flag("includeTasks", true)), ids, bulkWorkflows{}},
		{"DELETE /api/workflow/bulk/remove", "Remove runs", inBulk(remove), removing, ids, bulk},
		{"DELETE /api/workflow/bulk/terminate-remove", "Terminate and remove runs", inBulk(terminateAndRemove), discarding, ids, bulk},

		{"GET /api/workflow/search", "Search runs, for summaries", summaries(service.Engine.SearchWorkflows),
			searchingRuns, nil, model.SearchResult[model.WorkflowSummary]{}},
		{"GET /api/workflow/search-v2", "Search runs", inFull(service.Engine.SearchWorkflows),
			searchingRuns, nil, model.SearchResult[model.Workflow]{}},
		{"GET /api/workflow/search-by-tasks", "Search runs by their tasks, for summaries", summaries(service.Engine.SearchWorkflowsByTasks),
			searching, nil, model.SearchResult[model.WorkflowSummary]{}},
		{"GET /api/workflow/search-by-tasks-v2", "Search runs by their tasks", inFull(service.Engine.SearchWorkflowsByTasks),
			searching, nil, model.SearchResult[model.Workflow]{}},
		{"GET /api/tasks/search", "Search tasks, for summaries", summaries(service.Engine.SearchTasks),
			searching, nil, model.SearchResult[model.TaskSummary]{}},
		{"GET /api/tasks/search-v2", "Search tasks", inFull(service.Engine.SearchTasks), searching, nil, model.SearchResult[model.Task]{}},

		{"GET /api/tasks/poll/{taskType}", "Claim a task", pollOne, query(stored("workerid"), stored("domain")), nil, optional{model.Task{}}},
		{"GET /api/tasks/poll/batch/{taskType}", "Claim tasks, waiting at most timeout milliseconds for the first", pollBatch,
			query(stored("workerid"), stored("domain"), count("count", 1), number("timeout", defaultPollMillis, 0, maxPollMillis)),
			nil, []model.Task{}},
		{"POST /api/tasks", "Report on a task or extend its lease, and return its id", updateTask, nil, model.TaskResult{}, plain{}},
		{"POST /api/tasks/update-v2", "Report on a task and claim the next of its kind", updateAndPoll,
			nil, model.TaskResult{}, optional{model.Task{}}},
		{"POST /api/tasks/{workflowId}/{taskRefName}/{status}", "Update a task by reference name, and return its id", updateTaskByRef,
			worker, payload, plain{}},
		{"POST /api/tasks/{workflowId}/{taskRefName}/{status}/sync", "Update a task by reference name, and return the run", updateTaskByRefSync,
			worker, payload, model.Workflow{}},
		{"POST /api/tasks/{workflowId}/{status}/signal", "Update a run's open WAIT", signalWait, nil, payload, void{}},
		{"POST /api/tasks/{workflowId}/{status}/signal/sync", "Update a run's open WAIT, then wait", signalWaitSync,
			query(strategy, count("timeoutMillis", defaultSignalMillis)), payload, awaited},
		{"GET /api/tasks/{taskId}", "Get a task", getTask, nil, nil, model.Task{}},
		{"POST /api/tasks/{taskId}/log", "Add a line to a task's log", addTaskLog, nil, plain{}, void{}},
		{"GET /api/tasks/{taskId}/log", "Get a task's log", listTaskLogs, nil, nil, optional{[]model.TaskExecLog{}}},

		{"GET /api/tasks/queue/size", "Count the tasks waiting in a queue", getQueueSize,
			query(required(text("taskType")), text("domain"), text("isolationGroupId"), text("executionNamespace")), nil, 0},
		{"GET /api/tasks/queue/sizes", "Count the waiting tasks of several types", getQueueSizes,
			query(required(list("taskType"))), nil, map[string]int{}},
		{"GET /api/tasks/queue/all", "Count the tasks waiting in every queue", getAllQueueSizes, nil, nil, map[string]int{}},
		{"GET /api/tasks/queue/all/verbose", "Count the waiting and the claimed tasks of every queue", getVerboseQueueSizes,
			nil, nil, map[string]map[string]shardSize{}},
		{"GET /api/tasks/queue/polldata", "List the last polls of a task type", getPollData,
			query(required(text("taskType"))), nil, []model.PollData{}},
		{"GET /api/tasks/queue/polldata/all", "List the last polls of every task type", getAllPollData, nil, nil, []model.PollData{}},
		{"PUT /api/tasks/queue/{taskType}/pause", "Stop handing out a type's tasks, in every domain", setQueuePaused(true), nil, nil, void{}},
		{"PUT /api/tasks/queue/{taskType}/resume", "Hand out a type's tasks again", setQueuePaused(false), nil, nil, void{}},
		{"GET /api/tasks/queue/paused", "List the paused task types", listPausedQueues, nil, nil, []string{}},
		{"POST /api/tasks/queue/requeue/{taskType}", "Offer a type's open tasks again, and return how many", requeueTasks, nil, nil, plain{}},

		{"GET /api/queue/", "List the broker queues for task updates: none is needed", listBrokerQueues, nil, nil, map[string]string{}},
		{"GET /api/queue/size", "Count the task updates in broker queues: none ever waits", listBrokerQueues, nil, nil, map[string]int{}},
		{"POST /api/queue/update/{workflowId}/{taskRefName}/{status}", "Update a task by reference name", queueUpdateByRef, nil, payload, void{}},
		{"POST /api/queue/update/{workflowId}/task/{taskId}/{status}", "Update a task by id", queueUpdateByID, nil, payload, void{}},

		{"POST /api/event", "Register an event handler", createHandler, nil, model.EventHandler{}, void{}},
		{"PUT /api/event", "Replace an event handler that exists", replaceHandler, nil, model.EventHandler{}, void{}},
		{"GET /api/event", "List the event handlers", listHandlers, nil, nil, []model.EventHandler{}},
		{"GET /api/event/{event}", "List the handlers of an event", listHandlersOfEvent, query(flag("activeOnly", true)), nil, []model.EventHandler{}},
		{"GET /api/event/handler/{name}", "Get an event handler", getHandler, nil, nil, model.EventHandler{}},
		{"DELETE /api/event/{name}", "Delete an event handler", deleteHandler, nil, nil, void{}},
		{"POST /api/event/publish", "Hand a message to an event's handlers", publishEvent, nil, model.PublishRequest{}, model.PublishReply{}},
		{"POST /api/event/test", "Show what a handler would do with a message", testHandler, nil, model.HandlerTestRequest{}, model.HandlerTestReply{}},
		{"GET /api/event/log", "Page through the event log, newest first", getEventLog,
			eventFilters(start, number("size", 100, 0, maxPage)), nil, model.SearchResult[model.EventLogEntry]{}},
		{"POST /api/event/log/replay", "Run failed, skipped and unmatched messages again", replayEvents, eventFilters(), nil, model.ReplayReply{}},

		{"GET /api/environment", "List the environment values", listEnvironment, nil, nil, []catalog.Variable{}},
		{"GET /api/environment/{key}", "Get an environment value; an absent one is empty", getEnv, nil, nil, plain{}},
		{"PUT /api/environment/{key}", "Store an environment value", putEnv, nil, plain{}, void{}},
		{"DELETE /api/environment/{key}", "Delete an environment value", deleteEnv, nil, nil, void{}},
		{"GET /api/secrets", "List the secrets' names", listSecretNames, nil, nil, []string{}},
		{"POST /api/secrets", "List the secrets' names", listSecretNames, nil, nil, []string{}},
		{"GET /api/secrets/v2", "List the secrets, without values", listSecrets, nil, nil, []secretInfo{}},
		{"GET /api/secrets/{key}", "Get a secret's value", getSecret, nil, nil, plain{}},
		{"GET /api/secrets/{key}/exists", "Tell whether a secret exists", hasSecret, nil, nil, false},
		{"PUT /api/secrets/{key}", "Store a secret, encrypted", putSecret, nil, plain{}, void{}},
		{"DELETE /api/secrets/{key}", "Delete a secret", deleteSecret, nil, nil, void{}},

		{"GET /api/admin/config", "Get the server's settings", getConfig, nil, nil, map[string]string{}},
		{"GET /api/admin/queues", "List the events that have an active handler; verbose says whether this node consumes each", listEventQueues,
			query(flag("verbose", false)), nil, either{map[string]string{}, map[string]model.EventQueue{}}},
		{"GET /api/admin/task/{taskType}", "Page through a type's open tasks", listOpenTasks,
			query(start, number("count", 100, 0, maxPage)), nil, []model.Task{}},
		{"GET /api/admin/parked", "List the deadlines and messages that keep failing", listParked, nil, nil, []service.Parked{}},
		{"POST /api/admin/sweep/requeue/{workflowId}", "Evaluate a run now", sweep, nil, nil, plain{}},
		{"POST /api/admin/consistency/verifyAndRepair/{workflowId}", "Tell whether a run needed repair: always false", verifyAndRepair,
			nil, nil, plain{}},
		{"GET /api/version", "Get the server's version", getVersion, nil, nil, plain{}},
		{"GET /api/health", "Check health; an unhealthy server answers 503", getHealth, nil, nil, health{}},
		{"GET /health", "Check health; an unhealthy server answers 503", getHealth, nil, nil, health{}},
		{"GET /actuator/health", "Check health; an unhealthy server answers 503", getActuatorHealth, nil, nil, actuatorHealth{}},
		{"GET /api-docs", "Get this document", getOpenAPI, nil, nil, payload},
	}...)
}
