definitions: ../approval.yaml
workflow: approval
tests:
  - name: approves a small amount at once
    input: {amount: 100}
    expect:
      path: [size]
      output: {approved: automatically}
  - name: waits for the review of a large one
    input: {amount: 250}
    mocks:
      review: {takes: 2d}
    expect:
      path: [size, review, record]
      output: {approved: after review}
      takes: 2d
