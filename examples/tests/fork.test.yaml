definitions: ../fork.json
tests:
  - name: joins both figures
    workflow: fork
    input: {numbers: [2, 7, 1]}
    expect:
      path: [split, sum, largest, both]
      output: {sum: 10, largest: 7}
