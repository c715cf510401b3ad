package api

import (
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func query(params ...param) []param { return params }

// routes returns the table: pattern, role (see roles.go), summary, handler; then query parameters, body and reply.
func routes() []*route {
	var (
		start     = count("start", 0)
		strategy  = enum("returnStrategy", string(model.ReturnTargetWorkflow), names(model.ReturnTargetWorkflow.Values()))
		waiting   = query(text("requestId"), list("waitUntilTaskRef"), count("waitForSeconds", defaultWaitSeconds), strategy)
		including = query(flag("includeClosed", false), flag("includeTasks", false))
		reporter  = query(stored("workerid"))

		restarting  = query(flag("useLatestDefinitions", false))
		retrying    = query(flag("resumeSubworkflowTasks", false))
		terminating = query(text("reason"), flag("triggerFailureWorkflow", false), flag("ifOpen", false))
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
	return append(slices.Concat(scheduleRoutes(), alertRoutes(), signalRoutes(), rolloutRoutes(), attentionRoutes(), reviewRoutes(), accessRoutes()), []*route{
		{"POST /api/metadata/workflow", admin, "Register a workflow definition", createWorkflowDef,
			query(flag("overwrite", false)), model.WorkflowDef{}, void{}},
		{"PUT /api/metadata/workflow", admin, "Register or replace workflow definitions, all or none", saveWorkflowDefs,
			nil, []model.WorkflowDef{}, bulk},
		{"POST /api/metadata/workflow/validate", viewer, "Check a workflow definition without storing it", validateWorkflowDef,
			nil, model.WorkflowDef{}, void{}},
		{"GET /api/metadata/workflow", viewer, "List every version of every workflow", listWorkflowDefs,
			query(text("classifier")), nil, []model.WorkflowDef{}},
		{"GET /api/metadata/workflow/latest-versions", viewer, "List each workflow's highest version", listLatestWorkflowDefs,
			nil, nil, []model.WorkflowDef{}},
		{"GET /api/metadata/workflow/names", viewer, "List the workflows' names", listWorkflowNames, nil, nil, []string{}},
		{"GET /api/metadata/workflow/names-and-versions", viewer, "List the versions of every workflow", listAllVersions,
			nil, nil, map[string][]model.DefSummary{}},
		{"GET /api/metadata/workflow/{name}", viewer, "Get a workflow definition, by default its highest version", getWorkflowDef,
			query(integer("version", 0)), nil, model.WorkflowDef{}},
		{"GET /api/metadata/workflow/{name}/versions", viewer, "List a workflow's versions", listVersions, nil, nil, []model.DefSummary{}},
		{"DELETE /api/metadata/workflow/{name}/{version}", admin, "Delete one version of a workflow", deleteWorkflowDef, nil, nil, void{}},
		{"POST /api/metadata/taskdefs", admin, "Register or replace task definitions, all or none", saveTaskDefs, nil, []model.TaskDef{}, void{}},
		{"PUT /api/metadata/taskdefs", admin, "Replace a task definition that exists", replaceTaskDef, nil, model.TaskDef{}, void{}},
		{"GET /api/metadata/taskdefs", viewer, "List the task definitions", listTaskDefs, nil, nil, []model.TaskDef{}},
		{"GET /api/metadata/taskdefs/{name}", viewer, "Get a task definition", getTaskDef, nil, nil, model.TaskDef{}},
		{"DELETE /api/metadata/taskdefs/{name}", admin, "Delete a task definition", deleteTaskDef, nil, nil, void{}},

		{"POST /api/workflow", business, "Start a run and return its id", startWorkflow, nil, model.StartWorkflowRequest{}, plain{}},
		{"POST /api/workflow/{name}", business, "Start a run with the body as its input, and return its id", startByName,
			query(integer("version", 0), text("correlationId"), integer("priority", 0)), payload, plain{}},
		{"POST /api/workflow/execute/{name}/{version}", business, "Start a run and wait for it; version 0 is the highest", executeWorkflow,
			waiting, model.StartWorkflowRequest{}, awaited},
		{"POST /api/workflow/test", admin, "Run a workflow with mocked task results", testWorkflow, nil, model.WorkflowTestRequest{}, model.Workflow{}},
		{"GET /api/workflow/{workflowId}", viewer, "Get a run", getWorkflow, query(flag("includeTasks", true)), nil, model.Workflow{}},
		{"GET /api/workflow/{workflowId}/status", viewer, "Get a run's status", getRunState,
			query(flag("includeOutput", false), flag("includeVariables", false)), nil, model.RunState{}},
		{"GET /api/workflow/{workflowId}/tasks", viewer, "Page through a run's tasks", listTasksOfRun,
			query(start, number("count", 15, 0, maxPage), list("status", names(model.TaskCompleted.Values())...)),
			nil, model.SearchResult[model.Task]{}},
		{"GET /api/workflow/{workflowId}/explain", viewer, "Say what each open task of a run and of its sub-workflows waits for", explainRun,
			nil, nil, []model.Explanation{}},
		{"GET /api/workflow/{workflowId}/outline", viewer, "Get a run in brief: counts for each reference name, and no payloads", getOutline,
			nil, nil, model.Outline{}},
		{"GET /api/workflow/{workflowId}/attempts", viewer, "Page through a run's tasks in brief", listAttempts,
			query(text("ref"), count("fork", 0), list("passes"), flag("failed", false), count("after", 0), number("size", 100, 1, maxPage)),
			nil, []model.Attempt{}},
		{"GET /api/workflow/running/{name}", viewer, "List the ids of open runs or, given both times, of one version's runs started then", listRunning,
			query(integer("version", 1), number("startTime", 0, 0, math.MaxInt64), number("endTime", 0, 0, math.MaxInt64)), nil, ids},
		{"GET /api/workflow/{name}/correlated/{correlationId}", viewer, "List the runs with a correlation id", listCorrelated,
			including, nil, []model.Workflow{}},
		{"POST /api/workflow/{name}/correlated", viewer, "List the runs for each of several correlation ids", groupCorrelated,
			including, ids, correlated},
		{"POST /api/workflow/correlated/batch", viewer, "List the runs of several workflows for each correlation id", groupCorrelatedBatch,
			including, model.CorrelationSearch{}, correlated},

		{"PUT /api/workflow/decide/{workflowId}", operator, "Evaluate a run now", thenVoid(decide), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/pause", operator, "Pause a run", thenVoid(pause), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/resume", operator, "Resume a paused run", thenVoid(resume), nil, nil, void{}},
		{"PUT /api/workflow/{workflowId}/skiptask/{taskRefName}", operator, "Skip a task that the run has not reached", skipTask,
			nil, optional{model.SkipTaskRequest{}}, void{}},
		{"POST /api/workflow/{workflowId}/rerun", operator, "Run an ended run again from a task, and return its id", rerun,
			nil, model.RerunRequest{}, plain{}},
		{"POST /api/workflow/{workflowId}/restart", operator, "Begin an ended run again", thenNoContent(restart), restarting, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/retry", operator, "Continue an ended run from its failed tasks", thenNoContent(retry), retrying, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/resetcallbacks", operator, "Offer a run's postponed tasks now", thenNoContent(resetCallbacks),
			nil, nil, noContent{}},
		{"POST /api/workflow/{workflowId}/variables", operator, "Set some of a run's variables", updateVariables, nil, payload, model.Workflow{}},
		{"POST /api/workflow/{workflowId}/state", operator, "Set variables and update a task in one step, then wait", updateState,
			waiting, model.StateUpdate{}, awaited},
		{"DELETE /api/workflow/{workflowId}", operator, "Terminate a run", thenVoid(terminate), terminating, nil, void{}},
		{"DELETE /api/workflow/{workflowId}/remove", operator, "Remove a run", thenVoid(remove), removing, nil, void{}},
		{"DELETE /api/workflow/{workflowId}/terminate-remove", operator, "Terminate and remove a run", thenVoid(terminateAndRemove),
			discarding, nil, void{}},

		{"POST /api/workflow/{workflowId}/skills", operator, "Add, replace or remove skills of a run", addSkills,
			nil, either{model.Skill{}, []model.Skill{}}, []model.SkillAnswer{}},
		{"GET /api/workflow/{workflowId}/skills", viewer, "List a run's skills", listSkills, nil, nil, []model.SkillState{}},

		{"GET /api/workflow/{workflowId}/foreach/{taskRefName}", viewer, "Get a FOR_EACH's counts, its errors and a page of its batches", getForEach,
			query(start, number("size", 100, 0, maxPage), list("status", names(batchStatuses)...)), nil, model.ForEachProgress{}},
		{"PUT /api/workflow/{workflowId}/foreach/{taskRefName}", operator, "Change how many batches run at once", setConcurrency,
			nil, model.Concurrency{}, void{}},
		{"POST /api/tasks/{taskId}/heartbeat", worker, "Renew a task's lease, and store a checkpoint", heartbeat, nil, model.Heartbeat{}, model.HeartbeatReply{}},

		{"GET /api/workflow/{workflowId}/callbacks", viewer, "List the deliveries of a run's callbacks", listCallbacks, nil, nil, []model.CallbackDelivery{}},
		{"POST /api/workflow/{workflowId}/callbacks/{callbackId}/resend", operator, "Send a callback again", resendCallback, nil, nil, void{}},
		{"GET /api/admin/webhook-secret", admin, "Get the key that signs callbacks", getWebhookSecret, nil, nil, plain{}},

		{"PUT /api/workflow/bulk/pause", operator, "Pause runs", inBulk(pause), nil, ids, bulk},
		{"PUT /api/workflow/bulk/resume", operator, "Resume runs", inBulk(resume), nil, ids, bulk},
		{"POST /api/workflow/bulk/restart", operator, "Restart runs", inBulk(restart), restarting, ids, bulk},
		{"POST /api/workflow/bulk/retry", operator, "Retry runs", retryInBulk, retrying, ids, bulk},
		{"POST /api/workflow/bulk/terminate", operator, "Terminate runs", inBulk(terminate), terminating, ids, bulk},
		{"POST /api/workflow/bulk/search", viewer, "Get runs by id", getInBulk, query(flag("includeTasks", true)), ids, bulkWorkflows{}},
		{"DELETE /api/workflow/bulk/remove", operator, "Remove runs", inBulk(remove), removing, ids, bulk},
		{"DELETE /api/workflow/bulk/terminate-remove", operator, "Terminate and remove runs", inBulk(terminateAndRemove), discarding, ids, bulk},

		{"GET /api/workflow/search", viewer, "Search runs, for summaries", summaries(service.Engine.SearchWorkflows),
			searchingRuns, nil, model.SearchResult[model.WorkflowSummary]{}},
		{"GET /api/workflow/search-v2", viewer, "Search runs", inFull(service.Engine.SearchWorkflows),
			searchingRuns, nil, model.SearchResult[model.Workflow]{}},
		{"GET /api/workflow/search-by-tasks", viewer, "Search runs by their tasks, for summaries", summaries(service.Engine.SearchWorkflowsByTasks),
			searching, nil, model.SearchResult[model.WorkflowSummary]{}},
		{"GET /api/workflow/search-by-tasks-v2", viewer, "Search runs by their tasks", inFull(service.Engine.SearchWorkflowsByTasks),
			searching, nil, model.SearchResult[model.Workflow]{}},
		{"GET /api/tasks/search", viewer, "Search tasks, for summaries", summaries(service.Engine.SearchTasks),
			searching, nil, model.SearchResult[model.TaskSummary]{}},
		{"GET /api/tasks/search-v2", viewer, "Search tasks", inFull(service.Engine.SearchTasks), searching, nil, model.SearchResult[model.Task]{}},

		{"GET /api/tasks/poll/{taskType}", worker, "Claim a task", pollOne, query(stored("workerid"), stored("domain")), nil, optional{model.Task{}}},
		{"GET /api/tasks/poll/batch/{taskType}", worker, "Claim tasks, waiting at most timeout milliseconds for the first", pollBatch,
			query(stored("workerid"), stored("domain"), count("count", 1), number("timeout", defaultPollMillis, 0, maxPollMillis)),
			nil, []model.Task{}},
		{"POST /api/tasks", worker, "Report on a task or extend its lease, and return its id", updateTask, nil, model.TaskResult{}, plain{}},
		{"POST /api/tasks/update-v2", worker, "Report on a task and claim the next of its kind", updateAndPoll,
			nil, model.TaskResult{}, optional{model.Task{}}},
		{"POST /api/tasks/{workflowId}/{taskRefName}/{status}", worker, "Update a task by reference name, and return its id", updateTaskByRef,
			reporter, payload, plain{}},
		{"POST /api/tasks/{workflowId}/{taskRefName}/{status}/sync", worker, "Update a task by reference name, and return the run", updateTaskByRefSync,
			reporter, payload, model.Workflow{}},
		{"POST /api/tasks/{workflowId}/{status}/signal", business, "Update a run's open WAIT", signalWait, nil, payload, void{}},
		{"POST /api/tasks/{workflowId}/{status}/signal/sync", business, "Update a run's open WAIT, then wait", signalWaitSync,
			query(strategy, count("timeoutMillis", defaultSignalMillis)), payload, awaited},
		{"GET /api/tasks/{taskId}", viewer, "Get a task", getTask, nil, nil, model.Task{}},
		{"POST /api/tasks/{taskId}/log", worker, "Add a line to a task's log", addTaskLog, nil, plain{}, void{}},
		{"GET /api/tasks/{taskId}/log", viewer, "Get a task's log", listTaskLogs, nil, nil, optional{[]model.TaskExecLog{}}},

		{"GET /api/tasks/queue/size", viewer, "Count the tasks waiting in a queue", getQueueSize,
			query(required(text("taskType")), text("domain"), text("isolationGroupId"), text("executionNamespace")), nil, 0},
		{"GET /api/tasks/queue/sizes", viewer, "Count the waiting tasks of several types", getQueueSizes,
			query(required(list("taskType"))), nil, map[string]int{}},
		{"GET /api/tasks/queue/all", viewer, "Count the tasks waiting in every queue", getAllQueueSizes, nil, nil, map[string]int{}},
		{"GET /api/tasks/queue/all/verbose", viewer, "Count the waiting and the claimed tasks of every queue", getVerboseQueueSizes,
			nil, nil, map[string]map[string]shardSize{}},
		{"GET /api/tasks/queue/polldata", viewer, "List the last polls of a task type", getPollData,
			query(required(text("taskType"))), nil, []model.PollData{}},
		{"GET /api/tasks/queue/polldata/all", viewer, "List the last polls of every task type", getAllPollData, nil, nil, []model.PollData{}},
		{"PUT /api/tasks/queue/{taskType}/pause", operator, "Stop handing out a type's tasks, in every domain", setQueuePaused(true), nil, nil, void{}},
		{"PUT /api/tasks/queue/{taskType}/resume", operator, "Hand out a type's tasks again", setQueuePaused(false), nil, nil, void{}},
		{"GET /api/tasks/queue/paused", viewer, "List the paused task types", listPausedQueues, nil, nil, []string{}},
		{"POST /api/tasks/queue/requeue/{taskType}", operator, "Offer a type's open tasks again, and return how many", requeueTasks, nil, nil, plain{}},

		{"GET /api/queue/", viewer, "List the broker queues for task updates: none is needed", listBrokerQueues, nil, nil, map[string]string{}},
		{"GET /api/queue/size", viewer, "Count the task updates in broker queues: none ever waits", listBrokerQueues, nil, nil, map[string]int{}},
		{"POST /api/queue/update/{workflowId}/{taskRefName}/{status}", worker, "Update a task by reference name", queueUpdateByRef, nil, payload, void{}},
		{"POST /api/queue/update/{workflowId}/task/{taskId}/{status}", worker, "Update a task by id", queueUpdateByID, nil, payload, void{}},

		{"POST /api/event", admin, "Register an event handler", createHandler, nil, model.EventHandler{}, void{}},
		{"PUT /api/event", admin, "Replace an event handler that exists", replaceHandler, nil, model.EventHandler{}, void{}},
		{"GET /api/event", viewer, "List the event handlers", listHandlers, nil, nil, []model.EventHandler{}},
		{"GET /api/event/{event}", viewer, "List the handlers of an event", listHandlersOfEvent, query(flag("activeOnly", true)), nil, []model.EventHandler{}},
		{"GET /api/event/handler/{name}", viewer, "Get an event handler", getHandler, nil, nil, model.EventHandler{}},
		{"DELETE /api/event/{name}", admin, "Delete an event handler", deleteHandler, nil, nil, void{}},
		{"POST /api/event/publish", business, "Hand a message to an event's handlers", publishEvent, nil, model.PublishRequest{}, model.PublishReply{}},
		{"POST /api/event/test", admin, "Show what a handler would do with a message", testHandler, nil, model.HandlerTestRequest{}, model.HandlerTestReply{}},
		{"GET /api/event/log", viewer, "Page through the event log, newest first", getEventLog,
			eventFilters(start, number("size", 100, 0, maxPage)), nil, model.SearchResult[model.EventLogEntry]{}},
		{"POST /api/event/log/replay", operator, "Run failed, skipped and unmatched messages again", replayEvents, eventFilters(), nil, model.ReplayReply{}},

		{"GET /api/environment", viewer, "List the environment values", listEnvironment, nil, nil, []catalog.Variable{}},
		{"GET /api/environment/{key}", viewer, "Get an environment value; an absent one is empty", getEnv, nil, nil, plain{}},
		{"PUT /api/environment/{key}", admin, "Store an environment value", putEnv, nil, plain{}, void{}},
		{"DELETE /api/environment/{key}", admin, "Delete an environment value", deleteEnv, nil, nil, void{}},
		{"GET /api/secrets", viewer, "List the secrets' names", listSecretNames, nil, nil, []string{}},
		{"POST /api/secrets", viewer, "List the secrets' names", listSecretNames, nil, nil, []string{}},
		{"GET /api/secrets/v2", viewer, "List the secrets, without values", listSecrets, nil, nil, []secretInfo{}},
		{"GET /api/secrets/{key}", admin, "Get a secret's value", getSecret, nil, nil, plain{}},
		{"GET /api/secrets/{key}/exists", viewer, "Tell whether a secret exists", hasSecret, nil, nil, false},
		{"PUT /api/secrets/{key}", admin, "Store a secret, encrypted", putSecret, nil, plain{}, void{}},
		{"DELETE /api/secrets/{key}", admin, "Delete a secret", deleteSecret, nil, nil, void{}},

		{"GET /api/admin/config", viewer, "Get the server's settings", getConfig, nil, nil, map[string]string{}},
		{"GET /api/admin/queues", viewer, "List the events that have an active handler; verbose says whether this node consumes each", listEventQueues,
			query(flag("verbose", false)), nil, either{map[string]string{}, map[string]model.EventQueue{}}},
		{"GET /api/admin/task/{taskType}", viewer, "Page through a type's open tasks", listOpenTasks,
			query(start, number("count", 100, 0, maxPage)), nil, []model.Task{}},
		{"GET /api/admin/parked", viewer, "List the deadlines and messages that keep failing", listParked, nil, nil, []view.Parked{}},
		{"POST /api/admin/sweep/requeue/{workflowId}", operator, "Evaluate a run now", sweep, nil, nil, plain{}},
		{"POST /api/admin/consistency/verifyAndRepair/{workflowId}", operator, "Tell whether a run needed repair: always false", verifyAndRepair,
			nil, nil, plain{}},
		{"GET /api/version", viewer, "Get the server's version", getVersion, nil, nil, plain{}},
		{"GET /api/health", anyone, "Check health; an unhealthy server answers 503", getHealth, nil, nil, health{}},
		{"GET /health", anyone, "Check health; an unhealthy server answers 503", getHealth, nil, nil, health{}},
		{"GET /actuator/health", anyone, "Check health; an unhealthy server answers 503", getActuatorHealth, nil, nil, actuatorHealth{}},
		{"GET /health/live", anyone, "Check that the process answers, whatever the store does", getLiveness, nil, nil, actuatorHealth{}},
		{"GET /health/ready", anyone, "Check that the node can take requests; otherwise it answers 503", getActuatorHealth, nil, nil, actuatorHealth{}},
		{"GET /actuator/health/liveness", anyone, "The same as /health/live", getLiveness, nil, nil, actuatorHealth{}},
		{"GET /actuator/health/readiness", anyone, "The same as /health/ready", getActuatorHealth, nil, nil, actuatorHealth{}},
		{"GET /api/stats", viewer, "Sum up the runs of a span of time, by default the last hour, and the queues", getStats, statsParams, nil, model.Stats{}},
		{"GET /metrics", viewer, "Get this node's metrics, for Prometheus", getMetrics, nil, nil, plain{}},
		{"GET /actuator/prometheus", viewer, "The same as /metrics", getMetrics, nil, nil, plain{}},
		{"GET /api-docs", viewer, "Get this document", getOpenAPI, nil, nil, payload},
	}...)
}
