name: paged
tasks:
  - name: l
    taskReferenceName: l
    type: DO_WHILE
    loopCondition: $.page.more
    loopOver: [{name: fetch, taskReferenceName: page, inputParameters: {pass: "${l.output.iteration}"}}]
---
{name: child, tasks: [{name: work, taskReferenceName: a, inputParameters: {v: "${workflow.input.v}"}}], outputParameters: {v: "${a.output.v}"}}
---
name: parent
failureWorkflow: child
tasks:
  - {name: work, taskReferenceName: a, compensate: {name: undo, taskReferenceName: undo}}
  - {name: sub, taskReferenceName: sub, type: SUB_WORKFLOW, subWorkflowParam: {name: child}, inputParameters: {v: "${a.output.v}"}}
outputParameters: {v: "${sub.output.v}"}
---
name: orphan
tasks:
  - {name: sub, taskReferenceName: sub, type: SUB_WORKFLOW, subWorkflowParam: {name: elsewhere}}
  - {name: shared, taskReferenceName: shared, type: SUB_WORKFLOW, subWorkflowParam: {name: theirs, namespace: billing}}
  - {name: start, taskReferenceName: start, type: START_WORKFLOW, inputParameters: {startWorkflow: {name: elsewhere}}}
  - {name: await, taskReferenceName: await, type: AWAIT_WORKFLOW, inputParameters: {name: upstream}}
---
name: wide
tasks:
  - {name: f, taskReferenceName: f, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskWorkflow: child, forkTaskInputs: [{v: 1}, {v: 2}, {v: 3}]}}
  - {name: j, taskReferenceName: j, type: JOIN}
---
name: each
tasks:
  - name: e
    taskReferenceName: e
    type: FOR_EACH
    inputParameters: {items: [1, 2, 3], maxConcurrency: 2}
    loopOver: [{name: work, taskReferenceName: a}]
---
tests:
  - name: by pass
    workflow: paged
    mocks: {page: {output: {more: true}}, page__3: {output: {more: false}}}
    expect: {path: [l, page, page__2, ...], tasks: {page: {inputs: [{pass: 1}, {pass: 2}, {pass: 3}]}}}
  - name: inside a sub-workflow
    workflow: parent
    mocks: {a: {output: {v: 1}}, child/a: {output: {v: 2}}}
    expect: {output: {v: 2}, exact: true, tasks: {child/a: {input: {v: 1}}}}
  - name: a whole sub-workflow
    workflow: parent
    mocks: {a: {}, sub: {output: {v: 3}}}
    expect: {output: {v: 3}, tasks: {child/a: {attempts: 0}}}
  - name: workflows that are not registered
    workflow: orphan
    partition: 2030-01-31
    mocks: {sub: {}, shared: {}, start: {}, await: {}}
  - name: undoing and the failure workflow
    workflow: parent
    mocks: {a: {}, undo: {}, sub: {status: FAILED_WITH_TERMINAL_ERROR, reason: broken}}
    expect: {status: FAILED, reason: broken, compensation: COMPLETED, tasks: {undo: {attempts: 1}, child/a: {attempts: 1}}}
  - name: a cancellation
    workflow: parent
    mocks: {a: {}, undo: {}, child/a: {takes: 2m}}
    steps: [{after: 1m, cancel: {reason: enough}}]
    expect: {status: TERMINATED, reason: enough, tasks: {undo: {attempts: 1}}}
  - name: forked children take their mocks in order
    workflow: wide
    mocks: {work: [{output: {v: a}}, {output: {v: b}}, {output: {v: c}}]}
    expect: {tasks: {work: {inputs: [{v: 1}, {v: 2}, {v: 3}], output: {v: c}}}}
  - name: forked children are mocked by type
    workflow: wide
    mocks: {SUB_WORKFLOW: {}}
    expect: {tasks: {work: {attempts: 0}}}
  - name: batches wait for room
    workflow: each
    mocks: {a: {takes: 10m}}
    expect: {takes: 20m}
