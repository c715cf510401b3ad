definitions: ../retrieval
tests:
  - name: indexes each note, and answers with the nearest
    workflow: retrieval
    input: {question: "Can I get my money back?"}
    mocks:
      index: {}
      search: {output: {result: [{docId: refunds, text: We refund any purchase within 30 days., score: 0.98}]}}
    expect:
      output: {note: We refund any purchase within 30 days.}
      tasks:
        search: {input: {query: "Can I get my money back?"}}
