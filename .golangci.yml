version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Imports point inward: httpapi -> engine -> decider -> plan -> expr, model.
        model:
          files: ["**/model/*.go", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal, desc: model is public and imports nothing of the server }
        sdk:
          files: ["**/client/*.go", "**/worker/*.go", "**/shard/*.go", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal, desc: the SDK imports nothing of the server }
            - { pkg: github.com/attacca-engine/attacca/server, desc: the SDK imports nothing of the server }
            - { pkg: github.com/attacca-engine/attacca/attaccatest, desc: the SDK imports nothing of the server }
        expr:
          files: ["**/internal/expr/**", "**/internal/jsonv/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/plan, desc: imports point inward }
            - { pkg: github.com/attacca-engine/attacca/internal/state, desc: imports point inward }
            - { pkg: github.com/attacca-engine/attacca/internal/store, desc: imports point inward }
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/decider, desc: the store knows no rule of a workflow }
        plan:
          files: ["**/internal/plan/**", "**/internal/state/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/decider, desc: imports point inward }
            - { pkg: github.com/attacca-engine/attacca/internal/store, desc: imports point inward }
        decider:
          files: ["**/internal/decider/**", "**/internal/render/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/store, desc: the decider reads through its World }
            - { pkg: database/sql, desc: the decider has no SQL }
            - { pkg: math/rand, desc: the decider is deterministic }
            - { pkg: crypto/rand, desc: the decider is deterministic }
            - { pkg: sync, desc: the decider has no goroutines }
        engine:
          files:
            - "**/internal/decider/**"
            - "**/internal/store/**"
            - "**/internal/plan/**"
            - "**/internal/script/**"
            - "**/internal/systask/**"
            - "!$test"
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/engine, desc: imports point inward }
        httpapi:
          files: ["**/internal/**", "!**/internal/httpapi/**", "!**/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/httpapi, desc: imports point inward }
            - { pkg: github.com/attacca-engine/attacca/server, desc: imports point inward }
  exclusions:
    presets: [std-error-handling, common-false-positives]
    rules:
      # Command's one method is unexported, which hides from unparam that it is an interface's.
      - { linters: [unparam], path: internal/decider/, text: "apply - result 0" }
      # A map hides from it that worker.Handle sets these signatures.
      - { linters: [unparam], path: examples/order/steps.go }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
