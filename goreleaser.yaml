# goreleaser release --snapshot --clean   builds everything into dist/; see docs/developers.md.
version: 2
project_name: clarkcant

before:
  hooks:
    # Not in dist/, which GoReleaser wants empty after these hooks.
    - mkdir -p .completions
    - >-
      sh -ec 'for shell in bash zsh fish powershell;
      do CGO_ENABLED=0 go run -trimpath ./cmd/clarkcant completion $shell > .completions/$shell; done'
    - >-
      sh -ec 'rm -rf .man; CGO_ENABLED=0 go build -trimpath -o .man/clarkcant ./cmd/clarkcant;
      go run -trimpath ./internal/dev/manpages .man/clarkcant .man'

builds:
  - main: ./cmd/clarkcant
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X clarkcant/cmd.version={{ .Version }}"]
    hooks:
      # GoReleaser has no builder for Claude Desktop bundles.
      post: >-
        go run -trimpath ./internal/dev/mcpb -binary "{{ .Path }}" -os {{ .Os }} -version {{ .Version }}
        -out dist/clarkcant_{{ .Version }}_{{ .Os }}_{{ .Arch }}.mcpb

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - { src: .completions/bash, dst: completions/clarkcant.bash }
      - { src: .completions/zsh, dst: completions/_clarkcant }
      - { src: .completions/fish, dst: completions/clarkcant.fish }
      - { src: .completions/powershell, dst: completions/clarkcant.ps1 }

nfpms:
  - formats: [deb, rpm]
    file_name_template: "clarkcant_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    description: Bridge from MCP over stdio to a ClarkCant node
    maintainer: The clarkcant project
    section: utils
    # For pdftotext, with which `ask -f` reads a PDF.
    recommends: [poppler-utils]
    contents:
      # rpm removes only the folders that a package names.
      - { dst: /usr/share/doc/clarkcant, type: dir }
      - { src: README.md, dst: /usr/share/doc/clarkcant/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/clarkcant/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/clarkcant/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/clarkcant/examples, type: tree }
      - { src: .man/*.1.gz, dst: /usr/share/man/man1/, file_info: { mode: 0644 } }
      - { src: .completions/bash, dst: /usr/share/bash-completion/completions/clarkcant }
      - { src: .completions/fish, dst: /usr/share/fish/vendor_completions.d/clarkcant.fish }
      - { src: .completions/zsh, dst: /usr/share/zsh/vendor-completions/_clarkcant, packager: deb }
      - { src: .completions/zsh, dst: /usr/share/zsh/site-functions/_clarkcant, packager: rpm }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"

# CHANGELOG.md is written by hand.
changelog:
  disable: true

# The project has no public address to publish to.
release:
  disable: true
