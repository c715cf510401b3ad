# A workflow that has an agent refund an order, and passes the agent's request for approval on to a person.
# It asks a model on this machine. Workers serve look_up_order and refund_order.
name: refund_by_agent
inputParameters: [order]
tasks:
  - name: ask_agent
    taskReferenceName: ask
    type: AGENT
    inputParameters:
      agentType: conductor
      prompt: Refund order ${workflow.input.order}
      agentConfig:
        name: refunder
        model: openai/local
        baseUrl: http://127.0.0.1:8210
        instructions: You handle refunds. Look the order up, and refund it only if it was paid.
        maxTurns: 10
        tools:
          - name: look_up_order
            description: Finds an order by its number
            inputSchema: {type: object, required: [order], properties: {order: {type: integer}}}
          - name: refund_order
            description: Pays an order back
            approvalRequired: true
            inputSchema: {type: object, required: [order], properties: {order: {type: integer}}}
        guardrails:
          - {name: no_card_numbers, guardrailType: regex, patterns: ['\d{13,19}'], message: Leave card numbers out.}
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
