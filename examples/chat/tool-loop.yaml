# Lets a model call the worker task `stock` until it can answer. Start the server as three-protocols.yaml says, and then:
#
#   attacca start tool_loop
#   attacca conversation RUN
#
# It needs a model whose chat template has tools, and a worker for `stock`, such as the curl commands of docs/start/quickstart.md.
# The first three messages are an example, without which a very small model calls no tool. Such a model may never stop, so there are three turns at most.
name: tool_loop
description: A model that looks up stock before it answers.
version: 1
maxTokens: 20000
inputParameters: [question, provider]
inputTemplate:
  question: How many of B-2 are in stock?
  provider: local-chat
tasks:
  - name: turns
    taskReferenceName: turns
    type: DO_WHILE
    loopCondition: $.chat.finishReason == 'TOOL_CALLS' && $.turns.iteration < 3
    loopOver:
      - name: chat
        taskReferenceName: chat
        type: LLM_CHAT_COMPLETE
        inputParameters:
          llmProvider: ${workflow.input.provider}
          model: local
          temperature: 0
          maxTokens: 100
          messages:
            - {role: user, message: "How many of A-1 are in stock?"}
            - role: tool_call
              toolCalls: [{taskReferenceName: example, name: stock, inputParameters: {sku: A-1}}]
            - role: tool
              toolCalls: [{taskReferenceName: example, output: {units: 7}}]
            - {role: user, message: "${workflow.input.question}"}
          tools:
            - name: stock
              description: Counts the units of an article
              inputSchema: {type: object, properties: {sku: {type: string}}, required: [sku]}
      - name: any_calls
        taskReferenceName: any_calls
        type: SWITCH
        evaluatorType: value-param
        expression: reason
        inputParameters:
          reason: ${chat.output.finishReason}
        decisionCases:
          TOOL_CALLS:
            - name: calls
              taskReferenceName: calls
              type: FORK_JOIN_DYNAMIC
              dynamicForkTasksParam: tasks
              dynamicForkTasksInputParamName: inputs
              inputParameters:
                tasks: ${chat.output.toolCalls}
                inputs: {}
            - {name: results, taskReferenceName: results, type: JOIN}
outputParameters:
  answer: ${chat.output.result}
