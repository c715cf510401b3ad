# What attacca export writes of this program's workflow, for order.test.yaml. go test sees that it is up to date.
name: shop_order
tasks:
  - name: create_order
    taskReferenceName: create
    inputParameters:
      item: ${workflow.input.item}
  - name: set_price
    taskReferenceName: set_price
    type: SET_VARIABLE
    inputParameters:
      price: ${create.output.price}
  - name: pay_order
    taskReferenceName: pay
    inputParameters:
      customer: ${workflow.input.customer}
      price: ${workflow.variables.price}
    compensate:
      name: refund_order
      taskReferenceName: refund_order
      inputParameters:
        payment: ${pay.idempotencyKey}
  - name: ship_order
    taskReferenceName: ship
    inputParameters:
      item: ${workflow.input.item}
