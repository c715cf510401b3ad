# Asks one local model the same question in three protocols. With llama.cpp:
#
#   llama-server -m model.gguf --host 127.0.0.1 --port 8210 --jinja
#   attacca serve --provider local-responses=responses:http://127.0.0.1:8210 \
#     --provider local-chat=chat-completions:http://127.0.0.1:8210 \
#     --provider local-messages=messages:http://127.0.0.1:8210
#   attacca apply examples/chat
#   attacca start three_protocols --watch
name: three_protocols
description: Asks a local model over Responses, Chat Completions and Messages.
version: 1
maxTokens: 2000
inputParameters: [question]
inputTemplate:
  question: What is the capital of France?
tasks:
  - name: each_provider
    taskReferenceName: each
    type: FOR_EACH
    inputParameters:
      items: [local-responses, local-chat, local-messages]
    loopOver:
      - name: ask
        taskReferenceName: ask
        type: LLM_CHAT_COMPLETE
        inputParameters:
          llmProvider: ${each.output.loopItem}
          model: local
          instructions: Answer in one sentence.
          userInput: ${workflow.input.question}
          temperature: 0
          maxTokens: 40
outputParameters:
  answers: ${each.output.results[*].result}
