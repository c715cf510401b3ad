workflow: shop_order
mocks:
  create: {takes: 1s, output: {price: 40}}
  pay: {}
  ship: {}
  refund_order: {}
tests:
  - name: a coupon lowers the price of an order that is running
    input: &order {customer: li, item: teapot, coupon: SPRING}
    mocks:
      redeem_coupon: {output: {price: 30}}
    steps:
      - skill: &coupon
          id: coupon
          version: 1
          before: pay
          optional: true
          tasks:
            - name: redeem_coupon
              taskReferenceName: redeem_coupon
              inputParameters: {code: "${workflow.input.coupon}"}
              compensate: {name: return_coupon, taskReferenceName: return_coupon}
            - {name: discount, taskReferenceName: discount, type: SET_VARIABLE, inputParameters: {price: "${redeem_coupon.output.price}"}}
    expect:
      tasks:
        pay: {input: {price: 30}}
        ship: {input: {item: teapot}}
  - name: a declined card gives the coupon back
    input: *order
    mocks:
      redeem_coupon: {output: {price: 30}}
      return_coupon: {}
      pay: {status: FAILED_WITH_TERMINAL_ERROR, reason: the card is declined}
    steps:
      - skill: *coupon
    expect:
      status: FAILED
      compensation: COMPLETED
      tasks:
        return_coupon: {attempts: 1}
        ship: {attempts: 0}
  - name: a cancelled order is refunded
    input: *order
    mocks:
      ship: {status: SCHEDULED}
    steps:
      - {waitFor: ship, cancel: {reason: the customer changed their mind}}
    expect:
      status: TERMINATED
      tasks:
        refund_order: {attempts: 1}
