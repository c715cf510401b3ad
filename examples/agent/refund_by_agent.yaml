# A workflow that has the agent in refunder.yaml refund an order, and passes its request for approval on to a person.
name: refund_by_agent
inputParameters: [order]
tasks:
  - name: ask_agent
    taskReferenceName: ask
    type: AGENT
    inputParameters:
      agentType: conductor
      name: refunder
      prompt: Refund order ${workflow.input.order}
  - name: asks_for_approval
    taskReferenceName: asks
    type: SWITCH
    evaluatorType: value-param
    expression: state
    inputParameters:
      state: ${ask.output.state}
    decisionCases:
      input-required:
        - name: review_refund
          taskReferenceName: review
          type: HUMAN
          inputParameters:
            title: Refund order ${workflow.input.order}?
            calls: ${ask.output.pendingTool.toolCalls}
            form: {type: object, required: [verdict], properties: {verdict: {enum: ["yes", "no"]}}}
        - name: answer_agent
          taskReferenceName: answer
          type: AGENT
          inputParameters:
            agentType: conductor
            executionId: ${ask.output.executionId}
            prompt: ${review.output.verdict}
  - {name: last_word, taskReferenceName: last, type: EXCLUSIVE_JOIN, joinOn: [answer], defaultExclusiveJoinTask: [ask]}
outputParameters:
  reply: ${last.output.text}
