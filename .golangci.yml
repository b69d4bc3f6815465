version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, rowserrcheck, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [prompty] # a file format
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: indent-error-flow
        - name: unused-parameter
    depguard:
      # Imports never point up the layers of docs/architecture.md. Each rule
      # keeps one layer from all those below it.
      rules:
        parts:
          files:
            - "${base-path}/*.go"
            - "**/internal/{config,match,stats,throttle,redact,strict,jq,plain,disk,proc,git}/**"
            - "!$test"
          deny:
            - pkg: ocena/internal/casefile
            - pkg: ocena/internal/check
            - pkg: ocena/internal/agent
            - pkg: ocena/internal/judge
            - pkg: ocena/internal/llm
            - pkg: ocena/internal/store
            - pkg: ocena/internal/fingerprint
            - pkg: ocena/internal/traces
        engine:
          files:
            - "${base-path}/*.go"
            - "**/internal/{config,match,stats,throttle,redact,strict,jq,plain,disk,proc,git,casefile,check,agent,judge,llm,store,fingerprint,traces}/**"
            - "!$test"
          deny:
            - pkg: ocena/internal/runner
            - pkg: ocena/internal/grade
            - pkg: ocena/internal/worker
            - pkg: ocena/internal/fleet
            - pkg: ocena/internal/summary
        analysis:
          files:
            - "${base-path}/*.go"
            - "**/internal/{config,match,stats,throttle,redact,strict,jq,plain,disk,proc,git,casefile,check,agent,judge,llm,store,fingerprint,traces,runner,grade,worker,fleet,summary}/**"
            - "!$test"
          deny:
            - pkg: ocena/internal/diff
            - pkg: ocena/internal/gate
            - pkg: ocena/internal/bisect
            - pkg: ocena/internal/calibrate
            - pkg: ocena/internal/review
            - pkg: ocena/internal/health
            - pkg: ocena/internal/mutate
            - pkg: ocena/internal/install
            - pkg: ocena/internal/report
        assembly:
          files:
            - "${base-path}/*.go"
            - "**/internal/{config,match,stats,throttle,redact,strict,jq,plain,disk,proc,git,casefile,check,agent,judge,llm,store,fingerprint,traces,runner,grade,worker,fleet,summary,diff,gate,bisect,calibrate,review,health,mutate,install,report}/**"
            - "!$test"
          deny:
            - pkg: ocena/internal/app
        entry:
          files:
            - "${base-path}/*.go"
            - "**/internal/{config,match,stats,throttle,redact,strict,jq,plain,disk,proc,git,casefile,check,agent,judge,llm,store,fingerprint,traces,runner,grade,worker,fleet,summary,diff,gate,bisect,calibrate,review,health,mutate,install,report,app}/**"
            - "!$test"
          deny:
            - pkg: ocena/internal/cli
            - pkg: ocena/internal/web
            - pkg: ocena/ocenatest
        root:
          files: ["${base-path}/*.go", "!$test"]
          allow: [$gostd]
        drivers:
          files: [$all, "!$test", "!**/cmd/**", "!**/bench/**", "!**/internal/store/{sqlite,postgres}/**", "!**/internal/{worker,testenv}/**"]
          deny:
            - pkg: modernc.org/sqlite
            - pkg: github.com/jackc/pgx
            - pkg: ocena/internal/store/sqlite
            - pkg: ocena/internal/store/postgres
            - pkg: ocena/internal/worker
        fakes:
          files: [$all, "!$test", "!**/bench/**", "!**/internal/testenv/**"]
          deny:
            - pkg: ocena/internal/testenv

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
