definitions: ../payouts
workflow: payout
mocks:
  invoice: {output: {result: [{amount: 120}]}}
  paid: {output: {update_count: 1}}
tests:
  - name: marks the invoice once the bank has settled
    input: {invoice: 7, bank: "https://bank.example"}
    mocks:
      transfer: {response: {statusCode: 409}}
      settlement:
        - response: {body: {state: pending}}
        - response: {statusCode: 502}
        - response: {body: {state: settled}}
    expect:
      output: {amount: 120}
      takes: 3s
      tasks:
        paid: {input: {parameters: [7]}}
  - name: asks the bank for nothing if there is no such invoice
    input: {invoice: 8, bank: "https://bank.example"}
    mocks:
      invoice: {output: {result: []}}
    expect:
      status: FAILED
      reason: there is no invoice 8
      tasks:
        transfer: {attempts: 0}
  - name: leaves it unpaid if the bank rejects it
    input: {invoice: 7, bank: "https://bank.example"}
    mocks:
      transfer: {response: {}}
      settlement: {response: {body: {state: rejected}}}
    expect:
      status: FAILED
      tasks:
        paid: {attempts: 0}
