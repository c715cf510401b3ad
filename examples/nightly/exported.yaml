# What attacca export writes of this program's workflow, for nightly.test.yaml. go test sees that it is up to date.
name: nightly
tasks:
  - name: nightly_split
    taskReferenceName: nightly_split
    inputParameters:
      param: ${workflow.input.param}
  - name: nightly_shards
    taskReferenceName: nightly_shards
    type: FOR_EACH
    inputParameters:
      items: ${nightly_split.output.items}
      batchSize: 60
      maxConcurrency: 1000
      toleratedFailures: 0
    loopOver:
      - name: nightly_process
        taskReferenceName: nightly_process
        inputParameters:
          param: ${workflow.input.param}
          items: ${nightly_shards.output.loopItem}
  - name: nightly_reduce
    taskReferenceName: nightly_reduce
    inputParameters:
      param: ${workflow.input.param}
outputParameters:
  result: ${nightly_reduce.output.result}
