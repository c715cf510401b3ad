definitions: ../webhooks
workflow: checkout
tests:
  - name: takes its own payment
    input: {order: A-1}
    steps:
      - webhook: {name: bank, payload: {type: paid, order: B-2, cents: 99}}
      - after: 1h
        webhook: {name: bank, payload: {type: paid, order: A-1, cents: 1250}}
    expect:
      output: {cents: 1250}
      takes: 1h
  - name: gives up after a day
    input: {order: A-1}
    expect: {status: FAILED, reason: No delivery, takes: 1d}
