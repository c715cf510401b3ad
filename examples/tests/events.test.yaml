definitions: ../events
tests:
  - name: an order gets its price from a quote
    workflow: order
    input: {item: tea}
    expect:
      output: {item: tea, price: 12}
      tasks:
        quote/reply: {attempts: 1}
