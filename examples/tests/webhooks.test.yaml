definitions: ../webhooks
tests:
  - name: an order takes only its own payment
    workflow: checkout
    input: {order: A-1}
    steps:
      - webhook: {name: bank, payload: {type: paid, order: A-2, cents: 800}}
      - after: 2h
        webhook: {name: bank, payload: {type: paid, order: A-1, cents: 1250}}
    expect:
      output: {cents: 1250}
