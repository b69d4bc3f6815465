name: [[.Name]]

on:
  pull_request:
  push:
    branches: [ [[- printf "%q" .Branch -]] ]
  workflow_dispatch:
    inputs:
      accept:
        description: Accept this run's failures; on the default branch it becomes the baseline
        type: boolean
        default: false

permissions:
  contents: read
  actions: read

# One run at a time on a branch, so that an older one never replaces a newer baseline.
concurrency:
  group: [[.Name]]-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  evaluate:
    runs-on: ubuntu-latest
    env:
      DEFAULT_BRANCH: [[printf "%q" .Branch]]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Fetch ocena's source
        id: source
        env:
          OCENA_SOURCE: ${{ secrets.OCENA_SOURCE || vars.OCENA_SOURCE }}
        run: |
          OCENA_WORK="$RUNNER_TEMP/ocena"
          [[include "fetch.sh" 10]]
          echo "OCENA_WORK=$OCENA_WORK" >>"$GITHUB_ENV"
          echo "commit=$commit" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        id: cache
        with:
          path: ${{ runner.temp }}/ocena/bin
          key: ocena-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.commit }}
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Build ocena
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          CGO_ENABLED: "0"
        run: |
          [[include "build.sh" 10]]

      - name: Fetch the baseline
        env:
          GH_TOKEN: ${{ github.token }}
        # A fork's branch may have the default branch's name, so the repository is checked too.
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=[[.Name]]-baseline&per_page=100" | jq -r '
            .artifacts | map(select(.expired | not) | select(.workflow_run
              | .head_branch == env.DEFAULT_BRANCH and .head_repository_id == .repository_id))
            | max_by(.created_at) | .workflow_run.id // empty')
          if [ -n "$run" ]; then
            gh run download "$run" --repo "$GITHUB_REPOSITORY" --name [[.Name]]-baseline --dir "$OCENA_WORK/baseline"
          fi

      # Install your agent's dependencies here.

      - name: Evaluate
        env:
          ON_DEFAULT_BRANCH: ${{ github.event_name != 'pull_request' && github.ref == format('refs/heads/{0}', env.DEFAULT_BRANCH) }}
          OCENA_ACCEPT: ${{ inputs.accept }}
[[- range .Variables]]
          [[.]]: ${{ secrets.[[.]] || vars.[[.]] }}
[[- end]]
        run: |
          [[include "evaluate.sh" 10]]

      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$OCENA_WORK/reports/summary.md" ]; then
            head -c 1000000 "$OCENA_WORK/reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
          fi
      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: [[.Name]]-reports
          path: ${{ runner.temp }}/ocena/reports
          overwrite: true
      # Only a good run of the default branch has written one.
      - name: Keep the baseline
        uses: actions/upload-artifact@v4
        with:
          name: [[.Name]]-baseline
          path: ${{ runner.temp }}/ocena/next
          if-no-files-found: ignore
          overwrite: true
