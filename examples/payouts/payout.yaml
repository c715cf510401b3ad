# Pays an invoice that a database holds, waits for the bank to settle, and marks it paid.
#
#   attacca run examples/payouts --connection shop=postgres://localhost/shop --input '{"invoice": 7, "bank": "http://localhost:9000"}'
#
# The table: CREATE TABLE invoices (id int PRIMARY KEY, amount numeric NOT NULL, paid timestamptz); INSERT INTO invoices VALUES (7, 19.90)
# The bank takes PUT /transfers/7, and answers a GET there with {"state": "settled"}. `attacca test examples/tests` needs neither.
name: payout
inputParameters: [invoice, bank]
tasks:
  - name: read_invoice
    taskReferenceName: invoice
    type: JDBC
    inputParameters:
      connectionId: shop
      type: SELECT
      statement: SELECT amount FROM invoices WHERE id = ?
      parameters: ["${workflow.input.invoice}"]
  - name: is_it_known
    taskReferenceName: known
    type: SWITCH
    evaluatorType: javascript
    expression: "$.rows.length ? 'known' : 'unknown'"
    inputParameters:
      rows: ${invoice.output.result}
    decisionCases:
      unknown:
        - name: refuse
          taskReferenceName: refuse
          type: TERMINATE
          inputParameters: {terminationStatus: FAILED, terminationReason: "there is no invoice ${workflow.input.invoice}"}
  - name: order_transfer
    taskReferenceName: transfer
    type: HTTP
    inputParameters:
      uri: ${workflow.input.bank}/transfers/${workflow.input.invoice}
      method: PUT
      body: {amount: "${invoice.output.result[0].amount}"}
      acceptStatus: [409]               # the bank has this transfer already
  - name: await_settlement
    taskReferenceName: settlement
    type: HTTP_POLL
    inputParameters:
      http_request:
        uri: ${workflow.input.bank}/transfers/${workflow.input.invoice}
        method: GET
        terminationCondition: "({settled: 1, rejected: -1})[$.output.response.body?.state] ?? 0"
        pollingInterval: 1
        pollingStrategy: EXPONENTIAL_BACKOFF
        maxPollCount: 18                # about a day and a half
  - name: mark_paid
    taskReferenceName: paid
    type: JDBC
    inputParameters:
      connectionId: shop
      type: UPDATE
      statement: UPDATE invoices SET paid = coalesce(paid, now()) WHERE id = ?
      idempotent: true
      parameters: ["${workflow.input.invoice}"]
      expectedUpdateCount: 1
outputParameters:
  amount: ${invoice.output.result[0].amount}
