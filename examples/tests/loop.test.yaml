definitions: ../loop.json
tests:
  - name: multiplies up to n
    workflow: loop
    input: {"n": 4}
    expect:
      output: {factorial: 24}
      tasks:
        multiply: {attempts: 4}
        multiply__3: {input: {product: 2, factor: 3}}
