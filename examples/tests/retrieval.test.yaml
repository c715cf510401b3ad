definitions: ../retrieval
tests:
  - name: indexes each note, and answers with the nearest
    workflow: retrieval
    input: {question: "Can I get my money back?"}
    mocks:
      index: {}
      search: {output: {result: [{text: We refund any purchase., score: 0.4}]}}
    expect:
      output: {note: We refund any purchase., distance: 0.4}
      tasks:
        index: {inputs: [{docId: refunds}, {docId: delivery}, {docId: hours}]}
