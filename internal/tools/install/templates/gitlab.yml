[[.Name]]-prepare:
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
      [[include "fetch.sh" 6]]
      cached="$CI_PROJECT_DIR/ocena-cache/$commit-$(uname -m)"
      if [ -f "$cached" ]; then
        cp "$cached" "$OCENA_WORK/bin/ocena"
      else
        [[include "build.sh" 8]]
        rm -rf "$CI_PROJECT_DIR/ocena-cache"
        mkdir "$CI_PROJECT_DIR/ocena-cache"
        cp "$OCENA_WORK/bin/ocena" "$cached"
      fi
    # GitLab answers from the default branch's last successful pipeline.
    - |
      baseline="$OCENA_WORK/baseline/baseline.jsonl"
      branch=$(printf %s "$CI_DEFAULT_BRANCH" | sed 's|/|%2F|g')
      status=$(curl --silent --show-error --location --retry 3 --max-time 600 --output "$baseline" --write-out '%{http_code}' \
        "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$branch/raw/ocena-ci/next/baseline.jsonl?job=[[.Name]]&job_token=$CI_JOB_TOKEN")
      case "$status" in
        200) ;;
        404) rm -f "$baseline" ;;
        *) echo "cannot fetch the baseline: GitLab answered HTTP $status" >&2; exit 3 ;;
      esac
  artifacts:
    paths: [ocena-ci/bin/, ocena-ci/baseline/]
    expire_in: 1 day

[[.Name]]:
  stage: evaluate
  # Any Linux image with git and your agent's dependencies will do.
  image: golang:1.26
  needs: [ [[- .Name]]-prepare]
  script:
    - |
      OCENA_WORK="$CI_PROJECT_DIR/ocena-ci"
      echo '*' >"$OCENA_WORK/.gitignore"
      ON_DEFAULT_BRANCH=false
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then ON_DEFAULT_BRANCH=true; fi
      [[include "evaluate.sh" 6]]
  artifacts:
    when: always
    expose_as: [[.Name]] reports
    paths: [ocena-ci/reports/, ocena-ci/next/]
    reports:
      junit: ocena-ci/reports/junit.xml
