definitions: ../agent.yaml
workflow: refund_by_agent
tests:
  - name: refunds once a person has said yes
    input: {order: 7}
    mocks:
      LLM_CHAT_COMPLETE:
        - toolCalls: [{name: look_up_order, arguments: {order: 7}}]
        - toolCalls: [{name: refund_order, arguments: {order: 7}}]
        - text: Refunded to 4111111111111111.
        - text: Refunded to your card.
      look_up_order: {output: {paid: true}}
      refund_order: {output: {cents: 500}}
      review: {output: {verdict: "yes"}}
    expect:
      path: [ask, asks, review, answer, last]
      output: {reply: Refunded to your card.}
