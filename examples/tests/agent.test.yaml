definitions: ../agent
workflow: refunder
mocks:
  LLM_CHAT_COMPLETE:
    - toolCalls: [{name: look_up_order, arguments: {order: 7}}]
    - toolCalls: [{name: refund_order, arguments: {order: 7}}]
    - text: Order 7 is refunded.
  look_up_order: {output: {paid: true}}
  refund_order: {}
tests:
  - name: refunds once a person approves
    input: {prompt: Refund order 7.}
    steps:
      - approve: {task: HUMAN, output: {approved: true}}
    expect:
      output: {result: Order 7 is refunded.}
      tasks:
        refund_order: {attempts: 1, input: {order: 7}}
  - name: refunds nothing otherwise
    input: {prompt: Refund order 7.}
    steps:
      - approve: {task: HUMAN, output: {approved: false, reason: too late}}
    expect:
      tasks:
        refund_order: {attempts: 0}
  - name: a workflow passes the approval on to a person
    workflow: refund_by_agent
    input: {order: 7}
    mocks:
      review: {output: {verdict: "yes"}}
    expect:
      path: [ask, asks, review, answer, last]
      output: {reply: Order 7 is refunded.}
