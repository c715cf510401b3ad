name: weather
model: openai/any
tools:
  - {name: get_weather, inputSchema: {type: object}}
  - {name: send_alert, inputSchema: {type: object}, approvalRequired: true}
---
name: asks
tasks: [{name: ask, taskReferenceName: ask, type: AGENT, inputParameters: {agentType: conductor, name: weather, prompt: Hello}}]
outputParameters: {text: "${ask.output.text}"}
---
workflow: weather
tests:
  - name: a tool loop, turn by turn
    input: {prompt: How warm is it?}
    mocks:
      LLM_CHAT_COMPLETE:
        - toolCalls: [{name: get_weather, arguments: {city: Oslo}}, {name: get_weather, arguments: {city: Rome}}]
        - text: 4 and 18 degrees.
      get_weather: [{output: {degrees: 4}}, {output: {degrees: 18}}]
    expect:
      output: {result: 4 and 18 degrees.}
      tasks:
        get_weather: {inputs: [{city: Oslo}, {city: Rome}]}
        send_alert: {attempts: 0}
  - name: a tool waits for its approval
    input: {prompt: Warn Oslo.}
    mocks:
      LLM_CHAT_COMPLETE: [{toolCalls: [{name: send_alert}]}, {text: Done.}]
      send_alert: {}
    steps:
      - {waitFor: HUMAN, expect: {tasks: {send_alert: {attempts: 0}}}}
      - approve: {task: HUMAN, output: {approved: true}}
    expect: {output: {result: Done.}, tasks: {send_alert: {attempts: 1}}}
  - name: an AGENT task runs its agent
    workflow: asks
    mocks: {weather/LLM_CHAT_COMPLETE: {text: Hello.}}
    expect: {output: {text: Hello.}}
  - name: unless it has a mock
    workflow: asks
    mocks: {ask: {output: {text: Mocked.}, takes: 1m}}
    expect: {output: {text: Mocked.}, tasks: {LLM_CHAT_COMPLETE: {attempts: 0}}}
