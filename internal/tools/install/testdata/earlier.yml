# Written by `ocena install`, which replaces this file only while it is unedited: 52d7ebe78d89
ocena-my-app-prepare:
  stage: evaluate
  image: golang:1.26
  inherit:
    default: [tags]
  dependencies: []
  variables:
    GIT_STRATEGY: none
    CGO_ENABLED: "0"
  cache:
    key: ocena-binary
    paths: [ocena-cache/]
  script:
    - |
      OCENA_WORK="$CI_PROJECT_DIR/ocena-ci"
      rm -rf "$OCENA_WORK"
      mkdir -p "$OCENA_WORK/bin" "$OCENA_WORK/baseline"
      if [ -z "${OCENA_SOURCE:-}" ]; then
        echo "ocena is built from its source: set the CI variable or secret OCENA_SOURCE to a git URL of ocena's repository" >&2
        exit 2
      fi
      git clone --quiet -- "$OCENA_SOURCE" "$OCENA_WORK/source"
      git -C "$OCENA_WORK/source" checkout --quiet HEAD --
      commit=$(git -C "$OCENA_WORK/source" rev-parse HEAD)
      cached="$CI_PROJECT_DIR/ocena-cache/$commit-$(uname -m)"
      if [ -f "$cached" ]; then
        cp "$cached" "$OCENA_WORK/bin/ocena"
      else
        GOTOOLCHAIN=auto GOWORK=off go build -C "$OCENA_WORK/source" -buildvcs=true -o "$OCENA_WORK/bin/ocena" ./cmd/ocena
        rm -rf "$CI_PROJECT_DIR/ocena-cache"
        mkdir "$CI_PROJECT_DIR/ocena-cache"
        cp "$OCENA_WORK/bin/ocena" "$cached"
      fi
    # GitLab answers from the default branch's last successful pipeline.
    - |
      baseline="$OCENA_WORK/baseline/baseline.jsonl"
      branch=$(printf %s "$CI_DEFAULT_BRANCH" | sed 's|/|%2F|g')
      status=$(curl --silent --show-error --location --retry 3 --max-time 600 --output "$baseline" --write-out '%{http_code}' \
        "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$branch/raw/ocena-ci/next/baseline.jsonl?job=ocena-my-app&job_token=$CI_JOB_TOKEN")
      case "$status" in
        200) ;;
        404) rm -f "$baseline" ;;
        *) echo "cannot fetch the baseline: GitLab answered HTTP $status" >&2; exit 3 ;;
      esac
  artifacts:
    paths: [ocena-ci/bin/, ocena-ci/baseline/]
    expire_in: 1 day

ocena-my-app:
  stage: evaluate
  # Any Linux image with git and your agent's dependencies will do.
  image: golang:1.26
  needs: [ocena-my-app-prepare]
  script:
    - |
      OCENA_WORK="$CI_PROJECT_DIR/ocena-ci"
      echo '*' >"$OCENA_WORK/.gitignore"
      ON_DEFAULT_BRANCH=false
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then ON_DEFAULT_BRANCH=true; fi
      ocena() { "$OCENA_WORK"/bin/ocena -C 'my app' "$@"; }
      reports="$OCENA_WORK/reports"
      baseline="$OCENA_WORK/baseline/baseline.jsonl"
      mkdir -p "$reports" "$OCENA_WORK/next"
      set -- --notify="$ON_DEFAULT_BRANCH" --junit "$reports/junit.xml" --html "$reports/report.html"
      if [ "${OCENA_ACCEPT:-}" = true ]; then
        note="This run was accepted by hand, so its failed cases do not count against it."
        set -- "$@" --min-pass-rate 0
      elif [ -f "$baseline" ]; then
        note="The baseline is the default branch's last good run."
        set -- "$@" --baseline "$baseline"
      else
        note="There is no baseline yet, so the plain gate applies. The default branch's first good run becomes the baseline."
      fi
      code=0
      ocena run "$@" --json >"$reports/run.json" || code=$?
      if [ "${OCENA_ACCEPT:-}" = true ] && [ "$code" = 0 ] && ! grep -q '^    "errors": 0,' "$reports/run.json"; then
        code=3 note="This run cannot be accepted, as some trials could not be measured."
      fi
      # By its id, since in a shared database the latest run may be another job's.
      run=$(sed -n 's/^  "run_id": "\(.*\)",$/\1/p' "$reports/run.json")
      {
        printf 'ocena ended with exit code %s. %s\n\n' "$code" "$note"
        if [ -n "$run" ]; then
          ocena show "$run" | sed 's/^/    /' || true
          echo
          if [ -f "$baseline" ]; then ocena diff "$baseline" "$run" --format markdown || true; fi
        fi
      } >"$reports/summary.md"
      cat "$reports/summary.md"
      if [ "$code" = 0 ] && [ "$ON_DEFAULT_BRANCH" = true ]; then
        ocena export "$run" -o "$OCENA_WORK/next/baseline.jsonl"
      fi
      exit "$code"
  artifacts:
    when: always
    expose_as: ocena-my-app reports
    paths: [ocena-ci/reports/, ocena-ci/next/]
    reports:
      junit: ocena-ci/reports/junit.xml
