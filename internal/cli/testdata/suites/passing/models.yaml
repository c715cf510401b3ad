name: triage
maxTokens: 100
tasks:
  - name: sort
    taskReferenceName: sort
    type: LLM_CHAT_COMPLETE
    inputParameters: {llmProvider: openai, model: any, jsonOutput: true, userInput: Sort this.}
  - name: write
    taskReferenceName: write
    type: LLM_TEXT_COMPLETE
    inputParameters: {llmProvider: anthropic, model: any, prompt: "Answer about ${sort.output.result.topic}."}
outputParameters: {answer: "${write.output.result}"}
---
workflow: triage
mocks:
  write: {text: " Sorry. "}
tests:
  - name: a reply is checked as a model's would be
    mocks: {sort: [{text: no JSON}, {text: '{"topic": "billing"}'}]}
    expect: {output: {answer: Sorry.}, tasks: {sort: {attempts: 2}, write: {input: {prompt: Answer about billing.}}}}
  - name: tokens count against the budget
    mocks: {sort: {text: "{}", tokens: {prompt: 90, completion: 20}}}
    expect: {status: FAILED, reason: maxTokens}
