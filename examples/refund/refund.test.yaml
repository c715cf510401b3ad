# yaml-language-server: $schema=../../docs/attacca.schema.json
workflow: refund
mocks:
  order: {output: {amount: 250}}
tests:
  - name: pays once the bank is back
    input: {order: 7}
    mocks:
      pay:
        - response: {statusCode: 503}
        - response: {body: {id: r1}}
    steps:
      - after: 2h
        approve: {task: review}
    expect:
      path: [order, review, pay, clearing]
      output: {receipt: r1}
      takes: 3d2h10m
      tasks:
        pay:
          attempts: 2
          input: {http_request: {body: {amount: 250}}}
  - name: pays nothing that is rejected
    input: {order: 7}
    steps:
      - reject: {task: review, reason: worn}
    expect:
      status: FAILED
      reason: worn
      tasks:
        pay: {attempts: 0}
