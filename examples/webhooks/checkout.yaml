# An order waits up to a day for its own payment, which may come before the task does.
name: checkout
version: 1
inputParameters: [order]
tasks:
  - name: paid
    taskReferenceName: paid
    type: WAIT_FOR_WEBHOOK
    inputParameters:
      matches:
        $.type: paid
        $.order: ${workflow.input.order}
      timeoutSeconds: 86400
outputParameters:
  cents: ${paid.output.cents}
