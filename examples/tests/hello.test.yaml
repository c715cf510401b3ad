definitions: ../hello.json
workflow: hello
tests:
  - name: greets a name
    input: {name: Ada}
    expect:
      output: {greeting: "Hello, Ada!", length: 11}
  - name: greets the world by default
    expect:
      output: {greeting: "Hello, world!"}
