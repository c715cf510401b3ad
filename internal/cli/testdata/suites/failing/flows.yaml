name: order
tasks:
  - {name: charge, taskReferenceName: charge, inputParameters: {amount: 5}}
  - {name: sum, taskReferenceName: sum, type: INLINE, inputParameters: {expression: "1"}}
outputParameters: {total: "${charge.output.total}", lines: [1, 2]}
---
name: review
tasks:
  - {name: ask, taskReferenceName: ask, type: HUMAN, inputParameters: {form: {required: [note]}}}
