# The workflow of docs/guides/git.md. Its tests need no worker, server or network:
#
#   attacca test examples/refund
name: refund
inputParameters: [order]
tasks:
  - name: find_order
    taskReferenceName: order
    inputParameters:
      id: ${workflow.input.order}
  - name: review
    taskReferenceName: review
    type: HUMAN
    inputParameters:
      amount: ${order.output.amount}
  - name: pay_back
    taskReferenceName: pay
    type: HTTP
    inputParameters:
      http_request:
        method: POST
        uri: https://bank.example/refunds
        body:
          amount: ${order.output.amount}
  - name: clearing
    taskReferenceName: clearing
    type: WAIT
    inputParameters: {duration: 3d}
outputParameters:
  receipt: ${pay.output.response.body.id}
---
name: pay_back
retryCount: 2
retryDelaySeconds: 600
