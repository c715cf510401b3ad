tests:
  - name: typos
    workflow: order
    mocks:
      charge: {outptu: {}, takes: 5 minutes}
    expect: {status: DONE}
  - workflow: order
