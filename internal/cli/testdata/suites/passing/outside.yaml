name: polled
tasks:
  - name: p
    taskReferenceName: p
    type: HTTP_POLL
    inputParameters:
      http_request:
        uri: https://jobs.example/1
        method: GET
        headers: {Authorization: "${workflow.secrets.token}"}
        pollingInterval: 300
        terminationCondition: $.output.response.body.done === true
  - {name: q, taskReferenceName: q, type: JDBC, inputParameters: {connectionId: "${workflow.env.db}", type: SELECT, statement: select 1}}
outputParameters: {rows: "${q.output.result}"}
---
name: paid
tasks:
  - {name: hook, taskReferenceName: hook, type: WAIT_FOR_WEBHOOK, inputParameters: {matches: {$.order: "${workflow.input.order}"}}}
outputParameters: {amount: "${hook.output.amount}"}
---
{name: shop, verifier: STANDARD_WEBHOOKS, secretValue: "***", workflowsToStart: {paid: 0}}
---
{name: bank, verifier: STRIPE, secretValue: "${workflow.secrets.bank}", receiverWorkflowNamesToVersions: {paid: 1}}
---
name: talk
tasks:
  - {name: tell, taskReferenceName: tell, type: EVENT, sink: "kafka:asked"}
  - {name: echo, taskReferenceName: echo, type: WAIT}
  - {name: pull, taskReferenceName: pull, type: PULL_WORKFLOW_MESSAGES}
  - {name: last, taskReferenceName: last, type: WAIT}
---
{name: echo, event: "kafka:asked", active: true, actions: [{action: complete_task, complete_task: {workflowId: "${workflowInstanceId}", taskRefName: echo}}]}
---
{name: last, event: "sqs:done", active: true, actions: [{action: complete_task, complete_task: {workflowId: "${run}", taskRefName: last}}]}
---
{name: async, tasks: [{name: h, taskReferenceName: h, type: HTTP, asyncComplete: true, inputParameters: {http_request: {uri: "https://jobs.example", method: POST}}}]}
---
secrets: {token: abc}
environment: {db: shop}
tests:
  - name: a poll's condition reads each response
    workflow: polled
    mocks:
      p: [{response: {statusCode: 404, body: not yet}}, {response: {body: {done: false}}, takes: 1m}, {response: {body: {done: true}}}]
      JDBC: {output: {result: [{id: 1}]}}
    expect: {takes: 11m, output: {rows: [{id: 1}]}, tasks: {p: {attempts: 1}, q: {input: {connectionId: shop}}}}
  - name: a second mock ends an asyncComplete task
    workflow: async
    mocks: {h: [{response: {statusCode: 202}}, {output: {id: 1}, takes: 1h}]}
    expect: {takes: 1h, output: {id: 1}}
  - name: without one it stays open
    workflow: async
    mocks: {h: {response: {statusCode: 202}}}
    expect: {status: RUNNING}
  - name: deliveries start a run and reach its task
    workflow: paid
    startedBy: {webhook: {name: shop, payload: {order: 7}}}
    steps:
      - webhook: {name: bank, payload: {order: 8, amount: 1}}
      - webhook: {name: bank, payload: {order: 7, amount: 2}}
    expect: {input: {order: 7}, output: {amount: 2}}
  - name: events, signals and skills
    workflow: talk
    mocks: {extra: {}}
    steps:
      - skill: {id: s, version: 1, before: last, tasks: [{name: extra, taskReferenceName: extra}]}
      - {waitFor: pull, after: 1h, signal: {name: go, payload: {v: 1}}}
      - event: {name: "sqs:done", payload: {run: "${workflow.workflowId}"}}
    expect: {takes: 1h, tasks: {extra: {attempts: 1}, pull: {output: {messages: [{payload: {v: 1}}]}}}}
  - name: a mocked event is not published
    workflow: talk
    mocks: {tell: {}}
    expect: {status: RUNNING, path: [tell, echo]}
