# An agent's config, for `attacca apply` or `attacca agent deploy`. docs/reference/agents.md runs it.
name: refunder
description: Refunds orders, with a person's approval
model: openai/local
baseUrl: http://127.0.0.1:8210
instructions: You handle refunds. Look the order up, and refund it only if it was paid.
maxTurns: 10
tools:
  - name: look_up_order
    description: Finds an order by its number
    inputSchema: {type: object, required: [order], properties: {order: {type: integer}}}
  - name: refund_order
    description: Pays an order back
    approvalRequired: true
    inputSchema: {type: object, required: [order], properties: {order: {type: integer}}}
guardrails:
  - {name: no_card_numbers, guardrailType: regex, patterns: ['\d{13,19}'], message: Leave card numbers out.}
