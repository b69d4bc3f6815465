version: 2
project_name: ocena

before:
  hooks:
    - rm -rf .cache/manual
    - go run ./scripts/manual .cache/manual
    - gzip -9nr .cache/manual/man

builds:
  - main: ./cmd/ocena
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }} -X main.releaseCommit={{ .FullCommit }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

snapshot:
  # scripts/release.sh takes it from packages/version.py, as the wheels do.
  version_template: '{{ .Env.OCENA_VERSION }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README*
      - LICENSE*
      - {src: internal/parts/llm/prices.LICENSE, strip_parent: true}
      - docs/*.md
      - {src: .cache/manual/completions, dst: completions}
      - {src: .cache/manual/man, dst: man}

nfpms:
  - formats: [deb]
    maintainer: ocena
    description: |-
      Test an AI agent, and learn which cases got worse and why
      Runs an agent on a repository's cases, grades each answer cheapest first,
      and stores every result beside its commit.
    section: devel
    recommends: [git, ca-certificates]
    contents:
      - {src: .cache/manual/completions/ocena.bash, dst: /usr/share/bash-completion/completions/ocena, file_info: {mode: 0644}}
      - {src: .cache/manual/completions/ocena.zsh, dst: /usr/share/zsh/vendor-completions/_ocena, file_info: {mode: 0644}}
      - {src: .cache/manual/completions/ocena.fish, dst: /usr/share/fish/vendor_completions.d/ocena.fish, file_info: {mode: 0644}}
      - {src: .cache/manual/man/*.1.gz, dst: /usr/share/man/man1/, file_info: {mode: 0644}}
      - {src: internal/parts/llm/prices.LICENSE, dst: /usr/share/doc/ocena/prices.LICENSE, file_info: {mode: 0644}}
      - {src: docs/*.md, dst: /usr/share/doc/ocena/, file_info: {mode: 0644}}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
