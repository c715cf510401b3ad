# What attacca export writes of this program's workflow, for pipeline.test.yaml. go test sees that it is up to date.
name: prepare_sensor
tasks:
  - name: prepare
    taskReferenceName: prepare
    type: DAG
    tasks:
      - name: load
        taskReferenceName: load
        inputParameters:
          megabytes: ${workflow.input.megabytes}
          sensor: ${workflow.input.sensor}
      - name: load_limits
        taskReferenceName: load_limits
        inputParameters:
          sensor: ${workflow.input.sensor}
      - name: fill_gaps
        taskReferenceName: fill_gaps
        inputParameters:
          table: ${load.output.table}
        dependsOn: [load]
      - name: drop_outliers
        taskReferenceName: drop_outliers
        inputParameters:
          limits: ${load_limits.output}
          table: ${fill_gaps.output.table}
        dependsOn: [fill_gaps, load_limits]
      - name: normalise
        taskReferenceName: normalise
        inputParameters:
          limits: ${drop_outliers.output.limits}
          table: ${drop_outliers.output.table}
        dependsOn: [drop_outliers]
      - name: store
        taskReferenceName: store
        inputParameters:
          sensor: ${workflow.input.sensor}
          table: ${normalise.output.table}
        dependsOn: [normalise]
outputParameters:
  rows: ${store.output.rows}
