// Generated from /api-docs by `npm run api-types`. Do not edit.

export interface Schema {
  ActuatorHealth: ActuatorHealth;
  AgentExecution: AgentExecution;
  AgentReceipt: AgentReceipt;
  AgentRequest: AgentRequest;
  AgentRunSummary: AgentRunSummary;
  AgentSignal: AgentSignal;
  AgentStatus: AgentStatus;
  AgentSummary: AgentSummary;
  AgentTask: AgentTask;
  AgentToolCall: AgentToolCall;
  AgentsPruned: AgentsPruned;
  AlertDelivery: AlertDelivery;
  AlertRule: AlertRule;
  Answer: Answer;
  Approval: Approval;
  Attempt: Attempt;
  Attention: Attention;
  AuditEntry: AuditEntry;
  AwaitRequest: AwaitRequest;
  BackfillRequest: BackfillRequest;
  Batch: Batch;
  BatchActivity: BatchActivity;
  BatchCounts: BatchCounts;
  BatchError: BatchError;
  BulkResponse: BulkResponse;
  BulkStart: BulkStart;
  BulkWorkflows: BulkWorkflows;
  CacheConfig: CacheConfig;
  Callback: Callback;
  CallbackDelivery: CallbackDelivery;
  CancelAction: CancelAction;
  CompiledAgent: CompiledAgent;
  Concern: Concern;
  Concurrency: Concurrency;
  Conversation: Conversation;
  ConversationCall: ConversationCall;
  ConversationMessage: ConversationMessage;
  CorrelationSearch: CorrelationSearch;
  CronSchedule: CronSchedule;
  DefSummary: DefSummary;
  DeletedDocuments: DeletedDocuments;
  Dismissal: Dismissal;
  Error: Error;
  EventAction: EventAction;
  EventHandler: EventHandler;
  EventLogEntry: EventLogEntry;
  EventQueue: EventQueue;
  Exchange: Exchange;
  ExchangeReply: ExchangeReply;
  Explanation: Explanation;
  ExternalStorageLocation: ExternalStorageLocation;
  FailedTask: FailedTask;
  File: File;
  FileDownloadURL: FileDownloadURL;
  FileRequest: FileRequest;
  FileUploadComplete: FileUploadComplete;
  FileUploadURL: FileUploadURL;
  ForEachProgress: ForEachProgress;
  Grants: Grants;
  HandlerTestReply: HandlerTestReply;
  HandlerTestRequest: HandlerTestRequest;
  Health: Health;
  HealthResult: HealthResult;
  Heartbeat: Heartbeat;
  HeartbeatReceipt: HeartbeatReceipt;
  HeartbeatReply: HeartbeatReply;
  Identity: Identity;
  IdentityProvider: IdentityProvider;
  ImportNote: ImportNote;
  ImportResult: ImportResult;
  Job: Job;
  JobSchedule: JobSchedule;
  JobUpstream: JobUpstream;
  JobVersion: JobVersion;
  Key: Key;
  LoginOptions: LoginOptions;
  Namespace: Namespace;
  NewFile: NewFile;
  NewKey: NewKey;
  Outline: Outline;
  Parked: Parked;
  PartitionRun: PartitionRun;
  PendingTool: PendingTool;
  PlainTask: PlainTask;
  PollData: PollData;
  PostponedTask: PostponedTask;
  ProviderStatus: ProviderStatus;
  ProviderStatuses: ProviderStatuses;
  PublishReply: PublishReply;
  PublishRequest: PublishRequest;
  QueueStats: QueueStats;
  RateLimitConfig: RateLimitConfig;
  RedoRequest: RedoRequest;
  RedoneRun: RedoneRun;
  Released: Released;
  ReplayReply: ReplayReply;
  RequeuedSchedules: RequeuedSchedules;
  RerunRequest: RerunRequest;
  ResultReceipt: ResultReceipt;
  Review: Review;
  Rollout: Rollout;
  RolloutPercent: RolloutPercent;
  RolloutReason: RolloutReason;
  RolloutRequest: RolloutRequest;
  RootCause: RootCause;
  RunEnd: RunEnd;
  RunImport: RunImport;
  RunState: RunState;
  Schedule: Schedule;
  ScheduleExecution: ScheduleExecution;
  SchedulerStatus: SchedulerStatus;
  Schema: Schema1;
  SearchResultAgentRunSummary: SearchResultAgentRunSummary;
  SearchResultAlertDelivery: SearchResultAlertDelivery;
  SearchResultApproval: SearchResultApproval;
  SearchResultAuditEntry: SearchResultAuditEntry;
  SearchResultEventLogEntry: SearchResultEventLogEntry;
  SearchResultFile: SearchResultFile;
  SearchResultPartitionRun: SearchResultPartitionRun;
  SearchResultSchedule: SearchResultSchedule;
  SearchResultScheduleExecution: SearchResultScheduleExecution;
  SearchResultTask: SearchResultTask;
  SearchResultTaskSummary: SearchResultTaskSummary;
  SearchResultVectorDocument: SearchResultVectorDocument;
  SearchResultWorkflow: SearchResultWorkflow;
  SearchResultWorkflowSummary: SearchResultWorkflowSummary;
  SecretInfo: SecretInfo;
  ShardSize: ShardSize;
  Signal: Signal;
  SignalAnswer: SignalAnswer;
  Skill: Skill;
  SkillAction: SkillAction;
  SkillAnswer: SkillAnswer;
  SkillState: SkillState;
  SkipTaskRequest: SkipTaskRequest;
  StartWorkflowRequest: StartWorkflowRequest;
  Started: Started;
  StateChangeEvent: StateChangeEvent;
  StateUpdate: StateUpdate;
  Stats: Stats;
  StatsPoint: StatsPoint;
  Step: Step;
  SubWorkflowParam: SubWorkflowParam;
  Task: Task;
  TaskAction: TaskAction;
  TaskDef: TaskDef;
  TaskExecLog: TaskExecLog;
  TaskForm: TaskForm;
  TaskHeartbeat: TaskHeartbeat;
  TaskInput: TaskInput;
  TaskKind: TaskKind;
  TaskMock: TaskMock;
  TaskResult: TaskResult;
  TaskRun: TaskRun;
  TaskSummary: TaskSummary;
  TerminateAction: TerminateAction;
  Token: Token;
  TokenRequest: TokenRequest;
  TokenStats: TokenStats;
  TokenUsage: TokenUsage;
  Upgrade: Upgrade;
  UpgradeRequest: UpgradeRequest;
  Upstream: Upstream;
  ValidationError: ValidationError;
  Variable: Variable;
  VariablesAction: VariablesAction;
  VectorDocument: VectorDocument;
  VectorIndex: VectorIndex;
  WatchRequest: WatchRequest;
  Webhook: Webhook;
  Worker: Worker;
  Workflow: Workflow;
  WorkflowDef: WorkflowDef;
  WorkflowNeeds: WorkflowNeeds;
  WorkflowRun: WorkflowRun;
  WorkflowStats: WorkflowStats;
  WorkflowSummary: WorkflowSummary;
  WorkflowTask: WorkflowTask;
  WorkflowTestRequest: WorkflowTestRequest;
  WorkflowTokens: WorkflowTokens;
}
export interface ActuatorHealth {
  status: string;
}
export interface AgentExecution {
  agentName: string;
  currentTask?: AgentTask;
  endTime: number;
  executionId: string;
  input: {
    [k: string]: unknown;
  };
  output: {
    [k: string]: unknown;
  };
  startTime: number;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  tasks?: AgentTask[];
  tokenUsage?: TokenUsage;
  version: number;
}
export interface AgentTask {
  outputData: {
    [k: string]: unknown;
  };
  referenceTaskName: string;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  subWorkflowId?: string;
  taskType: string;
}
export interface TokenUsage {
  completionTokens: number;
  promptTokens: number;
  totalTokens: number;
}
export interface AgentReceipt {
  agentName: string;
  executionId?: string;
  requiredWorkers: string[];
}
export interface AgentRequest {
  agentConfig?: {
    [k: string]: unknown;
  };
  agentName?: string;
  context?: {
    [k: string]: unknown;
  };
  framework?: string;
  idempotencyKey?: string;
  media?: string[];
  model?: string;
  name?: string;
  prompt?: string;
  runId?: string;
  sessionId?: string;
  static_plan?: unknown;
  timeoutSeconds?: number;
  version?: number;
}
export interface AgentRunSummary {
  agentName: string;
  classifier: string;
  compensation?: "RUNNING" | "COMPLETED" | "FAILED";
  correlationId?: string;
  createdBy?: string;
  endTime?: string;
  event?: string;
  executionId: string;
  executionTime: number;
  externalInputPayloadStoragePath?: string;
  externalOutputPayloadStoragePath?: string;
  failedReferenceTaskNames: string;
  failedTaskNames: string[];
  idempotencyKey?: string;
  input: string;
  inputSize: number;
  labels?: {
    [k: string]: string;
  };
  output: string;
  outputSize: number;
  parentWorkflowId: string;
  partition?: string;
  priority: number;
  reasonForIncompletion?: string;
  startTime: string;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  taskToDomain: {
    [k: string]: string;
  };
  updateTime: string;
  version: number;
  workflowId: string;
  workflowType: string;
}
export interface AgentSignal {
  message: string;
}
export interface AgentStatus {
  agentName: string;
  endTime?: number;
  executionId: string;
  isComplete: boolean;
  isRunning: boolean;
  isWaiting: boolean;
  output?: {
    [k: string]: unknown;
  };
  pendingTool?: PendingTool;
  reasonForIncompletion?: string;
  startTime: number;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
}
export interface PendingTool {
  content?: unknown;
  response_schema?: {
    [k: string]: unknown;
  };
  taskId: string;
  taskRefName: string;
  title?: string;
  toolCalls?: AgentToolCall[];
}
export interface AgentToolCall {
  args: {
    [k: string]: unknown;
  };
  name: string;
}
export interface AgentSummary {
  checksum: string;
  createTime: number;
  description: string;
  name: string;
  tags: string[];
  type: string;
  updateTime: number;
  version: number;
}
export interface AgentsPruned {
  deleted: number;
}
export interface AlertDelivery {
  attempts: number;
  compensation?: "RUNNING" | "COMPLETED" | "FAILED";
  correlationId?: string;
  count: number;
  failedTask?: FailedTask;
  heldUpBy?: Upstream;
  id: string;
  labels?: {
    [k: string]: string;
  };
  lastError?: string;
  link: string;
  logs: string[];
  message: string;
  namespace?: string;
  output?: {
    [k: string]: unknown;
  };
  parentWorkflowId?: string;
  partition?: string;
  reason?: string;
  rootCause?: RootCause;
  rule: string;
  scheduleName?: string;
  scheduledTime?: number;
  state: "PENDING" | "DELIVERED" | "FAILED";
  status?: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  taskType?: string;
  time: number;
  type: "RUN_FAILED" | "RUN_LATE" | "QUEUE_OLD" | "NO_POLLER" | "SCHEDULE_MISSED" | "PARTITION_LATE" | "COMPENSATION_FAILED";
  waits?: Explanation[];
  workflowId?: string;
  workflowName?: string;
  workflowVersion?: number;
}
export interface FailedTask {
  reason?: string;
  referenceTaskName: string;
  taskId: string;
  workerId?: string;
}
export interface Upstream {
  namespace?: string;
  partition: string;
  status?: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  workflowId?: string;
  workflowName: string;
}
export interface RootCause {
  reason?: string;
  referenceTaskName: string;
  taskId: string;
  workerId?: string;
  workflowId: string;
}
export interface Explanation {
  cause:
    | "NO_POLLER"
    | "QUEUED"
    | "QUEUE_PAUSED"
    | "DRAINED"
    | "LIMIT"
    | "BACKOFF"
    | "RUNNING"
    | "TIMER"
    | "SIGNAL"
    | "CHILD"
    | "PAUSED"
    | "UPSTREAM"
    | "UNDOING";
  detail: string;
  ref?: string;
  taskId?: string;
  taskType?: string;
  truncated?: boolean;
  until?: number;
  upstream?: Upstream;
  workflowId: string;
}
export interface AlertRule {
  at?: string;
  groupSeconds?: number;
  headers?: {
    [k: string]: string;
  };
  labels?: {
    [k: string]: string;
  };
  name: string;
  partition?: string;
  scheduleName?: string;
  seconds?: number;
  sink?: string;
  taskType?: string;
  template?: {
    [k: string]: unknown;
  };
  type?: "RUN_FAILED" | "RUN_LATE" | "QUEUE_OLD" | "NO_POLLER" | "SCHEDULE_MISSED" | "PARTITION_LATE" | "COMPENSATION_FAILED";
  url?: string;
  workflowName?: string;
  zoneId?: string;
}
export interface Answer {
  output?: {
    [k: string]: unknown;
  };
  reason?: string;
  status?:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
}
export interface Approval {
  assignees?: string[];
  form?: {
    [k: string]: unknown;
  };
  input: {
    [k: string]: unknown;
  };
  ref: string;
  since: number;
  taskId: string;
  title?: string;
  workflowId: string;
  workflowName: string;
}
export interface Attempt {
  batches?: BatchCounts;
  commonReason?: string;
  completedBy?: string;
  delayedUntil?: number;
  endTime: number;
  inBatch?: boolean;
  iteration?: number;
  messageId?: string;
  number: number;
  passes: number[];
  reasonForIncompletion?: string;
  ref: string;
  retried: boolean;
  retryCount: number;
  scheduledTime: number;
  selectedCase?: string;
  startTime: number;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  subWorkflowId?: string;
  subWorkflowNamespace?: string;
  taskId: string;
  taskType: string;
  undoes?: string;
  undone?: boolean;
  width?: number;
  workerId?: string;
}
export interface BatchCounts {
  failed: number;
  running: number;
  succeeded: number;
  total: number;
}
export interface Attention {
  concerns: Concern[];
  time: number;
}
export interface Concern {
  count: number;
  dismissedThrough?: number;
  domain?: string;
  kind:
    | "COMPENSATION_FAILED"
    | "RUNS_FAILED"
    | "PARKED"
    | "ROLLOUT_HALTED"
    | "HANDLER_FAILED"
    | "SCHEDULE_FAILED"
    | "OVERDUE"
    | "NO_WORKER"
    | "QUEUE_BEHIND"
    | "QUEUE_PAUSED"
    | "SCHEDULER_PAUSED";
  more?: boolean;
  name: string;
  reason?: string;
  ref?: string;
  time?: number;
  workflowId?: string;
}
export interface AuditEntry {
  address?: string;
  answer?:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  key?: string;
  method: string;
  names?: string[];
  path: string;
  role?: "viewer" | "worker" | "operator" | "admin";
  status?: number;
  time: number;
}
export interface AwaitRequest {
  waitMillis?: number;
  workflowIds: string[];
}
export interface BackfillRequest {
  force?: boolean;
  from: number;
  to: number;
}
export interface Batch {
  index: number;
  item: unknown;
  output?: {
    [k: string]: unknown;
  };
  reason?: string;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
}
export interface BatchActivity {
  backoff: number;
  held: number;
  queued: number;
  waiting: number;
}
export interface BatchError {
  count: number;
  reason: string;
}
export interface BulkResponse {
  bulkErrorResults: {
    [k: string]: string;
  };
  bulkSuccessfulResults: string[];
}
export interface BulkStart {
  request: StartWorkflowRequest;
  traceparent?: string;
  tracestate?: string;
}
export interface StartWorkflowRequest {
  callbacks?: Callback[];
  correlationId?: string;
  createdBy?: string;
  externalInputPayloadStoragePath?: string;
  fairnessKey?: string;
  idempotencyKey?: string;
  idempotencyStrategy?: "FAIL" | "RETURN_EXISTING" | "FAIL_ON_RUNNING";
  input: {
    [k: string]: unknown;
  };
  labels?: {
    [k: string]: string;
  };
  name: string;
  partition?: string;
  priority: number;
  taskToDomain: {
    [k: string]: string;
  };
  version?: number;
  workflowDef?: WorkflowDef;
}
export interface Callback {
  headers?: {
    [k: string]: string;
  };
  on?: ("RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED")[];
  sink?: string;
  url?: string;
}
export interface WorkflowDef {
  allowSkills?: boolean;
  cacheConfig?: CacheConfig;
  callbacks?: Callback[];
  compensateOnFailure?: boolean;
  createTime: number;
  createdBy?: string;
  description?: string;
  enforceSchema: boolean;
  failureWorkflow?: string;
  failureWorkflowVersion?: number;
  inputParameters: string[];
  inputSchema?: Schema1;
  inputTemplate: {
    [k: string]: unknown;
  };
  labels?: {
    [k: string]: string;
  };
  maskedFields: string[];
  maxTokens?: number;
  metadata: {
    [k: string]: unknown;
  };
  name: string;
  outputParameters: {
    [k: string]: unknown;
  };
  outputSchema?: Schema1;
  ownerApp?: string;
  ownerEmail?: string;
  rateLimitConfig?: RateLimitConfig;
  restartable: boolean;
  schemaVersion: number;
  sharedWith?: string[];
  tasks: WorkflowTask[];
  timeoutPolicy?: "RETRY" | "TIME_OUT_WF" | "ALERT_ONLY";
  timeoutSeconds: number;
  updateTime: number;
  updatedBy?: string;
  variables: {
    [k: string]: unknown;
  };
  version: number;
  workflowStatusListenerEnabled: boolean;
  workflowStatusListenerSink?: string;
}
export interface CacheConfig {
  key?: string;
  ttlInSecond: number;
}
export interface Schema1 {
  createTime: number;
  createdBy?: string;
  data?: {
    [k: string]: unknown;
  };
  externalRef?: string;
  name?: string;
  ownerApp?: string;
  type?: "JSON" | "AVRO" | "PROTOBUF";
  updateTime: number;
  updatedBy?: string;
  version: number;
}
export interface RateLimitConfig {
  concurrentExecLimit: number;
  policy?: "QUEUE" | "REJECT";
  rateLimitKey?: string;
}
export interface WorkflowTask {
  asyncComplete: boolean;
  cacheConfig?: CacheConfig;
  caseExpression?: string;
  caseValueParam?: string;
  compensate?: WorkflowTask;
  decisionCases: {
    [k: string]: WorkflowTask[];
  };
  defaultCase: WorkflowTask[];
  defaultExclusiveJoinTask: string[];
  dependsOn?: string[];
  description?: string;
  dynamicForkJoinTasksParam?: string;
  dynamicForkTasksInputParamName?: string;
  dynamicForkTasksParam?: string;
  dynamicTaskNameParam?: string;
  evaluatorType?: string;
  expression?: string;
  forkTasks: WorkflowTask[][];
  inputParameters: {
    [k: string]: unknown;
  };
  items?: string;
  joinMode?: "SYNC" | "ASYNC";
  joinOn: string[];
  joinStatus?: string;
  loopCondition?: string;
  loopOver: WorkflowTask[];
  metadata: {
    [k: string]: unknown;
  };
  name: string;
  onStateChange: {
    [k: string]: StateChangeEvent[];
  };
  optional: boolean;
  permissive: boolean;
  rateLimited?: boolean;
  retryCount?: number;
  scriptExpression?: string;
  sink?: string;
  startDelay: number;
  subWorkflowParam?: SubWorkflowParam;
  taskDefinition?: TaskDef;
  taskReferenceName: string;
  tasks?: WorkflowTask[];
  type: string;
  minItems?: 0;
}
export interface StateChangeEvent {
  payload?: {
    [k: string]: unknown;
  };
  type?: string;
}
export interface SubWorkflowParam {
  idempotencyKey?: string;
  idempotencyStrategy?: "FAIL" | "RETURN_EXISTING" | "FAIL_ON_RUNNING";
  labels?: {
    [k: string]: string;
  };
  name?: string;
  namespace?: string;
  priority?: unknown;
  taskToDomain?: {
    [k: string]: string;
  };
  version?: number;
  workflowDefinition?: WorkflowDef | string;
}
export interface TaskDef {
  backoffJitterMs: number;
  backoffScaleFactor: number;
  baseType?: string;
  concurrentExecLimit?: number;
  createTime: number;
  createdBy?: string;
  description?: string;
  enforceSchema: boolean;
  executionNameSpace?: string;
  inputKeys: string[];
  inputSchema?: Schema1;
  inputTemplate: {
    [k: string]: unknown;
  };
  isolationGroupId?: string;
  maxRetryDelaySeconds: number;
  name: string;
  outputKeys: string[];
  outputSchema?: Schema1;
  ownerApp?: string;
  ownerEmail?: string;
  pollTimeoutSeconds?: number;
  rateLimitFrequencyInSeconds: number;
  rateLimitPerFrequency: number;
  responseTimeoutSeconds: number;
  retryCount: number;
  retryDelaySeconds: number;
  retryLogic?: "FIXED" | "LINEAR_BACKOFF" | "EXPONENTIAL_BACKOFF";
  runtimeMetadata: string[];
  taskStatusListenerEnabled: boolean;
  timeoutPolicy?: "RETRY" | "TIME_OUT_WF" | "ALERT_ONLY";
  timeoutSeconds: number;
  totalTimeoutSeconds: number;
  updateTime: number;
  updatedBy?: string;
}
export interface BulkWorkflows {
  bulkErrorResults: {
    [k: string]: string;
  };
  bulkSuccessfulResults: Workflow[];
}
export interface Workflow {
  compensation?: "RUNNING" | "COMPLETED" | "FAILED";
  correlationId?: string;
  createTime: number;
  createdBy?: string;
  endTime: number;
  event?: string;
  externalInputPayloadStoragePath?: string;
  externalOutputPayloadStoragePath?: string;
  failedReferenceTaskNames: string[];
  failedTaskNames: string[];
  fairnessKey?: string;
  history: Workflow[];
  idempotencyKey?: string;
  input: {
    [k: string]: unknown;
  };
  labels?: {
    [k: string]: string;
  };
  lastRetriedTime: number;
  output: {
    [k: string]: unknown;
  };
  ownerApp?: string;
  parentNamespace?: string;
  parentWorkflowId?: string;
  parentWorkflowTaskId?: string;
  partition?: string;
  priority: number;
  rateLimitKey?: string;
  rateLimited: boolean;
  reRunFromWorkflowId?: string;
  reasonForIncompletion?: string;
  startTime: number;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  taskToDomain: {
    [k: string]: string;
  };
  tasks: Task[];
  tokenUsage?: TokenUsage;
  traceId?: string;
  updateTime: number;
  updatedBy?: string;
  variables: {
    [k: string]: unknown;
  };
  workflowDefinition?: WorkflowDef;
  workflowId: string;
  workflowName: string;
  workflowVersion: number;
}
export interface Task {
  callbackAfterSeconds: number;
  callbackFromWorker: boolean;
  checkpoint?: unknown;
  completedBy?: string;
  correlationId?: string;
  domain?: string;
  endTime: number;
  executed: boolean;
  executionMetadata: {
    [k: string]: unknown;
  };
  executionNameSpace?: string;
  externalInputPayloadStoragePath?: string;
  externalOutputPayloadStoragePath?: string;
  firstStartTime: number;
  idempotencyKey?: string;
  inputData: {
    [k: string]: unknown;
  };
  isolationGroupId?: string;
  iteration: number;
  loopOverTask: boolean;
  outputData: {
    [k: string]: unknown;
  };
  parentTaskId?: string;
  partition?: string;
  pollCount: number;
  queueWaitTime: number;
  rateLimitFrequencyInSeconds: number;
  rateLimitPerFrequency: number;
  reasonForIncompletion?: string;
  referenceTaskName: string;
  responseTimeoutSeconds: number;
  retried: boolean;
  retriedTaskId?: string;
  retryCount: number;
  runtimeMetadata?: {
    [k: string]: string;
  };
  scheduledTime: number;
  seq: number;
  startDelayInSeconds: number;
  startTime: number;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  subWorkflowId?: string;
  subWorkflowNamespace?: string;
  subworkflowChanged: boolean;
  taskDefName: string;
  taskDefinition: TaskDef | null;
  taskId: string;
  taskType: string;
  traceparent?: string;
  tracestate?: string;
  undoes?: string;
  undone?: boolean;
  updateTime: number;
  workerId?: string;
  workflowInstanceId: string;
  workflowPriority: number;
  workflowTask?: WorkflowTask;
  workflowType: string;
}
export interface CallbackDelivery {
  attempts: number;
  id: string;
  lastError?: string;
  sink?: string;
  state: "PENDING" | "DELIVERED" | "FAILED";
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  url?: string;
}
export interface CancelAction {
  correlationId?: string;
  graceSeconds?: number;
  reason?: string;
  workflowId?: string;
  workflowName?: string;
}
export interface CompiledAgent {
  requiredWorkers: string[];
  workflowDef: WorkflowDef | null;
}
export interface Concurrency {
  maxConcurrency: number;
}
export interface Conversation {
  condensed?: number;
  llmProvider: string;
  messages: ConversationMessage[];
  model: string;
  reply?: ConversationMessage;
  taskId: string;
}
export interface ConversationMessage {
  callId?: string;
  failed?: boolean;
  media?: string[];
  name?: string;
  role: string;
  taskId?: string;
  text: string;
  toolCalls?: ConversationCall[];
}
export interface ConversationCall {
  arguments: {
    [k: string]: unknown;
  };
  id: string;
  name: string;
}
export interface CorrelationSearch {
  correlationIds: string[];
  workflowNames: string[];
}
export interface CronSchedule {
  cronExpression: string;
  zoneId: string;
}
export interface DefSummary {
  createTime?: number;
  name: string;
  updateTime?: number;
  version: number;
}
export interface DeletedDocuments {
  deleted: number;
}
export interface Dismissal {
  domain?: string;
  kind:
    | "COMPENSATION_FAILED"
    | "RUNS_FAILED"
    | "PARKED"
    | "ROLLOUT_HALTED"
    | "HANDLER_FAILED"
    | "SCHEDULE_FAILED"
    | "OVERDUE"
    | "NO_WORKER"
    | "QUEUE_BEHIND"
    | "QUEUE_PAUSED"
    | "SCHEDULER_PAUSED";
  name: string;
  through?: number;
}
export interface Error {
  error?: string;
  instance?: string;
  message?: string;
  retryable: boolean;
  status: number;
  validationErrors?: ValidationError[];
}
export interface ValidationError {
  invalidValue?: string;
  message: string;
  path: string;
}
export interface EventAction {
  action?:
    | "start_workflow"
    | "complete_task"
    | "fail_task"
    | "terminate_workflow"
    | "update_workflow_variables"
    | "signal_workflow"
    | "add_skill"
    | "cancel_workflow"
    | "start_agent";
  add_skill?: SkillAction;
  cancel_workflow?: CancelAction;
  complete_task?: TaskAction;
  expandInlineJSON: boolean;
  fail_task?: TaskAction;
  signal_workflow?: Signal;
  start_agent?: {
    [k: string]: unknown;
  };
  start_workflow?: StartWorkflowRequest;
  terminate_workflow?: TerminateAction;
  update_workflow_variables?: VariablesAction;
}
export interface SkillAction {
  correlationId?: string;
  skill: {
    [k: string]: unknown;
  };
  workflowId?: string;
  workflowName?: string;
}
export interface TaskAction {
  correlationId?: string;
  output: {
    [k: string]: unknown;
  };
  reasonForIncompletion?: string;
  taskId?: string;
  taskRefName?: string;
  workflowId?: string;
  workflowName?: string;
}
export interface Signal {
  correlationId?: string;
  id?: string;
  name: string;
  payload: {
    [k: string]: unknown;
  };
  start?: StartWorkflowRequest;
  workflowId?: string;
  workflowName?: string;
}
export interface TerminateAction {
  correlationId?: string;
  terminationReason?: string;
  workflowId?: string;
  workflowName?: string;
}
export interface VariablesAction {
  appendArray: boolean;
  correlationId?: string;
  variables: {
    [k: string]: unknown;
  };
  workflowId?: string;
  workflowName?: string;
}
export interface EventHandler {
  actions: EventAction[];
  active: boolean;
  condition?: string;
  evaluatorType?: string;
  event: string;
  name: string;
}
export interface EventLogEntry {
  action?:
    | "start_workflow"
    | "complete_task"
    | "fail_task"
    | "terminate_workflow"
    | "update_workflow_variables"
    | "signal_workflow"
    | "add_skill"
    | "cancel_workflow"
    | "start_agent";
  event: string;
  handler?: string;
  messageId: string;
  output: {
    [k: string]: unknown;
  };
  payload: unknown;
  reason?: string;
  status: "COMPLETED" | "SKIPPED" | "FAILED" | "HELD" | "UNMATCHED" | "KEPT";
  time: number;
}
export interface EventQueue {
  consuming: boolean;
  destination: string;
  provider: string;
  reason?: string;
}
export interface Exchange {
  domain?: string;
  heartbeats?: TaskHeartbeat[];
  results?: TaskResult[];
  slots?: number;
  taskTypes?: string[];
  waitMillis?: number;
  workerId: string;
}
export interface TaskHeartbeat {
  checkpoint?: unknown;
  taskId: string;
}
export interface TaskResult {
  callbackAfterSeconds: number;
  executionMetadata?: {
    [k: string]: unknown;
  };
  extendLease: boolean;
  externalOutputPayloadStoragePath?: string;
  ifOpen?: boolean;
  logs: TaskExecLog[];
  outputData: {
    [k: string]: unknown;
  };
  reasonForIncompletion?: string;
  status?:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  subWorkflowId?: string;
  supportsCancellation: boolean;
  taskId: string;
  workerId?: string;
  workflowInstanceId: string;
}
export interface TaskExecLog {
  createdTime: number;
  log: string;
  taskId: string;
}
export interface ExchangeReply {
  heartbeats: HeartbeatReceipt[];
  refusedTypes?: {
    [k: string]: Error;
  };
  results: ResultReceipt[];
  tasks: Task[];
}
export interface HeartbeatReceipt {
  continue: boolean;
  error?: Error;
  status?:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
}
export interface ResultReceipt {
  error?: Error;
}
export interface ExternalStorageLocation {
  path: string;
  uri: string;
}
export interface File {
  contentHash?: string;
  contentType?: string;
  createdAt: number;
  fileHandleId: string;
  fileName?: string;
  fileSize: number;
  storageType: string;
  taskId?: string;
  updatedAt: number;
  uploadStatus: "UPLOADING" | "UPLOADED";
  workflowId: string;
}
export interface FileDownloadURL {
  downloadUrl: string;
  expiresAt: number;
  fileHandleId: string;
}
export interface FileRequest {
  contentType?: string;
  fileName?: string;
  taskId?: string;
  workflowId: string;
}
export interface FileUploadComplete {
  contentHash: string;
  fileHandleId: string;
  uploadStatus: "UPLOADING" | "UPLOADED";
}
export interface FileUploadURL {
  expiresAt: number;
  fileHandleId: string;
  uploadUrl: string;
}
export interface ForEachProgress {
  activity: BatchActivity;
  batches: Batch[];
  errors: BatchError[];
  failed: number;
  maxConcurrency: number;
  pending: number;
  retrying: BatchError[];
  running: number;
  succeeded: number;
  total: number;
}
export interface Grants {
  connections?: string[];
  env?: string[];
  events?: string[];
  providers?: string[];
  python?: boolean;
}
export interface HandlerTestReply {
  actions: EventAction[];
  matched: boolean;
  reason?: string;
}
export interface HandlerTestRequest {
  handler: unknown;
  payload?: unknown;
}
export interface Health {
  healthResults: HealthResult[];
  healthy: boolean;
  suppressedHealthResults: HealthResult[];
}
export interface HealthResult {
  errorMessage: string;
  healthy: boolean;
}
export interface Heartbeat {
  checkpoint?: unknown;
  workerId: string;
}
export interface HeartbeatReply {
  continue: boolean;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
}
export interface Identity {
  expires?: number;
  groups?: string[];
  keysOn: boolean;
  name?: string;
  namespaces?: string[];
  role: "viewer" | "worker" | "operator" | "admin";
  roleEverywhere?: "viewer" | "worker" | "operator" | "admin";
  taskTypes?: string[];
}
export interface IdentityProvider {
  clientId: string;
  issuer: string;
  scopes?: string[];
}
export interface ImportNote {
  imported: boolean;
  open?: string[];
  paused?: string[];
  postponed?: {
    [k: string]: PostponedTask;
  };
  tasks?: number;
  version: number;
}
export interface PostponedTask {
  callbackAfterSeconds: number;
  dueTime: number;
  pollCount: number;
  updateTime: number;
}
export interface ImportResult {
  workerTasks: {
    [k: string]: number;
  };
}
export interface Job {
  attempts?: number;
  concurrency?: number;
  includes?: Job[];
  leaseSeconds?: number;
  minVersion?: number;
  name: string;
  needs?: string[];
  schedule?: JobSchedule;
  size?: number;
  toleratedFailures?: number;
  upstream?: JobUpstream[];
}
export interface JobSchedule {
  cronExpression: string;
  overlapPolicy?: "ALLOW" | "SKIP" | "QUEUE" | "REPLACE";
  param?: unknown;
  partition?: string;
  zoneId?: string;
}
export interface JobUpstream {
  name: string;
  namespace?: string;
  offsetDays?: number;
  startIfMissing?: boolean;
  timeoutSeconds?: number;
}
export interface JobVersion {
  current: boolean;
  version: number;
  warnings?: string[];
}
export interface Key {
  createTime?: number;
  createdBy?: string;
  expires?: number;
  name: string;
  namespaces?: string[];
  role?: "viewer" | "worker" | "operator" | "admin";
  taskTypes?: string[];
}
export interface LoginOptions {
  loginUrl?: string;
  provider?: IdentityProvider;
}
export interface Namespace {
  createTime?: number;
  createdBy?: string;
  description?: string;
  grants?: Grants;
  maxOpenRuns?: number;
  name: string;
  retain?: string;
  startsPerSecond?: number;
}
export interface NewFile {
  contentType?: string;
  createdAt: number;
  fileHandleId: string;
  fileName?: string;
  storageType: string;
  uploadStatus: "UPLOADING" | "UPLOADED";
  uploadUrl: string;
  uploadUrlExpiresAt: number;
}
export interface NewKey {
  createTime?: number;
  createdBy?: string;
  expires?: number;
  name: string;
  namespaces?: string[];
  role?: "viewer" | "worker" | "operator" | "admin";
  secret: string;
  taskTypes?: string[];
}
export interface Outline {
  compensation?: "RUNNING" | "COMPLETED" | "FAILED";
  correlationId?: string;
  endTime: number;
  endingAs?: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  event?: string;
  labels?: {
    [k: string]: string;
  };
  messageId?: string;
  parentNamespace?: string;
  parentWorkflowId?: string;
  partition?: string;
  reasonForIncompletion?: string;
  schedule?: string;
  startTime: number;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  steps: Step[];
  tokenUsage?: TokenUsage;
  updateTime: number;
  workflowDefinition: {
    [k: string]: unknown;
  };
  workflowId: string;
  workflowName: string;
  workflowVersion: number;
}
export interface Step {
  counts: {
    [k: string]: number;
  };
  forked?: {
    [k: string]: number;
  };
  newest: Attempt;
  ref: string;
  retries: number;
}
export interface Parked {
  attempts: number;
  kind: string;
  namespace?: string;
  nextTime: number;
  taskId?: string;
  workflowId?: string;
}
export interface PartitionRun {
  endTime?: number;
  partition: string;
  stale: boolean;
  startTime: number;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  workflowId: string;
  workflowName: string;
}
export interface PlainTask {
  attempts?: number;
  leaseSeconds?: number;
  name: string;
}
export interface PollData {
  domain?: string;
  lastPollTime: number;
  queueName: string;
  workerId?: string;
}
export interface ProviderStatus {
  baseUrl?: string;
  configured: boolean;
  name: string;
  protocol: string;
  reachable?: boolean;
}
export interface ProviderStatuses {
  managedByHost: boolean;
  providers: ProviderStatus[];
}
export interface PublishReply {
  duplicate: boolean;
  messageId: string;
}
export interface PublishRequest {
  event: string;
  id?: string;
  payload?: unknown;
}
export interface QueueStats {
  domain?: string;
  held: number;
  lastPoll?: number;
  oldestMillis: number;
  paused: boolean;
  ready: number;
  state: "PAUSED" | "NO_WORKER" | "ACTIVE" | "IDLE";
  taskType: string;
  waiting: number;
}
export interface RedoRequest {
  downstream?: boolean;
  dryRun?: boolean;
  input?: {
    [k: string]: unknown;
  };
  partition: string;
  workflowName: string;
}
export interface RedoneRun {
  partition: string;
  replaces: string;
  workflowId?: string;
  workflowName: string;
}
export interface Released {
  released: number;
}
export interface ReplayReply {
  failed: number;
  replayed: number;
  skipped: number;
  unhandled: number;
}
export interface RequeuedSchedules {
  "recordIds.size": number;
  sampleIds: string[];
}
export interface RerunRequest {
  correlationId?: string;
  reRunFromTaskId?: string;
  taskInput?: {
    [k: string]: unknown;
  };
  workflowInput?: {
    [k: string]: unknown;
  };
}
export interface Review {
  errors: ValidationError[];
  warnings: ValidationError[];
}
export interface Rollout {
  counts: {
    [k: string]: number;
  };
  createTime: number;
  dryRun: boolean;
  failures: number;
  haltAfterFailures?: number;
  includeFuture: boolean;
  name: string;
  percent?: number;
  query?: string;
  reasons: RolloutReason[];
  skill?: Skill;
  state: "RUNNING" | "DONE" | "PAUSED" | "HALTED";
  version?: number;
  workflowName: string;
}
export interface RolloutReason {
  count: number;
  reason: string;
  verdict: string;
}
export interface Skill {
  after?: string;
  before?: string;
  id: string;
  optional?: boolean;
  order?: number;
  remove?: boolean;
  tasks?: WorkflowTask[];
  version: number;
}
export interface RolloutPercent {
  percent: number | null;
}
export interface RolloutRequest {
  dryRun: boolean;
  haltAfterFailures?: number;
  includeFuture: boolean;
  name: string;
  percent?: number;
  query?: string;
  skill?: Skill;
  version?: number;
  workflowName: string;
}
export interface RunEnd {
  error?: Error;
  output?: {
    [k: string]: unknown;
  };
  reasonForIncompletion?: string;
  status?: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  workflowId: string;
}
export interface RunImport {
  dryRun?: boolean;
  logs?: TaskExecLog[];
  noteVersion?: number;
  runs: Workflow[];
}
export interface RunState {
  correlationId?: string;
  output?: {
    [k: string]: unknown;
  };
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  variables?: {
    [k: string]: unknown;
  };
  workflowId: string;
}
export interface Schedule {
  createTime?: number;
  createdBy?: string;
  cronExpression?: string;
  cronSchedules: CronSchedule[];
  description?: string;
  expandRequest?: boolean;
  name: string;
  nextRunTime?: number;
  overlapPolicy?: "ALLOW" | "SKIP" | "QUEUE" | "REPLACE";
  paused: boolean;
  pausedReason?: string;
  runCatchupScheduleInstances: boolean;
  scheduleEndTime?: number;
  scheduleStartTime?: number;
  startWorkflowRequest?: StartWorkflowRequest;
  updatedBy?: string;
  updatedTime?: number;
  zoneId: string;
}
export interface ScheduleExecution {
  executionId: string;
  executionTime: number;
  reason?: string;
  scheduleName: string;
  scheduledTime: number;
  startWorkflowRequest?: StartWorkflowRequest;
  state: "EXECUTED" | "FAILED" | "SKIPPED" | "QUEUED";
  workflowId?: string;
  workflowName: string;
  zoneId: string;
}
export interface SchedulerStatus {
  pauseTime?: number;
  paused: boolean;
}
export interface SearchResultAgentRunSummary {
  results: AgentRunSummary[];
  totalHits: number;
}
export interface SearchResultAlertDelivery {
  results: AlertDelivery[];
  totalHits: number;
}
export interface SearchResultApproval {
  results: Approval[];
  totalHits: number;
}
export interface SearchResultAuditEntry {
  results: AuditEntry[];
  totalHits: number;
}
export interface SearchResultEventLogEntry {
  results: EventLogEntry[];
  totalHits: number;
}
export interface SearchResultFile {
  results: File[];
  totalHits: number;
}
export interface SearchResultPartitionRun {
  results: PartitionRun[];
  totalHits: number;
}
export interface SearchResultSchedule {
  results: Schedule[];
  totalHits: number;
}
export interface SearchResultScheduleExecution {
  results: ScheduleExecution[];
  totalHits: number;
}
export interface SearchResultTask {
  results: Task[];
  totalHits: number;
}
export interface SearchResultTaskSummary {
  results: TaskSummary[];
  totalHits: number;
}
export interface TaskSummary {
  correlationId?: string;
  domain?: string;
  endTime: string;
  executionTime: number;
  externalInputPayloadStoragePath?: string;
  externalOutputPayloadStoragePath?: string;
  input: string;
  output: string;
  queueWaitTime: number;
  reasonForIncompletion?: string;
  scheduledTime: string;
  startTime: string;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  taskDefName: string;
  taskId: string;
  taskType: string;
  updateTime: string;
  workerId?: string;
  workflowId: string;
  workflowPriority: number;
  workflowType: string;
}
export interface SearchResultVectorDocument {
  results: VectorDocument[];
  totalHits: number;
}
export interface VectorDocument {
  docId: string;
  metadata: {
    [k: string]: unknown;
  };
  namespace: string;
  text: string;
  updateTime: number;
}
export interface SearchResultWorkflow {
  results: Workflow[];
  totalHits: number;
}
export interface SearchResultWorkflowSummary {
  results: WorkflowSummary[];
  totalHits: number;
}
export interface WorkflowSummary {
  classifier: string;
  compensation?: "RUNNING" | "COMPLETED" | "FAILED";
  correlationId?: string;
  createdBy?: string;
  endTime?: string;
  event?: string;
  executionTime: number;
  externalInputPayloadStoragePath?: string;
  externalOutputPayloadStoragePath?: string;
  failedReferenceTaskNames: string;
  failedTaskNames: string[];
  idempotencyKey?: string;
  input: string;
  inputSize: number;
  labels?: {
    [k: string]: string;
  };
  output: string;
  outputSize: number;
  parentWorkflowId: string;
  partition?: string;
  priority: number;
  reasonForIncompletion?: string;
  startTime: string;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  taskToDomain: {
    [k: string]: string;
  };
  updateTime: string;
  version: number;
  workflowId: string;
  workflowType: string;
}
export interface SecretInfo {
  name: string;
}
export interface ShardSize {
  size: number;
  uacked: number;
}
export interface SignalAnswer {
  reason?: string;
  skill?: SkillAnswer;
  verdict: "ACCEPTED" | "DUPLICATE" | "NOT_FOUND" | "ENDED" | "FULL" | "INVALID";
  workflowId?: string;
}
export interface SkillAnswer {
  id: string;
  reason?: string;
  verdict: string;
  version: number;
}
export interface SkillState {
  after?: string;
  before?: string;
  id: string;
  optional: boolean;
  order: number;
  sender: string;
  state: string;
  tasks?: WorkflowTask[];
  time: number;
  version: number;
}
export interface SkipTaskRequest {
  taskInput?: {
    [k: string]: unknown;
  };
  taskOutput?: {
    [k: string]: unknown;
  };
}
export interface Started {
  error?: Error;
  workflowId?: string;
}
export interface StateUpdate {
  taskReferenceName?: string;
  taskResult?: TaskResult;
  variables?: {
    [k: string]: unknown;
  };
}
export interface Stats {
  from: number;
  points: StatsPoint[];
  queues: QueueStats[];
  stepSeconds: number;
  to: number;
  workflows: WorkflowStats[];
}
export interface StatsPoint {
  completed: number;
  failed: number;
  open: number;
  p50: number;
  p95: number;
  p99: number;
  started: number;
  terminated: number;
  time: number;
  timedOut: number;
}
export interface WorkflowStats {
  completed: number;
  failed: number;
  name: string;
  running: number;
  started: number;
  terminated: number;
  timedOut: number;
}
export interface TaskForm {
  advanced?: boolean;
  inputs: TaskInput[];
  outputs?: string[];
  ref: string;
  summary: string;
  title: string;
  within?: string;
}
export interface TaskInput {
  control?: string;
  example?: string;
  initial?: string;
  key: string;
  label: string;
  options?: string[];
  required?: boolean;
}
export interface TaskKind {
  class: string;
  form?: TaskForm;
  since: number;
  type: string;
}
export interface TaskMock {
  executionTime: number;
  output: {
    [k: string]: unknown;
  };
  queueWaitTime: number;
  status?:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
}
export interface TaskRun {
  correlationId?: string;
  createTime: number;
  createdBy?: string;
  input: {
    [k: string]: unknown;
  };
  output: {
    [k: string]: unknown;
  };
  priority: number;
  reasonForIncompletion?: string;
  referenceTaskName: string;
  requestId: string;
  responseType: "TARGET_WORKFLOW" | "BLOCKING_WORKFLOW" | "BLOCKING_TASK" | "BLOCKING_TASK_INPUT";
  retriedTaskId?: string;
  retryCount: number;
  signalTimeout: boolean;
  status:
    | "SCHEDULED"
    | "IN_PROGRESS"
    | "COMPLETED"
    | "COMPLETED_WITH_ERRORS"
    | "FAILED"
    | "FAILED_WITH_TERMINAL_ERROR"
    | "TIMED_OUT"
    | "CANCELED"
    | "SKIPPED";
  targetWorkflowId: string;
  targetWorkflowStatus: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  taskDefName: string;
  taskId: string;
  taskType: string;
  updateTime: number;
  workflowId: string;
  workflowType: string;
}
export interface Token {
  token: string;
}
export interface TokenRequest {
  keyId: string;
  keySecret: string;
}
export interface TokenStats {
  completionTokens: number;
  from: number;
  promptTokens: number;
  to: number;
  totalTokens: number;
  workflows: WorkflowTokens[];
}
export interface WorkflowTokens {
  completionTokens: number;
  name: string;
  promptTokens: number;
  runs: number;
  totalTokens: number;
}
export interface Upgrade {
  from: number;
  passed: string[];
  to: number;
}
export interface UpgradeRequest {
  dryRun: boolean;
  name?: string;
  taskOutput?: {
    [k: string]: unknown;
  };
  version: number | null;
  workflowInput?: {
    [k: string]: unknown;
  };
}
export interface Variable {
  name: string;
  value: string;
}
export interface VectorIndex {
  createTime: number;
  dimensions: number;
  distanceMetric: string;
  documents: number;
  name: string;
}
export interface WatchRequest {
  cursors: {
    [k: string]: string;
  };
  waitMillis?: number;
}
export interface Webhook {
  expression?: string;
  headerKey?: string;
  headers?: {
    [k: string]: string;
  };
  id?: string;
  idHeader?: string;
  idPath?: string;
  name: string;
  receiverWorkflowNamesToVersions?: {
    [k: string]: number;
  };
  secretKey?: string;
  secretValue?: string;
  sourcePlatform?: string;
  url?: string;
  verifier: "HEADER_BASED" | "HMAC_BASED" | "STRIPE" | "SLACK_BASED" | "STANDARD_WEBHOOKS";
  workflowsToStart?: {
    [k: string]: number;
  };
}
export interface Worker {
  completed: number;
  drained: boolean;
  failed: number;
  held: number;
  lastSeen: number;
  p50Ms?: number;
  p95Ms?: number;
  taskTypes: string[];
  workerId: string;
}
export interface WorkflowNeeds {
  needs: string[];
  workflowName: string;
}
export interface WorkflowRun {
  correlationId?: string;
  createTime: number;
  createdBy?: string;
  input: {
    [k: string]: unknown;
  };
  output: {
    [k: string]: unknown;
  };
  priority: number;
  requestId: string;
  responseType: "TARGET_WORKFLOW" | "BLOCKING_WORKFLOW" | "BLOCKING_TASK" | "BLOCKING_TASK_INPUT";
  signalTimeout: boolean;
  status: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  targetWorkflowId: string;
  targetWorkflowStatus: "RUNNING" | "PAUSED" | "COMPLETED" | "FAILED" | "TIMED_OUT" | "TERMINATED";
  tasks: Task[];
  updateTime: number;
  variables: {
    [k: string]: unknown;
  };
  workflowId: string;
}
export interface WorkflowTestRequest {
  callbacks?: Callback[];
  correlationId?: string;
  createdBy?: string;
  externalInputPayloadStoragePath?: string;
  fairnessKey?: string;
  idempotencyKey?: string;
  idempotencyStrategy?: "FAIL" | "RETURN_EXISTING" | "FAIL_ON_RUNNING";
  input: {
    [k: string]: unknown;
  };
  labels?: {
    [k: string]: string;
  };
  name: string;
  partition?: string;
  priority: number;
  subWorkflowTestRequest: {
    [k: string]: WorkflowTestRequest;
  };
  taskRefToMockOutput: {
    [k: string]: TaskMock[];
  };
  taskToDomain: {
    [k: string]: string;
  };
  version?: number;
  workflowDef?: WorkflowDef;
}
