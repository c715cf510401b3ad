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
        # Imports point down the layers. Each rule names one layer, and forbids it to all that lie below.
        cli:
          files: ["**/internal/{api,access,feature,observe,route,view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/cli, desc: imports point down }
            - { pkg: github.com/attacca-engine/attacca/internal/sim, desc: imports point down }
            - { pkg: github.com/attacca-engine/attacca/server, desc: imports point down }
            - { pkg: github.com/attacca-engine/attacca/console, desc: imports point down }
        api:
          files: ["**/internal/{access,feature,observe,route,view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/api, desc: imports point down }
        access:
          files: ["**/internal/{feature,observe,route,view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/access, desc: imports point down }
        feature:
          files: ["**/internal/{observe,route,view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/feature, desc: imports point down }
        observe:
          files: ["**/internal/{route,view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/observe, desc: imports point down }
        route:
          files: ["**/internal/{view,engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/route, desc: imports point down }
        view:
          files: ["**/internal/{engine,task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/view, desc: imports point down }
        engine:
          files: ["**/internal/{task,broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/engine, desc: imports point down }
        task:
          files: ["**/internal/{broker,script,catalog,store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/task, desc: imports point down }
        broker:
          files: ["**/internal/{store,core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/broker, desc: imports point down }
            - { pkg: github.com/attacca-engine/attacca/internal/script, desc: imports point down }
            - { pkg: github.com/attacca-engine/attacca/internal/catalog, desc: imports point down }
        store:
          files: ["**/internal/{core,lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/store, desc: imports point down }
        core:
          files: ["**/internal/{lang,base}/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/core, desc: imports point down }
        lang:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal/lang, desc: imports point down }
        model:
          files: ["**/model/*.go", "!$test"]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal, desc: model is public and imports nothing of the server }
        sdk:
          files: ["**/client/*.go", "**/worker/*.go", "**/shard/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/attacca-engine/attacca/internal/base/backoff, github.com/attacca-engine/attacca/internal/base/batch]
          deny:
            - { pkg: github.com/attacca-engine/attacca/internal, desc: the SDK imports nothing of the server }
            - { pkg: github.com/attacca-engine/attacca/server, desc: the SDK imports nothing of the server }
            - { pkg: github.com/attacca-engine/attacca/attaccatest, desc: the SDK imports nothing of the server }
        pure:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: the core has no SQL }
            - { pkg: net/http, desc: the core does no I/O }
            - { pkg: os, desc: the core does no I/O }
            - { pkg: math/rand, desc: the core is deterministic }
            - { pkg: crypto/rand, desc: the core is deterministic }
        decider:
          files: ["**/internal/core/{decider,graph,render}/**", "!$test"]
          deny:
            - { pkg: sync, desc: the decider has no goroutines }
  exclusions:
    presets: [std-error-handling, common-false-positives]
    rules:
      # Command's one method is unexported, which hides from unparam that it is an interface's.
      - { linters: [unparam], path: internal/core/decider/, text: "apply - result 0" }
      # A map hides from it that worker.Handle sets these signatures.
      - { linters: [unparam], path: examples/order/steps.go }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
