definitions: ../invoice.yaml
tests:
  - name: is due after the grace period
    workflow: invoice
    input: {prices: [12, 30]}
    expect:
      output: {due: 42}
      takes: 1s
