# What attacca export writes of nightly.py's workflow, for nightly.test.yaml. go test sees that it is up to date.
name: python_nightly
tasks:
  - name: python_nightly_split
    taskReferenceName: python_nightly_split
    inputParameters:
      param: ${workflow.input.param}
  - name: python_nightly_shards
    taskReferenceName: python_nightly_shards
    type: FOR_EACH
    inputParameters:
      items: ${python_nightly_split.output.items}
      batchSize: 60
      maxConcurrency: 1000
      toleratedFailures: 0
    loopOver:
      - name: python_nightly_process
        taskReferenceName: python_nightly_process
        inputParameters:
          param: ${workflow.input.param}
          items: ${python_nightly_shards.output.loopItem}
  - name: python_nightly_reduce
    taskReferenceName: python_nightly_reduce
    inputParameters:
      param: ${workflow.input.param}
outputParameters:
  result: ${python_nightly_reduce.output.result}
