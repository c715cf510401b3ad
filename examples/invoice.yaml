name: invoice
tasks:
  - name: add_up
    taskReferenceName: total
    type: INLINE                      # a script; a SIMPLE task would go to your own worker
    inputParameters:
      prices: ${workflow.input.prices}
      expression: $.prices.reduce((sum, price) => sum + price)
  - name: grace_period
    taskReferenceName: grace
    type: WAIT
    inputParameters: {duration: 1s}   # or 30d: a server keeps its timers through restarts
outputParameters:
  due: ${total.output.result}
