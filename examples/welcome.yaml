# The workflow of docs/start/quickstart.md. Its first task needs a worker.
name: welcome
tasks:
  - name: find_user
    taskReferenceName: user
    inputParameters:
      id: ${workflow.input.id}
  - name: greet
    taskReferenceName: greet
    type: INLINE
    inputParameters:
      name: ${user.output.name}
      expression: "'Welcome, ' + $.name"
outputParameters:
  greeting: ${greet.output.result}
