# Up to 100 is approved at once. A larger amount waits for a signal:
#
#   attacca run examples/approval.yaml --input '{"amount": 250}'
#
# prints the `attacca signal` command that lets the run go on.
name: approval
description: Approves a small expense, and asks about a large one.
version: 1
inputParameters: [amount]
inputTemplate:
  amount: 40
variables:
  approved: automatically
tasks:
  - name: size
    taskReferenceName: size
    type: SWITCH
    inputParameters:
      amount: ${workflow.input.amount}
    evaluatorType: javascript
    expression: "$.amount > 100 ? 'large' : 'small'"
    decisionCases:
      large:
        - name: review
          taskReferenceName: review
          type: WAIT
        - name: record
          taskReferenceName: record
          type: SET_VARIABLE
          inputParameters:
            approved: after review
outputParameters:
  amount: ${workflow.input.amount}
  approved: ${workflow.variables.approved}
