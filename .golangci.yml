version: "2"

run:
  build-tags: [chaos, opensearch]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    usetesting:
      context-background: false # cleanups run after t.Context has ended
    depguard:
      rules:
        workflows-are-deterministic:
          files: ["**/workflows/*.go", "!$test"]
          deny:
            - { pkg: database/sql, desc: I/O belongs in an activity }
            - { pkg: net/http, desc: I/O belongs in an activity }
            - { pkg: github.com/jackc/pgx, desc: I/O belongs in an activity }
            - { pkg: github.com/redis/go-redis, desc: I/O belongs in an activity }
            - { pkg: github.com/twmb/franz-go, desc: I/O belongs in an activity }
        # The layers of docs/architecture.md, from the bottom up.
        rules:
          files:
            - "**/internal/cells/*.go"
            - "**/internal/event/*.go"
            - "**/internal/facts/*.go"
            - "**/internal/fingerprint/*.go"
            - "**/internal/fold/*.go"
            - "**/internal/varint/*.go"
            - "**/internal/ranking/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/shelfrank/shelfrank/internal/cells
            - github.com/shelfrank/shelfrank/internal/event
            - github.com/shelfrank/shelfrank/internal/facts
            - github.com/shelfrank/shelfrank/internal/fingerprint
            - github.com/shelfrank/shelfrank/internal/fold
            - github.com/shelfrank/shelfrank/internal/varint
            - github.com/shelfrank/shelfrank/internal/ranking
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "the rules import only each other" }
            - { pkg: database/sql, desc: the rules do no I/O }
            - { pkg: net/http, desc: the rules do no I/O }
            - { pkg: github.com/jackc/pgx, desc: the rules do no I/O }
            - { pkg: github.com/redis/go-redis, desc: the rules do no I/O }
            - { pkg: github.com/twmb/franz-go, desc: the rules do no I/O }
            - { pkg: go.temporal.io, desc: the rules do no I/O }
        plumbing:
          files:
            - "**/internal/cache/*.go"
            - "**/internal/connect/*.go"
            - "**/internal/ops/*.go"
            - "**/internal/postgres/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/shelfrank/shelfrank/internal/cache
            - github.com/shelfrank/shelfrank/internal/connect
            - github.com/shelfrank/shelfrank/internal/ops
            - github.com/shelfrank/shelfrank/internal/postgres
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "plumbing knows nothing of shops" }
        ledger:
          files:
            - "**/internal/ledger/*.go"
            - "**/internal/mirror/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/shelfrank/shelfrank/internal/cache
            - github.com/shelfrank/shelfrank/internal/cells
            - github.com/shelfrank/shelfrank/internal/connect
            - github.com/shelfrank/shelfrank/internal/event
            - github.com/shelfrank/shelfrank/internal/facts
            - github.com/shelfrank/shelfrank/internal/fingerprint
            - github.com/shelfrank/shelfrank/internal/fold
            - github.com/shelfrank/shelfrank/internal/varint
            - github.com/shelfrank/shelfrank/internal/ledger
            - github.com/shelfrank/shelfrank/internal/mirror
            - github.com/shelfrank/shelfrank/internal/ops
            - github.com/shelfrank/shelfrank/internal/postgres
            - github.com/shelfrank/shelfrank/internal/ranking
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "the ledger imports only plumbing and the rules" }
        workflows:
          files:
            - "**/schedules/*.go"
            - "**/workflows/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/shelfrank/shelfrank/internal/cells
            - github.com/shelfrank/shelfrank/internal/event
            - github.com/shelfrank/shelfrank/internal/ranking
            - github.com/shelfrank/shelfrank/workflows
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "workflows and schedules import only the rules" }
        features: # and any new package under internal
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/chaos/**"
            - "!**/internal/demo/**"
            - "!**/internal/e2e/**"
            - "!**/internal/testenv/**"
          deny:
            - { pkg: github.com/shelfrank/shelfrank/activities, desc: features do not import roles }
            - { pkg: github.com/shelfrank/shelfrank/api, desc: features do not import roles }
            - { pkg: github.com/shelfrank/shelfrank/consumer, desc: features do not import roles }
            - { pkg: github.com/shelfrank/shelfrank/worker, desc: features do not import roles }
            - { pkg: github.com/shelfrank/shelfrank/internal/demo, desc: this belongs to a command }
            - { pkg: github.com/shelfrank/shelfrank/internal/devstack, desc: this belongs to a command }
        roles:
          files: ["**/api/**", "**/activities/*.go", "**/consumer/*.go", "**/worker/*.go", "!$test"]
          deny:
            - { pkg: github.com/shelfrank/shelfrank/internal/demo, desc: this belongs to a command }
            - { pkg: github.com/shelfrank/shelfrank/internal/devstack, desc: this belongs to a command }
        oracle:
          files:
            - "**/internal/testenv/oracle/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "the oracle must not share a mistake with what it checks" }
        tests-use-the-standard-library:
          deny:
            - { pkg: github.com/stretchr/testify, desc: use testing and go-cmp }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/shelfrank/shelfrank]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
