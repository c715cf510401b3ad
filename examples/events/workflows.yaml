# Two workflows that talk through events, with no broker and no worker. handlers.yaml connects them.
#
#   attacca run examples/events/workflows.yaml --with examples/events/handlers.yaml --input '{"item": "tea"}'
name: order
description: Asks for a price, and waits for the answer.
tasks:
  - name: ask
    taskReferenceName: ask
    type: EVENT
    sink: conductor # emits conductor:order:ask
    inputParameters:
      item: ${workflow.input.item}
  - name: answer
    taskReferenceName: answer
    type: WAIT
outputParameters:
  item: ${workflow.input.item}
  price: ${answer.output.price}
---
name: quote
description: Answers the order that asked.
tasks:
  - name: reply
    taskReferenceName: reply
    type: EVENT
    sink: conductor # emits conductor:quote:reply
    inputParameters:
      order: ${workflow.input.order}
      price: 12
