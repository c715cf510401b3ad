name: start_quote
event: conductor:order:ask
active: true
actions:
  - action: start_workflow
    start_workflow:
      name: quote
      input:
        order: ${workflowInstanceId}
        item: ${item}
---
name: answer_order
event: conductor:quote:reply
active: true
actions:
  - action: complete_task
    complete_task:
      workflowId: ${order}
      taskRefName: answer
      output:
        price: ${price}
