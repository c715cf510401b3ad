definitions: ../welcome.yaml
tests:
  - name: welcomes the user that a worker finds
    workflow: welcome
    input: {id: 7}
    mocks:
      user: {output: {name: Ada}}
    expect:
      output: {greeting: "Welcome, Ada"}
      tasks:
        user: {input: {id: 7}}
