version: "2"

run:
  build-tags: [chaos]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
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
        rules-stand-alone:
          files: ["**/internal/ranking/*.go", "**/internal/event/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/shelfrank/shelfrank/internal/ranking
          deny:
            - { pkg: github.com/shelfrank/shelfrank, desc: "everything else depends on the rules, not the reverse" }
            - { pkg: database/sql, desc: the rules do no I/O }
            - { pkg: github.com/jackc/pgx, desc: the rules do no I/O }
            - { pkg: github.com/redis/go-redis, desc: the rules do no I/O }
            - { pkg: github.com/twmb/franz-go, desc: the rules do no I/O }
            - { pkg: go.temporal.io, desc: the rules do no I/O }
        roles-are-on-top:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/chaos/**"
            - "!**/internal/demo/**"
            - "!**/internal/e2e/**"
          deny:
            - { pkg: github.com/shelfrank/shelfrank/activities, desc: "roles import internal packages, not the reverse" }
            - { pkg: github.com/shelfrank/shelfrank/api, desc: "roles import internal packages, not the reverse" }
            - { pkg: github.com/shelfrank/shelfrank/consumer, desc: "roles import internal packages, not the reverse" }
            - { pkg: github.com/shelfrank/shelfrank/schedules, desc: "roles import internal packages, not the reverse" }
            - { pkg: github.com/shelfrank/shelfrank/worker, desc: "roles import internal packages, not the reverse" }
            - { pkg: github.com/shelfrank/shelfrank/workflows, desc: "roles import internal packages, not the reverse" }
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
