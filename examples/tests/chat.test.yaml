definitions: ../chat
tests:
  - name: asks each provider
    workflow: three_protocols
    mocks:
      ask: {text: Paris.}
    expect:
      output: {answers: [Paris., Paris., Paris.]}
      tasks:
        ask__3: {input: {llmProvider: local-messages}}
  - name: looks the stock up before it answers
    workflow: tool_loop
    mocks:
      chat:
        - toolCalls: [{name: stock, arguments: {sku: B-2}}]
        - text: There are 12.
      stock: {output: {units: 12}}
    expect:
      output: {answer: There are 12.}
      tasks:
        stock: {attempts: 1, input: {sku: B-2}}
